import asyncio
import copy
import itertools
import struct
import sys
import time
import uuid
from contextlib import suppress
from functools import partial
from types import SimpleNamespace

import msgspec
import pytest
from hypothesis import HealthCheck, given, seed, settings

from conformance.contracts.ingestion import IngestionCaps
from conformance.engine.errors import StoreInUse
from conformance.engine.judge import Tester
from conformance.engine.shrink import shrink
from conformance.reference.ingestion import Index
from conformance.register import get_suite
from conformance.subjects import LoadedSubject
from conformance.suites.ingestion import mutants
from conformance.suites.ingestion.case import Document, Reopen, Sync, Syncs
from conformance.suites.ingestion.words import lost

SUITE = get_suite("ingestion")
A, EDITED, B = Document("a", "otter\n\nheron"), Document("a", "maple\n\nheron"), Document("b", "birch")


def judge(open_index, *steps, **declared):
    tester = Tester(SUITE, SUITE.capabilities({"scratch": True, **declared}), SimpleNamespace(open_index=open_index))
    judgement = tester.judge(Syncs(steps), 60, observe=True)
    assert not judgement.kit_fault, judgement.kit_fault
    return {failure.check.removeprefix("ingestion."): failure.message for failure in judgement.failures}


def sync(*documents, **more):
    return Sync(documents, **more)


def test_a_reopen_that_gives_a_new_pipeline_is_judged_by_that():
    class Forgets(Index):
        def reopen(self):
            return Forgets(self.embed)

    assert judge(Forgets, sync(A), Reopen()).keys() == {"persistence"}


class Windows(Index):
    """Cuts through words, with an overlap. It embeds with a prefix, and keeps vectors scaled and in half precision."""

    def split(self, text):
        return [text[start : start + 7] for start in range(0, len(text), 5)]

    def embedded(self, batch):
        vectors = self.embed([f"passage: {text}" for text in batch])
        return [struct.unpack("8e", struct.pack("8e", *(3 * value for value in vector))) for vector in vectors]


class Titled(Index):
    """Asynchronous. It adds a title, a counter, an id and the time, and tries a failed call once more."""

    def __init__(self, embed):
        super().__init__(embed, size=33)
        self.numbers = itertools.count()

    def split(self, text):
        return [f"Title: {each.lower()}" for each in super().split(text)]

    def embedded(self, batch):
        try:
            return self.embed(batch)
        except RuntimeError:
            return self.embed(batch)

    def made(self, document, vectors):
        chunks = super().made(document, vectors)
        own = lambda: {"n": next(self.numbers), "id": uuid.uuid4().hex, "at": int(time.time())}  # noqa: E731
        return [chunk | {"metadata": chunk["metadata"] | own()} for chunk in chunks]

    async def sync(self, documents):
        await asyncio.sleep(0)
        super().sync(documents)

    def chunks(self):
        return (SimpleNamespace(**chunk) for chunk in super().chunks())


class Bare:
    """Only the required methods and keys. It does not split, and deletes before it embeds."""

    def __init__(self, embed):
        self.embed, self.held = embed, {}

    def sync(self, documents):
        for each in documents:
            if self.held.get(each["id"]) != each["text"]:
                self.held.pop(each["id"], None)
                self.embed([each["text"]])
                self.held[each["id"]] = each["text"]

    def chunks(self):
        return tuple({"source": source, "text": text} for source, text in self.held.items())


LAWFUL = {
    "windows": (Windows, {"reuse": "chunks", "on_failure": "keeps_old"}),
    "titled": (Titled, {"reuse": "chunks"}),
    "bare": (Bare, {"mode": "upsert"}),
    "append": (partial(Index, mode="append"), {"mode": "append", "reuse": "chunks", "on_failure": "keeps_old"}),
}


@pytest.mark.parametrize("name", LAWFUL)
def test_a_lawful_pipeline_unlike_the_reference_passes(name):
    open_index, declared = LAWFUL[name]

    @seed(1)
    @settings(max_examples=15, deadline=None, database=None, suppress_health_check=list(HealthCheck))
    @given(SUITE.strategy(SUITE.capabilities(declared)))
    def passes(case):
        assert judge(open_index, *case.steps, **declared) == {}

    passes()


@pytest.mark.parametrize(
    ("open_index", "steps", "check", "capability"),
    [
        (partial(Index, mode="upsert"), [sync(A, B), sync(A)], "removes", "mode=upsert"),
        (partial(Index, mode="append"), [sync(A), sync(EDITED)], "no-stale", "mode=append"),
        (mutants.IgnoresEmptySync, [sync(A), sync()], "removes", None),
        (mutants.OverwritesByPosition, [sync(A), sync(Document("a", "otter"))], "no-stale", None),
    ],
)
def test_a_mode_is_advised_only_to_a_pipeline_that_has_it(open_index, steps, check, capability):
    assert (judge(open_index, *steps)[check].partition("declare --cap ")[2] or None) == capability


def test_a_fault_that_a_fresh_build_shares_is_found_by_the_words():
    assert judge(mutants.FirstChunksOnly, sync(Document("a", "", after=1000))).keys() == {"complete"}
    assert judge(mutants.WritesLastTwice, sync(A)).keys() == {"no-doubles"}
    assert lost("otter maple", ["ott", "er m", "a", "ple"]) is None
    assert lost("otter maple", ["otter m", "ple"]) == "maple"


def test_a_position_that_an_edit_left_behind_is_no_id_or_time():
    class Numbered(Index):
        def made(self, document, vectors):
            old = {chunk["text"]: chunk for chunk in self.held.get(document["id"], [])}
            chunks = enumerate(super().made(document, vectors))
            return [old.get(chunk["text"], chunk | {"metadata": {"at": at}}) for at, chunk in chunks]

    assert judge(Numbered, sync(A), sync(Document("a", "heron"))).keys() == {"as-rebuilt"}


def test_a_swallowed_failure_is_found_without_vectors():
    class Quiet(Bare):
        def __init__(self, embed):
            def quietly(texts):
                with suppress(RuntimeError):
                    embed(texts)

            super().__init__(quietly)

    assert judge(Quiet, sync(A, fails=1)).keys() == {"reports-failure"}


def test_an_upsert_need_not_mend_a_source_that_it_is_not_given_again():
    steps = sync(A), sync(EDITED, fails=1), sync(B)
    assert judge(Bare, *steps, mode="upsert") == {}
    assert judge(Bare, *steps, mode="upsert", on_failure="keeps_old").keys() == {"keeps-old"}


def test_a_reply_without_a_source_is_malformed():
    class Nameless(Index):
        def chunks(self):
            return [{"text": chunk["text"]} for chunk in super().chunks()]

    tester = Tester(SUITE, SUITE.capabilities({}), SimpleNamespace(open_index=Nameless))
    assert [failure.kind for failure in tester.judge(Syncs((sync(A),)), 60).failures] == ["malformed"]


def test_a_document_shrinks_in_all_syncs_at_once():
    long = Document("guide", "otter maple", {"tag": "red"}, after=60)
    case = Syncs((sync(long, B), sync(B, msgspec.structs.replace(long, text="heron"), fails=1), sync(long, B)))

    def fails(case):
        return "recovers" in judge(mutants.KeepsFingerprint, *case.steps)

    small = shrink(case, fails, lambda case: SUITE.simpler(case, SUITE.capabilities({})), time.time() + 60)
    assert [len(step.documents) for step in small.steps] == [1, 1, 1]
    assert all(
        len(each.id + each.content) <= 2 and not each.metadata for step in small.steps for each in step.documents
    )


def test_an_index_that_holds_something_is_not_touched():
    index = Index(lambda texts: [[1.0]] * len(texts))
    index.sync([A.given()])
    before = copy.deepcopy(index.held)
    with pytest.raises(StoreInUse, match="not empty"):
        SUITE.run(SimpleNamespace(open_index=lambda embed: index), Syncs((sync(),)), SUITE.capabilities({}))
    assert index.held == before


def test_the_pages_pipeline_passes_on_stdio(kit, root):
    code = (root / "docs/ingestion.md").read_text("utf-8").split("```python\n")[1].split("```")[0]
    kit.write("mine.py", code)
    served = f"cmd:{sys.executable} -m conformance serve --subject py:mine.py"
    ran = kit.quick("--strict", "--subject", served)
    assert ran.status == 0, ran.out + ran.err
    assert {"ingestion.recovers", "ingestion.own-vector", "ingestion.reuse"} <= ran.having("PASS")


def test_a_cases_options_reach_the_pipeline():
    subject = LoadedSubject(
        "py:conformance.reference.ingestion:Index", {}, ["ingestion"], vary={"mode": ["mirror", "upsert"]}
    )
    case = Syncs((sync(A, B), sync(A)), {"mode": "upsert"})
    assert [failure.check for failure in subject.tester("ingestion").judge(case, 60).failures] == ["ingestion.removes"]


def test_a_doubled_chunk_is_named_as_one_and_no_mode_is_offered_for_it():
    class Doubling(Index):
        syncs = 0

        def chunks(self):
            return super().chunks() * self.syncs

        def sync(self, documents):
            self.syncs += 1
            super().sync(documents)

    subject = SimpleNamespace(open_index=lambda embed: Doubling(embed, "upsert"))
    case, caps = Syncs((Sync((Document("a", "otter"),)),) * 2), IngestionCaps(mode="upsert")
    assert 'has another copy of ["otter"]' in str(SUITE.run(subject, case, caps).departures["ingestion.idempotent"])
    left_out = Syncs((Sync((Document("a", "otter"), Document("b", "heron"))), case.steps[0]))
    assert SUITE.advice(subject, left_out, "ingestion.idempotent", caps) is None
