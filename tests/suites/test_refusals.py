"""In every suite: a programming error is a crash, and what was refused or skipped proves nothing."""

import ast
import errno
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, settings

from conformance.contracts.pool import PoolCaps
from conformance.contracts.values import Unavailable
from conformance.engine.calling import Raised
from conformance.engine.check import ANY_KIND
from conformance.engine.judge import Tester
from conformance.engine.tally import Tally
from conformance.reference import digest, learning, pool, retrieval
from conformance.reference.memory import Memory
from conformance.register import get_suite, suite_names
from conformance.subjects.stdio.peer import RemoteError
from conformance.suites.learning.case import Adopt, Recall, Record, Scope
from conformance.suites.learning.case import Steps as Lessons
from conformance.suites.learning.store_checks import SELF_ADOPTING
from conformance.suites.memory.case import Get, Put, Steps, Update
from conformance.suites.retrieval.case import Link, Open, Provider, Search, Write
from conformance.suites.retrieval.case import Steps as Searches
from conformance.tiers.a3s import in_worker


def misspelt(*_, **__):
    return undefined  # noqa: F821


def slips(*_, **__):
    return None + 1


def looks_up(*_, **__):
    return {}["absent"]


def declines(*_, **__):
    raise ValueError("not here")


def throws(*_, **__):
    raise RemoteError("not here", "TypeError")


class Except:
    """An object with one method replaced for the arguments that `when` picks."""

    def __init__(self, inner, method, instead, when=lambda *_, **__: True):
        self.inner, own = inner, getattr(inner, method)
        setattr(self, method, lambda *args, **named: (instead if when(*args, **named) else own)(*args, **named))

    def __getattr__(self, name):
        return getattr(self.inner, name)


def memory_with(*change):
    return SimpleNamespace(open_memory=lambda: Except(Memory(), *change))


def core_with(*change):
    return Except(learning, "create_learning_store", lambda path: Except(learning.create_learning_store(path), *change))


def engine_with(*change):
    return Except(retrieval, "open", lambda *args: Except(retrieval.open(*args), *change))


def judge(name, subject, case):
    suite = get_suite(name)
    judgement = Tester(suite, suite.capabilities({"scratch": True} if name == "memory" else {}), subject).judge(
        case, 60
    )
    assert not judgement.kit_fault, judgement.kit_fault
    return judgement


def results(name, subject, **declared):
    """Each check's result on the fixed cases."""
    suite, tally = get_suite(name), Tally()
    caps = suite.capabilities(declared)
    for case in suite.fixed(caps, None).values():
        tally.add(Tester(suite, caps, subject).judge(case, 60))
    assert not tally.kit_fault, tally.kit_fault
    failed = {check for check, _ in tally.failures}
    return {rule.id.partition(".")[2]: tally.result(rule, caps) for rule in suite.rules if rule.id not in failed}


def unproven(*args, **declared):
    return {name: found.message for name, found in results(*args, **declared).items() if found.verdict == "UNPROVEN"}


def item(**changes):
    fields = {"statement": "Use pnpm.", "profile_id": "p", "scope": Scope("profile"), "keyword_groups": (("a",),)}
    return Record(0, **fields | changes)


def pool_case(valid):
    suite = get_suite("pool")
    return next(case for case in suite.fixed(suite.capabilities({}), None).values() if case.route.valid == valid)


def searching(*args, **named):
    return Searches((Write("a.txt", "word"), Open(), Search(*args, **named)))


def has_metadata(scope, key, text, options):
    return "metadata" in options


UNUSUAL, UNKNOWN_ID, MALFORMED = {misspelt, slips, looks_up}, {misspelt, slips}, {misspelt}
# Each place where a subject may refuse: the suite, a subject that errs there, a case, and the errors that are crashes.
PLACES = {
    "key": ("memory", lambda error: memory_with("put", error), Steps((Put("a", 0, "k.a"),)), UNUSUAL),
    "scope": ("memory", lambda error: memory_with("put", error), Steps((Put("a.b", 0, "k"),)), UNUSUAL),
    "metadata": (
        "memory",
        lambda error: memory_with("update", error),
        Steps((Put("a", 0, "k"), Update("a", 0, claims=("scope", "b")))),
        UNUSUAL,
    ),
    "absent item": (
        "memory",
        lambda error: memory_with("get", error),
        Steps((Put("a", 0, "k"), Get("b", 0))),
        UNKNOWN_ID,
    ),
    "valid route": ("pool", lambda error: SimpleNamespace(open_pool=error), pool_case(True), UNUSUAL),
    "bad route": ("pool", lambda error: SimpleNamespace(open_pool=error), pool_case(False), MALFORMED),
    "odd item": ("learning", lambda error: core_with("record", error), Lessons((item(id="a b"),)), UNUSUAL),
    "malformed item": ("learning", lambda error: core_with("record", error), Lessons((item(exclusions=5),)), MALFORMED),
    "unknown id": (
        "learning",
        lambda error: Except(
            learning,
            "create_learning_store",
            lambda path: Except(
                store := learning.create_learning_store(path), "get", error, lambda id: not store.get(id)
            ),
        ),
        Lessons((item(id="a"),)),
        UNKNOWN_ID,
    ),
    "recall of a malformed item": (
        "learning",
        lambda error: Except(core_with("record", lambda given: given | {"id": "a"}), "recall_learning", error),
        Lessons((item(exclusions=5), Recall("a", "p"))),
        MALFORMED,
    ),
    "odd search": (
        "retrieval",
        lambda error: engine_with("search", error, lambda request: "include" in request),
        searching("word", include="{a,b}.txt"),
        UNUSUAL,
    ),
    "absent path": (
        "retrieval",
        lambda error: engine_with("search", error, lambda request: "path" in request),
        searching("word", path="absent"),
        UNKNOWN_ID,
    ),
    "bad search": (
        "retrieval",
        lambda error: engine_with("search", error, lambda request: "limit" in request),
        searching("word", limit=0),
        MALFORMED,
    ),
    "closed session": ("retrieval", lambda error: engine_with("search", error), Searches((Open(),)), MALFORMED),
}


@pytest.mark.parametrize("place", PLACES)
def test_a_programming_error_is_a_crash_and_a_refusal_is_not(place):
    name, subject, case, crashes = PLACES[place]
    errors = (misspelt, slips, looks_up, declines, throws)
    assert {error for error in errors if judge(name, subject(error), case).outcome == "crashed"} == crashes


def test_a_programming_error_is_no_refusal_of_a_models_search(tmp_path):
    def search(error, **arguments):
        in_worker.open_session(engine := engine_with("search", error), tmp_path, Open(), Provider())
        try:
            return in_worker.tool(engine, "search", {"mode": "hybrid", "query": "a"} | arguments)
        finally:
            in_worker.close(engine)

    assert "search refused: ValueError" in repr(search(declines))
    assert "search refused: KeyError" in repr(search(looks_up, mode="bm25"))
    with pytest.raises(Raised, match="TypeError"):
        search(slips)


@pytest.mark.parametrize("place", ["key", "scope", "valid route", "odd item", "odd search"])
def test_a_refusal_is_given_in_the_subjects_words(place):
    name, subject, case, _ = PLACES[place]
    judgement = judge(name, subject(declines), case)
    assert "ValueError: not here" in judgement.refusal
    assert judgement.outcome == ("judged" if name == "retrieval" else "refused")  # its index was still judged


@pytest.mark.parametrize("place", ["absent item", "bad route", "malformed item", "bad search"])
def test_turning_down_what_is_not_sound_is_an_answer(place):
    name, subject, case, _ = PLACES[place]
    judgement = judge(name, subject(declines), case)
    assert (judgement.outcome, judgement.refusal) == ("judged", None)


@pytest.mark.parametrize(
    ("name", "subject", "declared"),
    [
        ("digest", digest, {}),
        ("pool", pool, {}),
        ("learning", learning, {}),
        ("memory", SimpleNamespace(open_memory=Memory), {"scratch": True}),
        ("retrieval", retrieval, {"ranking": "a3s", "accounting": "a3s"}),
    ],
)
def test_the_fixed_cases_alone_prove_every_check(name, subject, declared):
    assert unproven(name, subject, **declared) == {}


def test_metadata_that_is_always_refused_must_be_declared():
    store = memory_with("put", declines, has_metadata)
    [(name, message)] = unproven("memory", store).items()
    assert name == "no-move"
    assert "not here" in message
    assert "--cap owner_metadata=refused" in message
    assert unproven("memory", store, owner_metadata="refused") == {}


def test_a_search_that_is_sometimes_unavailable_leaves_the_search_checks_unproven():
    def unable(*_):
        raise Unavailable("no vectors here")

    found = unproven("memory", memory_with("search", unable, lambda scope, query: scope.endswith("max")))
    assert found.keys() == {"search-current", "search-finds", "search-order"}
    assert all("no vectors here" in message for message in found.values())


def test_a_pool_that_refuses_every_route_proves_nothing_about_bad_ones():
    assert {"names", "url-credentials"} <= unproven("pool", SimpleNamespace(open_pool=declines)).keys()


@settings(max_examples=100, deadline=None, database=None)
@given(get_suite("pool").strategy(PoolCaps(account="none", provider_slash=False)))
def test_no_route_is_generated_that_the_subject_says_it_cannot_express(case):
    assert case.route.account_id is None
    assert "/" not in case.route.provider


def test_a_wrong_formula_proves_nothing_about_the_order():
    assert "path-order" in unproven("digest", Except(digest, "digest", lambda files: digest.digest(files).upper()))


def test_a_core_that_recalls_nothing_proves_nothing_about_withholding():
    found = unproven("learning", Except(learning, "recall_learning", lambda **_: []))
    assert {"recall-faithful", "candidate-withheld", "scope-isolation", "neighbours", "override", "locale"} <= set(
        found
    )


def test_a_refusal_shows_an_oddity_only_if_the_item_had_no_other():
    def situations(**changes):
        return judge("learning", core_with("record", declines), Lessons((item(**changes), Adopt(0)))).situations

    assert SELF_ADOPTING in situations(extra={"lifecycle": "active"})
    assert SELF_ADOPTING not in situations(extra={"lifecycle": "active"}, statement=" ")


def test_an_engine_that_sends_nothing_proves_nothing_about_egress(tmp_path):
    blind = Except(retrieval, "open", lambda root, *rest: retrieval.open(str(tmp_path), *rest))
    assert {"no-egress", "no-disguised-egress", "session-isolation"} <= unproven("retrieval", blind).keys()


@pytest.mark.parametrize(("method", "kind"), [("symlink_to", "symbolic"), ("hardlink_to", "hard")])
def test_without_links_egress_is_unproven_and_the_rest_is_judged(monkeypatch, method, kind):
    def forbidden(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(Path, method, forbidden)
    [(name, message)] = unproven("retrieval", retrieval).items()
    assert name == "no-egress"
    assert f"{kind} links cannot be made here (Operation not permitted)" in message
    links = Link("b.txt", "a.txt"), Write("c.txt", "far", link="file"), Write("d.txt", "away", link="hard")
    judgement = judge("retrieval", retrieval, Searches((Write("a.txt", "word"), *links, Open())))
    assert (judgement.failures, dict(judgement.skipped).keys()) == ((), {"retrieval.no-egress"})
    assert "retrieval.file-counts" in judgement.passed


@pytest.mark.parametrize("name", suite_names())
def test_every_violation_names_its_kind(root, name):
    lacking = []
    for path in (root / "conformance/suites" / name).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            bare = (
                isinstance(node, ast.Call)
                and ast.unparse(node.func) == "Violation"
                and len([*node.args, *node.keywords]) < 2
            )
            if bare or (isinstance(node, ast.Constant) and node.value == ANY_KIND):
                lacking.append(f"{path.relative_to(root)}:{node.lineno}")
    assert lacking == []
