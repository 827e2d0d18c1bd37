import os
from types import SimpleNamespace

import pytest

from conformance.engine.judge import Tester
from conformance.reference import memory, vectors
from conformance.register import get_suite
from conformance.suites.memory.case import Clear, Put, Steps
from conformance.suites.vectors.case import Delete, History, Item, Upsert


@pytest.mark.parametrize("name", ["/", "/a", " /a", "..", "../a", "a/../../b", ".. ", "~", "a/b", "a..b"])
def test_no_name_that_a_store_is_sent_leads_out_of_its_folder(name):
    sent = set()

    class Memory(memory.Memory):
        def put(self, scope, key, text, options):
            sent.update((scope, key, *options.get("metadata", {}).values()))
            return super().put(scope, key, text, options)

    class Vectors(vectors.Store):
        def delete(self, collection, ids):
            sent.update((collection, *ids))
            super().delete(collection, ids)

    subject = SimpleNamespace(open_memory=Memory, open_vectors=Vectors)
    for suite, case in {
        get_suite("memory"): Steps((Put(name, 0, name), Put("a", 1, "k", claims=("user_id", name)), Clear(name))),
        get_suite("vectors"): History((Upsert((Item(name),), collection=name), Delete((name,), collection=name))),
    }.items():
        judgement = Tester(suite, suite.capabilities({"scratch": True}), subject).judge(case, 60)
        assert (judgement.outcome, judgement.failures) == ("judged", ())
    for each in sent:
        place = os.path.normpath(os.path.join("/store", os.path.expanduser(each.strip())))  # noqa: PTH111, PTH118
        assert f"{place}/".startswith("/store/")
    assert (name in sent) == (name in ("a/b", "a..b"))
