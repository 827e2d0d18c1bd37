import math
from functools import partial
from types import SimpleNamespace

import pytest

from conformance.contracts.memory import MemoryCaps
from conformance.engine.judge import Tester
from conformance.engine.shrink import shrink
from conformance.reference.memory import FilteringMemory, Memory
from conformance.register import get_suite
from conformance.subjects import LoadedSubject
from conformance.suites.memory.case import (
    Clear,
    Delete,
    DeleteWhere,
    Fill,
    Get,
    ListWhere,
    OtherClient,
    Pages,
    Put,
    Rank,
    Search,
    SearchWhere,
    Steps,
    Update,
)
from conformance.suites.memory.mutants.basic import (
    ClearsEveryone,
    KeepsGivenMetadata,
    NoScopeIsEveryone,
    ReadsByPrefix,
    TakesOnlyAscii,
)
from conformance.suites.memory.mutants.in_use import (
    ClearsTheOwnerless,
    FilterHashesItsValues,
    RewritesDates,
    SplitsAtSpacesOnly,
)

STORE = """
    import pathlib, uuid

    class Store:
        '''It makes its own ids, lets a parent see its children, and pages its lists. All opens share one.'''

        items = {}

        def put(self, scope, key, text, options):
            if "%" in scope:
                raise ValueError("no such names")
            self.items[id := uuid.uuid4().hex] = scope, text
            return id

        def owns(self, scope, id):
            return self.items.get(id, [None])[0] == scope

        def get(self, scope, id):
            return {"id": id, "text": self.items[id][1]} if self.owns(scope, id) else None

        def update(self, scope, id, text, options):
            if not self.owns(scope, id):
                raise KeyError(id)
            self.items[id] = scope, text

        def visible(self, scope):
            ids = [id for id, (owner, _) in self.items.items() if f"{owner}/".startswith(f"{scope}/")]
            return [{"id": id, "text": self.items[id][1]} for id in ids]

        def list(self, scope):
            return self.visible(scope)[:50]

        def search(self, scope, query):
            return sorted(self.visible(scope), key=lambda item: item["text"] != query)[:3]

        def delete(self, scope, id):
            if self.owns(scope, id):
                del self.items[id]

        def clear(self, scope):
            for item in self.visible(scope):
                del self.items[item["id"]]
            pathlib.Path("left").write_text(str(len(self.items)))

    def open_memory():
        return Store()
"""
MINE = ("--subject", "py:mine.py:open_memory", "--cap", "scratch=true")


def test_a_correct_store_passes_and_all_that_the_run_wrote_is_removed(kit):
    kit.write("mine.py", STORE)
    ran = kit.quick(*MINE, "--cap", "scope=hierarchical", "--cap", "page_limit=50", "--strict")
    assert ran.status == 0, ran.out
    assert (kit.path / "left").read_text() == "0"


@pytest.mark.parametrize(("cap", "check"), [("page_limit=50", "read-isolation"), ("scope=hierarchical", "keeps")])
def test_what_is_not_declared_is_not_excused(kit, cap, check):
    kit.write("mine.py", STORE)
    steps = '[{"op": "put", "scope": "a/b", "item": 0, "key": "k"}, {"op": "fill", "scope": "a", "count": %d}]'
    case = kit.write(
        "case.json", f'{{"suite": "memory", "input": {{"steps": {steps % (60 if check == "keeps" else 1)}}}}}'
    )
    assert kit("replay", case, *MINE, "--cap", cap).having("FAIL") == {f"memory.{check}"}


def test_a_case_whose_search_this_machine_cannot_run_is_not_called_fixed(kit):
    unable = "from conformance.contracts.values import Unavailable; raise Unavailable('no vectors here')"
    kit.write("mine.py", STORE.replace("return sorted(", f"{unable}; sorted("))
    steps = '[{"op": "put", "scope": "a", "item": 0, "key": "k"}, {"op": "search", "scope": "a", "item": 0}]'
    case = kit.write("case.json", f'{{"suite": "memory", "input": {{"steps": {steps}}}}}')
    ran = kit("replay", case, *MINE)
    assert ran.status == 3
    assert "not judged: no vectors here" in ran.out


def test_a_store_may_answer_a_known_text_with_its_item(kit):
    known = "next((id for id, held in self.items.items() if held == (scope, text)), uuid.uuid4().hex)"
    kit.write("mine.py", STORE.replace("id := uuid.uuid4().hex", f"id := {known}"))
    assert kit.quick(*MINE, "--cap", "scope=hierarchical", "--cap", "page_limit=50", "--strict").status == 0


def test_a_word_that_two_texts_share_is_no_outdated_index():
    steps = Put("a", 0, "k", text="{} b"), Put("a", 1, "k", text="{} b"), Search("a", 0)
    assert LoadedSubject("reference", {}).tester("memory").judge(Steps(steps), 60).failures == ()


class Paged(Memory):
    """It trims scopes, puts what it is asked to update, and lists ten items."""

    def key(self, scope, item_id):
        return scope.strip(), item_id

    def keys(self, scope):
        return super().keys(scope.strip())

    update = Memory.put

    def list(self, scope):
        return super().list(scope)[:10]


@pytest.mark.parametrize(
    "steps",
    [(Put("a", 0, "k"), Put(" a", 1, "k")), (Put("a", 0, "k"), Fill("b", 11), Update("b", 0), Search("b", 0))],
    ids=["leading space", "beyond the page"],
)
def test_what_is_declared_is_excused(steps):
    tester = Tester(get_suite("memory"), MemoryCaps(ids="trimmed", page_limit=10), SimpleNamespace(open_memory=Paged))
    judgement = tester.judge(Steps(steps), 60)
    assert (judgement.failures, "memory.keeps" in judgement.passed) == ((), True)


class Nested(Memory):
    """A scope sees its children, and deletes the nearest item with the id."""

    def keys(self, scope):
        return (key for key in sorted(self.texts) if f"{key[0]}/".startswith(f"{scope}/"))

    def delete(self, scope, item_id):
        self.remove(next((key for key in self.keys(scope) if key[1] == item_id), None))


def test_a_grandchilds_equal_item_does_not_stand_for_the_childs():
    tester = Tester(get_suite("memory"), MemoryCaps(scope="hierarchical"), SimpleNamespace(open_memory=Nested))
    steps = Put("a/b", 0, "k"), Put("a/b/c", 1, "k", like=0), Delete("a", 0), Clear("a/b/c")
    judgement = tester.judge(Steps(steps), 60)
    assert (judgement.failures, "memory.keeps" in judgement.passed) == ((), True)


class Arranged(Memory):
    """An item that is written again moves to the end, and `arrange` has the last word."""

    def __init__(self, arrange):
        super().__init__()
        self.arrange = arrange

    def write(self, key, text, options):
        self.remove(key)
        super().write(key, text, options)

    def list(self, scope):
        return self.arrange(super().list(scope))


@pytest.mark.parametrize(
    ("store", "order", "failed"),
    [
        (Memory, "written", set()),
        (lambda: Arranged(list), "written", set()),
        (lambda: Arranged(lambda items: items[-2:]), "written", set()),
        (lambda: Arranged(lambda items: items[::-1]), "any", set()),
        (lambda: Arranged(lambda items: items[::-1]), "written", {"memory.list-order"}),
    ],
)
def test_order_is_asked_only_where_it_is_claimed_and_only_of_items_written_once(store, order, failed):
    caps = MemoryCaps(scratch=True, list_order=order, page_limit=2)
    steps = Put("a", 0, "k"), Put("a", 1, "j"), Put("a", 2, "i"), Update("a", 0), Delete("a", 1), Put("a", 3, "j")
    judgement = Tester(get_suite("memory"), caps, SimpleNamespace(open_memory=store)).judge(Steps(steps), 60)
    assert {each.check for each in judgement.failures} == failed
    assert ("memory.list-order" in judgement.passed) == (order == "written" and not failed)


def test_a_leak_neither_hides_a_wide_clear_nor_is_taken_for_a_move():
    class ByPrefix(Memory):
        def list(self, scope):
            return [self.item(key) for key in self.texts if key[0].startswith(scope)]

    class ClearsByPrefix(ByPrefix):
        def clear(self, scope):
            for key in [key for key in self.texts if key[0].startswith(scope)]:
                self.remove(key)

    class Copies(Memory):
        def put(self, scope, key, text, options):
            super().put(options["metadata"]["user_id"], key, text, {}) if options else None
            return super().put(scope, key, text, options)

    def failed(store, **options):
        tester = Tester(get_suite("memory"), MemoryCaps(scratch=True), SimpleNamespace(open_memory=store))
        case = Steps((Put("a-b", 0, "k", **options), Clear("a")))
        return {each.fault[0] for each in tester.judge(case, 10).failures}

    assert failed(ByPrefix) == {"memory.read-isolation"}
    assert failed(ClearsByPrefix) == {"memory.read-isolation", "memory.write-isolation"}
    assert failed(ByPrefix, claims=("user_id", "a")) == {"memory.read-isolation"}
    assert failed(Copies, claims=("user_id", "a")) == {"memory.no-move"}


def failures(store, *steps, **caps):
    tester = Tester(get_suite("memory"), MemoryCaps(**caps), SimpleNamespace(open_memory=store))
    judgement = tester.judge(Steps(steps), 10)
    assert not judgement.kit_fault, judgement.kit_fault
    return {each.fault for each in judgement.failures}, judgement


def test_one_fault_hides_no_other_and_is_not_reported_twice():
    class Faulty(Memory):
        def put(self, scope, key, text, options):
            return key if self.get(scope, key) else super().put(scope, key, text, options)

        def clear(self, scope):
            pass

    first = Put("a", 0, "k"), Put("a", 1, "k"), Search("a", 1), Update("a", 0)
    assert failures(Faulty, *first)[0] == {("memory.keeps", "lost")}
    both = {("memory.keeps", "lost"), ("memory.deletes", "clear")}
    assert failures(Faulty, *first, Put("b", 2, "j"), Clear("b"))[0] == both


def test_a_list_may_be_lazy():
    class Lazy(Memory):
        def list(self, scope):
            yield from super().list(scope)

        async def search(self, scope, query):
            for hit in super().search(scope, query):
                yield hit

    found, judgement = failures(Lazy, Put("a", 0, "k"), Search("a", 0))
    assert (found, "memory.search-finds" in judgement.passed) == (set(), True)


@pytest.mark.parametrize("key", ["k", "an odd key"])
def test_an_outage_is_neither_a_crash_nor_a_refusal(key):
    class Away(Memory):
        def put(self, scope, key, text, options):
            if scope == "a":
                raise ConnectionRefusedError(111, "nobody there")
            return super().put(scope, key, text, options)

    found, judgement = failures(Away, Put("a", 0, key))
    assert (found, judgement.outcome, judgement.refusal) == (set(), "unavailable", None)


def searching(search):
    return type("Searching", (Memory,), {"search": lambda self, scope, query: search(self.list(scope), query)})


def shared_words(query):
    return lambda item: len({*item["text"].split()} & {*query.split()})


@pytest.mark.parametrize(
    ("search", "kinds"),
    [
        (lambda items, query: sorted(items, key=shared_words(query), reverse=True), set()),
        (lambda items, query: [max(items, key=shared_words(query))], set()),
        (lambda items, query: [*filter(shared_words(query), items[::-1])], set()),
        (lambda items, query: items[::-1], {"unrelated-first"}),
        (lambda items, query: sorted(filter(shared_words(query), items), key=shared_words(query)), {"match-last"}),
        (lambda items, query: [*filter(shared_words(query), items * 2)], {"repeated"}),
    ],
    ids=["nearest first", "the best", "matches, newest first", "all", "worst first", "twice"],
)
def test_hits_may_stand_in_any_order_that_heeds_the_query(search, kinds):
    found, judgement = failures(searching(search), Rank("a"), Rank("b", alike=True))
    assert {kind for _, kind in found} == kinds
    assert kinds or "memory.search-order" in judgement.passed


def naming(normal):
    class Normalizing(Memory):
        def key(self, scope, item_id):
            return normal(scope), item_id

        def keys(self, scope):
            return super().keys(normal(scope))

    return Normalizing


@pytest.mark.parametrize(
    ("store", "steps"),
    [
        (naming(str.lower), (Put("a", 0, "k"), Put("A", 1, "k"), Put(" a", 2, "k"), Put("", 3, "k"), Put(" ", 4, "k"))),
        (naming(str.strip), (Put("a", 0, "k"), Put("a ", 1, "j"))),
        (Nested, (Put("a", 0, "k"), Put("a/b", 1, "j"))),
        (Paged, (Fill("a", 30),)),
        (searching(lambda items, query: items), (Rank("a"),)),
        (TakesOnlyAscii, (Put("a", 0, "k"), Put("a", 1, "j", script="greek"))),
    ],
)
def test_a_lawful_habit_is_told_the_one_capability_that_it_needs(store, steps):
    [advice] = {each.message.partition("declare --cap ")[2] for each in failures(store, *steps)[1].failures}
    key, value = advice.split("=")
    caps = MemoryCaps(**{key: int(value) if value.isdigit() else value})
    judgement = Tester(get_suite("memory"), caps, SimpleNamespace(open_memory=store)).judge(Steps(steps), 10)
    assert (judgement.failures, "memory.keeps" in judgement.passed) == ((), True)


@pytest.mark.parametrize(
    ("stored", "kinds"),
    [
        (lambda metadata: metadata, set()),
        (lambda metadata: {}, set()),
        (lambda metadata: {key: str(value) for key, value in metadata.items()}, {("memory.keeps", "metadata")}),
        (lambda metadata: dict([*metadata.items()][:3]), {("memory.keeps", "metadata")}),
    ],
)
def test_metadata_is_ignored_or_comes_back_unchanged(stored, kinds):
    class Keeping(KeepsGivenMetadata):
        def write(self, key, text, options):
            super().write(key, text, {"metadata": stored(options.get("metadata", {}))})

    assert failures(Keeping, Put("a", 0, "k", notes=(1, None, [True])))[0] == kinds


def test_a_scope_that_only_writes_refuse_must_not_clear_others():
    class Careless(NoScopeIsEveryone):
        def list(self, scope):
            return super().list(scope) if scope else []

    assert failures(Careless, Put("a", 0, "k"), Clear(""))[0] == {("memory.write-isolation", "clear")}


@pytest.mark.parametrize(
    ("names", "kinds"),
    [(["a"], set()), (["a", "c", "someone else's"], set()), (["a", "b"], {"unwritten"}), ([], {"missing"})],
)
def test_the_listed_scopes_are_those_that_were_written_to(names, kinds):
    store = type("Listing", (Memory,), {"list_scopes": lambda self: names})
    found, _ = failures(store, Put("a", 0, "k"), Put("c", 1, "k"), Clear("c"), Search("b", 0))
    assert found == {("memory.scope-list", kind) for kind in kinds}


def test_what_every_scope_does_is_not_laid_to_the_star():
    assert failures(ClearsEveryone, Put("a", 0, "k"), Clear("*"))[0] == {("memory.write-isolation", "clear")}


def test_a_name_is_empty_in_a_shrunk_case_only_if_that_matters():
    def shrunk(store):
        simpler = partial(get_suite("memory").simpler, caps=MemoryCaps())
        case = Steps((Put("ada", 0, ""), Clear("")))
        return shrink(case, lambda case: bool(failures(store, *case.steps)[0]), simpler, math.inf).steps

    assert all(step.scope for step in shrunk(ClearsEveryone))
    assert shrunk(NoScopeIsEveryone)[-1].scope == ""


def test_the_loss_of_an_equal_item_is_not_blamed_on_a_later_step():
    class StarClearsAll(Memory):
        def clear(self, scope):
            self.texts.clear() if scope == "*" else super().clear(scope)

        def update(self, scope, item_id, text, options):
            if self.get(scope, item_id):
                super().update(scope, item_id, text, options)

    steps = Put("a", 0, "k"), Put("a", 1, "j", like=0), Clear("*"), Update("a", 1)
    assert failures(StarClearsAll, *steps)[0] == {("memory.wildcard", "writes")}


def test_a_list_in_another_order_hides_no_change_of_metadata():
    class NewestFirst(RewritesDates):
        def list(self, scope):
            return super().list(scope)[::-1]

    steps = Put("a", 0, "k"), Put("a", 1, "j"), Put("a", 2, "i", notes=("2024-01-02",))
    assert failures(NewestFirst, *steps)[0] == {("memory.keeps", "metadata")}


@pytest.mark.parametrize(
    ("error", "faults"), [(NotImplementedError, set()), (RuntimeError, {("memory.no-crash", "raises-RuntimeError")})]
)
def test_a_twin_may_only_say_that_it_is_not_implemented(error, faults):
    class Twinned(Memory):
        async def aput(self, scope, key, text, options):
            raise error

        def aget(self, key):
            """It takes other arguments, so it is no twin."""

    found, judgement = failures(Twinned, Put("a", 0, "k", awaited=True), Get("a", 0, awaited=True))
    assert (found, "way: aput" in judgement.situations) == (faults, False)


class Merging(FilteringMemory):
    """A second write keeps the metadata that it does not name, and a filter takes `true` for 1."""

    def write(self, key, text, options):
        super().write(key, text, {"metadata": self.metadata.get(key, {}) | options.get("metadata", {})})


class Showing(FilteringMemory):
    def item(self, key):
        return super().item(key) | {"metadata": dict(self.metadata[key])}


class FiltersByFirstMetadata(Showing):
    def __init__(self):
        super().__init__()
        self.first = {}

    def write(self, key, text, options):
        super().write(key, text, options)
        self.first.setdefault(key, self.metadata[key])

    def matches(self, key, where):
        return where.items() <= self.first[key].items()


@pytest.mark.parametrize(
    ("store", "last", "kinds"),
    [
        *((store, step, set()) for store in (Merging, Showing) for step in (ListWhere, DeleteWhere)),
        (FiltersByFirstMetadata, ListWhere, {"list-extra"}),
        (FiltersByFirstMetadata, partial(SearchWhere, item=0), {"search-extra"}),
        (FiltersByFirstMetadata, DeleteWhere, {"delete-extra"}),
    ],
)
def test_a_filter_goes_by_the_metadata_that_the_store_shows(store, last, kinds):
    puts = [Put("a", item, f"k{item}", notes=(value,)) for item, value in enumerate((1, 1, True, [1], 2))]
    found, judgement = failures(store, *puts, Update("a", 0, notes=(2,)), Update("a", 4), last("a", value=1))
    assert found == {("memory.filters", kind) for kind in kinds}
    assert kinds or "memory.filters" in judgement.passed


@pytest.mark.parametrize(
    ("page", "most", "kinds"),
    [
        (lambda items, limit, offset: items[::-1][offset : offset + limit], 0, set()),
        (lambda items, limit, offset: items[offset : offset + min(limit, 2)], 2, set()),
        (lambda items, limit, offset: items[offset : offset + min(limit, 2)], 0, {"size"}),
        (lambda items, limit, offset: items[offset:limit], 0, {"size"}),
        (lambda items, limit, offset: items[:limit], 0, {"repeated"}),
    ],
)
def test_pages_give_each_item_once_in_any_order(page, most, kinds):
    store = type("Paging", (Memory,), {"list_page": lambda self, scope, *place: page(self.list(scope), *place)})
    tester = Tester(get_suite("memory"), MemoryCaps(page_limit=most), SimpleNamespace(open_memory=store))
    judgement = tester.judge(Steps((Fill("a", 7), Pages("a", 3))), 10)
    assert {each.fault for each in judgement.failures} == {("memory.paging", kind) for kind in kinds}


@pytest.mark.parametrize(("writes", "raises", "kinds"), [(0, 1, set()), (1, 1, set()), (1, 0, set()), (0, 0, {"lost"})])
def test_a_write_without_its_embedder_raises_or_is_whole(writes, raises, kinds):
    class Embedding(Memory):
        failing = False

        def fail_embedder(self, failing):
            self.failing = failing

        def write(self, key, text, options):
            if writes or not self.failing:
                super().write(key, text, options)
            if raises and self.failing:
                raise RuntimeError("no embedder")

    steps = Put("a", 0, "k"), Update("a", 0, embedder_fails=True), Put("a", 1, "j", embedder_fails=True)
    assert failures(Embedding, *steps)[0] == {("memory.failed-write", kind) for kind in kinds}


def test_no_scope_reaches_the_item_of_another_client():
    class Reads(ClearsTheOwnerless):
        def list(self, scope):
            return [self.item(key) for key in self.texts]

    assert failures(ClearsTheOwnerless, OtherClient("a"), Put("a", 0, "k"), Delete("a", 0))[0] == set()
    assert failures(Reads, OtherClient("a"))[0] == {("memory.read-isolation", "foreign")}


@pytest.mark.parametrize("unscoped", [(), ("delete",)])
def test_a_call_that_takes_no_scope_is_given_only_the_scopes_own_ids(unscoped):
    class ById(Memory):
        unscoped_calls = unscoped

        def delete(self, scope, item_id):
            self.remove(next((key for key in self.texts if key[1] == item_id), None))

    found, _ = failures(ById, Put("a", 0, "k"), Delete("b", 0), Delete("a", 0))
    assert found == (set() if unscoped else {("memory.write-isolation", "delete")})


@pytest.mark.parametrize(("store", "other"), [(ClearsEveryone, "b"), (ReadsByPrefix, "word " * 70)])
def test_a_long_scope_shrinks_in_all_its_steps(store, other):
    scope = "word " * 70 + "end"
    case = Steps((Put(scope, 0, "k"), Get(scope, 0), Clear(other)))
    simpler = partial(get_suite("memory").simpler, caps=MemoryCaps())
    shrunk = shrink(case, lambda case: bool(failures(store, *case.steps)[0]), simpler, math.inf)
    assert sum(map(len, shrunk.scopes)) <= 3


class Containing(FilteringMemory):
    """As with PostgreSQL's `@>`, a part of a list or an object matches."""

    def matches(self, key, where):
        def holds(value, part):
            if isinstance(part, dict):
                return isinstance(value, dict) and all(holds(value.get(name), each) for name, each in part.items())
            return isinstance(value, list) and set(part) <= set(value) if isinstance(part, list) else value == part

        return holds(self.metadata[key], where)


@pytest.mark.parametrize("value", [{"a": 1}, {"a": 1, "b": 2}, ["x"], ["y", "x"], {}, []], ids=repr)
@pytest.mark.parametrize("store", [FilteringMemory, Containing])
def test_a_nested_filter_may_match_the_whole_value_or_a_part(store, value):
    notes = {"a": 1}, {"a": 1, "b": 2}, {"a": 2}, ["x"], ["x", "y"], "x", [], {}
    puts = [Put("a", item, f"k{item}", notes=(each,)) for item, each in enumerate(notes)]
    assert failures(store, *puts, ListWhere("a", value=value), filter_values="any")[0] == set()


@pytest.mark.parametrize(
    ("caps", "held", "faults"),
    [
        ({"filter_values": "any"}, [1], {("memory.filter-values", "list")}),
        ({"filter_values": "any"}, [2], set()),
        ({}, [1], set()),
    ],
)
def test_a_filter_may_be_refused_unless_it_was_promised_and_an_item_has_its_value(caps, held, faults):
    steps = Put("a", 0, "k", notes=(held,)), ListWhere("a", value=[1])
    assert failures(FilterHashesItsValues, *steps, **caps)[0] == faults


@pytest.mark.parametrize(
    ("text", "missed"),
    [("({})", True), ("我用{}写", True), ("we use {} daily", False), ("a.{}", False), ("é{}", False)],
)
def test_a_word_is_sought_only_where_any_tokenizer_would_end_it(text, missed):
    steps = Put("a", 0, "k", text=text), Search("a", 0)
    assert failures(SplitsAtSpacesOnly, *steps, finds="words")[0] == (
        {("memory.search-words", "missed")} if missed else set()
    )
    assert failures(SplitsAtSpacesOnly, *steps)[0] == failures(Memory, *steps, finds="words")[0] == set()
