import json
import sqlite3
import time
import uuid
from decimal import Decimal
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, given, seed, settings

from conformance.contracts.vectors import COLUMNS, VectorCaps
from conformance.engine import codec
from conformance.engine.backend import BACKEND
from conformance.engine.judge import Tester as Judge
from conformance.engine.shrink import shrink
from conformance.engine.tally import Tally
from conformance.reference.vectors import Store
from conformance.suites.vectors import SUITE, checks
from conformance.suites.vectors.case import Delete, Fill, Filter, History, Item, Reopen, Search, Upsert, Where
from conformance.suites.vectors.filters import answer
from conformance.suites.vectors.mutants import clients, filters, searches, writes

SIGNS = {"eq": "=", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "in": "IN", "nin": "NOT IN"}


def judge(kind, **declared):
    caps = SUITE.capabilities({"scratch": True, **declared})
    opener = partial(kind, caps=caps) if isinstance(kind, type) and issubclass(kind, Store) else kind
    return Judge(SUITE, caps, SimpleNamespace(open_vectors=opener))


def cases(caps, count, start=1):
    found = []

    @seed(start)
    @settings(
        max_examples=count,
        backend=BACKEND,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(SUITE.strategy(caps))
    def collect(case):
        found.append(case)

    collect()
    return found


def faults(tester, case):
    judgement = tester.judge(case, 60)
    assert not judgement.kit_fault, judgement.kit_fault
    return {(each.check.removeprefix("vectors."), each.kind): each.message for each in judgement.failures}


def results(tester):
    tally = Tally()
    for case in SUITE.fixed(tester.caps, None).values():
        tally.add(tester.judge(case, 60))
    assert not tally.failures
    return {check.id.removeprefix("vectors."): tally.result(check, tester.caps) for check in SUITE.rules}


class Sql:
    """SQLite decides the filters, with its three-valued logic. Squared L2 distances, expanded, in float32."""

    def __init__(self, dimension):
        self.db = sqlite3.connect(":memory:")
        self.db.execute(f"CREATE TABLE r (c, id, vector, text, metadata, {', '.join(COLUMNS)}, PRIMARY KEY (c, id))")

    def upsert(self, collection, records):
        for each in records:
            vector, metadata = np.float32(each["vector"]).tobytes(), each["metadata"]
            row = collection, each["id"], vector, each["text"], json.dumps(metadata), *map(metadata.get, COLUMNS)
            self.db.execute(f"REPLACE INTO r VALUES ({', '.join('?' * len(row))})", row)

    def sql(self, where, values):
        if "args" in where:
            parts = [self.sql(part, values) for part in where["args"]]
            return f"(NOT {parts[0]})" if where["op"] == "not" else "(" + f" {where['op']} ".join(parts) + ")"
        if where["key"] not in COLUMNS:
            raise ValueError("no such column")
        values += (operands := where["value"] if isinstance(where["value"], list) else [where["value"]])
        return f"({where['key']} {SIGNS[where['op']]} ({', '.join('?' * len(operands))}))"

    def select(self, collection, where):
        values = [collection]
        query = f"SELECT id, vector, text, metadata FROM r WHERE c = ? AND {self.sql(where, values) if where else 1}"
        return [
            {"id": name, "vector": np.frombuffer(vector, np.float32), "text": text, "metadata": json.loads(metadata)}
            for name, vector, text, metadata in self.db.execute(query, values)
        ]

    def get(self, collection, ids):
        ids = set(ids)
        return [row for row in self.select(collection, None) if row["id"] in ids]

    def delete(self, collection, ids):
        self.db.executemany("DELETE FROM r WHERE c = ? AND id = ?", [(collection, each) for each in ids])

    def search(self, collection, vector, k, where):
        query, rows = np.float32(vector), self.select(collection, where)
        hits = [row | {"score": (v := row["vector"]) @ v + query @ query - 2 * (v @ query)} for row in rows]
        return sorted(hits, key=lambda hit: hit["score"])[:k]

    def close(self):
        self.db.close()


def bare(dimension):
    """Only the four methods, no scores and no vectors."""
    store = Store(dimension)
    return SimpleNamespace(
        upsert=store.upsert,
        delete=store.delete,
        get=lambda *args: [row | {"vector": None} for row in store.get(*args)],
        search=lambda *args: [{"id": hit["id"]} for hit in store.search(*args)],
    )


class Normalizing(Store):
    """Keeps unit vectors in float32, takes zero vectors, and tells 1 from 1.0."""

    def checked_vector(self, vector):
        return (np.float32(vector) / (np.linalg.norm(np.float32(vector)) or 1)).tolist()

    def distances(self, matrix, query):
        return 1 - np.float32(matrix) @ np.float32(query)

    def compare(self, op, held, operand):
        return type(held) is type(operand) and super().compare(op, held, operand)


class Picky(Store):
    """Refuses all that it may, in the middle of a batch too. `add` skips a taken id."""

    def upsert(self, collection, records):
        for record in records:
            uuid.UUID(record["id"])
            if not record["metadata"] or any(isinstance(value, bool) for value in record["metadata"].values()):
                raise ValueError("bad metadata")
            super().upsert(collection, [record])

    def add(self, collection, records):
        self.upsert(collection, [each for each in records if each["id"] not in self.rows(collection)])

    def get(self, collection, ids):
        return super().get(collection, [self.rows(collection)[each]["id"] for each in ids])

    def delete(self, collection, ids):
        for each in ids:
            del self.rows(collection)[each]


class Late(Store):
    """Searches see a collection as it was 5 ms ago."""

    def __init__(self, dimension, caps):
        super().__init__(dimension, caps)
        self.versions = []

    def keep(self):
        self.versions.append((time.monotonic() + 0.005, {name: dict(rows) for name, rows in self.collections.items()}))

    def upsert(self, collection, records):
        super().upsert(collection, records)
        self.keep()

    def delete(self, collection, ids):
        super().delete(collection, ids)
        self.keep()

    def indexed(self, collection):
        shown = next((each for due, each in reversed(self.versions) if due <= time.monotonic()), {})
        return list(shown.get(collection, {}).values())


class Decimals(Store):
    """Gives a whole float back as the integer that its shortest spelling means, as JavaScript and jsonb do."""

    def write(self, collection, row):
        whole = {key: each for key, each in row["metadata"].items() if isinstance(each, float) and each.is_integer()}
        metadata = row["metadata"] | {key: int(Decimal(repr(each))) for key, each in whole.items()}
        super().write(collection, row | {"metadata": metadata})


def test_a_large_float_may_come_back_as_a_whole_number():
    assert not faults(judge(Decimals), History((Upsert((Item("a", metadata={"x": 1e300}),)), Search())))


class Forgetful(Store):
    """Above a few records, its index lacks every tenth."""

    def indexed(self, collection):
        rows = super().indexed(collection)
        return rows if len(rows) <= 10 else [row for index, row in enumerate(rows) if index % 10 != 9]


class Inserts(Store):
    """Has no overwrite, and gives back only ids."""

    def upsert(self, collection, records):
        assert not self.rows(collection).keys() & {each["id"] for each in records}
        super().upsert(collection, records)

    def get(self, collection, ids):
        return [{"id": row["id"]} for row in super().get(collection, ids)]


LAWFUL = {
    "sql": (Sql, {"metric": "l2", "score": "distance", "columns": "typed", "missing": "excluded"}),
    "bare": (bare, {}),
    "normalizing": (Normalizing, {"missing": "matches"}),
    "picky": (Picky, {"ids": "uuid", "upsert": "merge", "refuses": "non-strings"}),
    "late": (Late, {"write_delay": 0.006}),
    "nesting": (writes.Nesting, {}),
    "forgetful": (Forgetful, {"search": "approximate"}),
    "dot": (Store, {"metric": "dot", "upsert": "merge", "threads": True, "operators": "eq,in,or"}),
    "inserts": (Inserts, {"upsert": "none", "payload": False}),
    "fetch-k": (Store, {"fetch_k": 20}),
    "post": (Store, {"filtering": "post", "metric": "l2"}),
}


@pytest.mark.parametrize("name", LAWFUL)
def test_a_lawful_store_raises_no_alarm(name):
    tester = judge(LAWFUL[name][0], **LAWFUL[name][1])
    for case in [*SUITE.fixed(tester.caps, None).values(), *cases(tester.caps, 12)]:
        assert faults(tester, case).keys() <= {("enough-hits", "too-few")}, SUITE.show(case)


@pytest.mark.parametrize(
    ("op", "value", "held", "plain", "negated"),
    [
        ("eq", 2, 2, True, False),
        ("eq", 2.5, 2, False, True),
        ("eq", "2", 2, False, None),
        ("eq", 1.0, 1, None, None),
        ("eq", True, 1, None, None),
        ("eq", True, 2, False, None),
        ("eq", 2**53, 2**53 + 1, False, True),
        ("eq", 2, None, False, None),
        ("ne", 2, None, None, None),
        ("in", (1.0, 1), 1, True, False),
        ("nin", (), 1, True, False),
        ("ge", 2.5, 2, False, None),
        ("lt", "a", 2, None, None),
        ("lt", "b", "a", True, False),
        ("lt", "B", "a", None, None),
    ],
)
def test_the_model_has_three_answers(op, value, held, plain, negated):
    where, metadata = Where(op, "n", value), {} if held is None else {"n": held}
    assert answer(where, metadata, VectorCaps()) is plain
    assert answer(Where("not", args=(where,)), metadata, VectorCaps()) is negated


def test_the_fixed_cases_prove_every_check_that_is_claimed():
    verdicts = {
        name: each.verdict for name, each in results(judge(writes.Nesting, threads=True, search="approximate")).items()
    }
    assert {name for name, verdict in verdicts.items() if verdict != "PASS"} == {"enough-hits"}


def test_a_check_that_needs_a_missing_method_is_not_claimed():
    unclaimed = {name for name, each in results(judge(bare)).items() if each.verdict == "NOT_CLAIMED"}
    assert unclaimed == {
        "add",
        "count",
        "scores",
        "agreement",
        "persistence",
        "threads",
        "recall",
        "enough-hits",
        "own-copies",
    }


def test_an_operator_that_is_always_refused_is_unproven_with_the_way_out():
    narrow = partial(Store, caps=VectorCaps(operators=("eq", "in", "and")))
    result = results(judge(narrow))["filters"]
    assert result.verdict == "UNPROVEN"
    assert "`nin` split the records" in result.message
    assert result.message.endswith("--cap vectors.operators=eq,in,and")
    assert results(judge(narrow, operators="eq,in,and"))["filters"].verdict == "PASS"


@pytest.mark.parametrize(
    ("error", "where", "crashes"),
    [(ValueError, Where("eq", "n", 1), False), (IndexError, Where("eq", "n", 1), True), (ValueError, None, True)],
)
def test_only_a_deliberate_error_on_a_filter_is_a_refusal_and_the_store_is_always_closed(error, where, crashes):
    closed = []

    class Raising(Store):
        def search(self, *args):
            raise error("no")

        def close(self):
            closed.append(self)

    faults(tester := judge(Raising), History(()))
    closed.clear()
    found = faults(tester, History((Search(where=where),)))
    assert list(found) == [("no-crash", f"raises-{error.__name__}")] * crashes
    assert len(closed) == 1


def fixed_faults(tester):
    return {
        key: words for case in SUITE.fixed(tester.caps, None).values() for key, words in faults(tester, case).items()
    }


def refusing(takes):
    class Refusing(Store):
        def checked(self, record):
            if not takes(record):
                raise ValueError("not taken")
            return super().checked(record)

    return Refusing


@pytest.mark.parametrize(
    ("store", "setting"),
    [
        (refusing(lambda record: record["id"].isascii()), "refuses=non-ascii"),
        (refusing(lambda record: str(record["metadata"]).isascii()), "refuses=non-ascii"),
        (refusing(lambda record: "'" not in record["text"]), "refuses=punctuation"),
        (refusing(lambda record: bool not in map(type, record["metadata"].values())), "refuses=non-strings"),
        (refusing(lambda record: record["metadata"].keys() <= COLUMNS.keys()), "refuses=other-keys"),
        (refusing(lambda record: uuid.UUID(record["id"])), "ids=uuid"),
        (partial(Store, caps=VectorCaps(upsert="merge")), "upsert=merge"),
        (partial(Store, caps=VectorCaps(score="distance")), "score=distance"),
        (partial(Store, caps=VectorCaps(metric="l2")), "metric=l2"),
        (partial(Store, caps=VectorCaps(operators=())), "operators=none"),
    ],
)
def test_a_failure_names_the_one_capability_that_makes_it_lawful(store, setting):
    found = fixed_faults(judge(store))
    assert found and all("if that is meant, declare" in each and f"--cap {setting}" in each for each in found.values())
    assert not fixed_faults(judge(store, **dict([setting.split("=")])))


@pytest.mark.parametrize("reads_too", [False, True])
def test_a_store_may_refuse_a_name_and_a_key_of_its_own(reads_too):
    def check(name):
        if not (name.isidentifier() and name.islower()):
            raise ValueError("bad name")

    class Strict(refusing(lambda record: "tenant_id" not in record["metadata"])):
        def rows(self, collection):
            check(collection if reads_too else "docs")
            return super().rows(collection)

        def write(self, collection, row):
            check(collection)
            super().write(collection, row)

    tester = judge(Strict)
    assert not fixed_faults(tester)
    assert not any(faults(tester, case) for case in cases(tester.caps, 20) if not case.size)


def test_a_floats_last_digit_is_a_warning_and_float32_is_a_failure():
    class Single(Store):
        def write(self, collection, row):
            super().write(collection, row | {"metadata": {"x": float(np.float32(row["metadata"]["x"]))}})

    class RoundsOperands(Store):
        def compare(self, op, held, operand):
            return super().compare(op, held, float(f"{operand:.15g}"))

    third = History((Upsert((Item("a", metadata={"x": 1 / 3}),)),))
    near = History((Upsert((Item("a", metadata={"x": 0.5}),)), Search(where=Where("eq", "x", 0.5000000000000001))))
    assert checks.exact_floats.level == "should"
    assert list(faults(judge(writes.Writes15Digits), third)) == [("exact-floats", "stored")]
    assert list(faults(judge(RoundsOperands), near)) == [("exact-floats", "compared")]
    assert list(faults(judge(Single), third)) == [("read-back", "fine-float")]


def test_a_reopen_may_round_a_vector_but_not_normalize_it():
    class SavesFloat32(Store):
        def reopen(self):
            for row in self.rows("docs").values():
                row["vector"] = np.float32(row["vector"]).tolist()

    case = History((Upsert((Item("a", (1, 3), scale=0.1),)), Reopen()))
    assert not faults(judge(SavesFloat32), case)
    assert list(faults(judge(clients.NormalizesOnLoading), case)) == [("persistence", "answer-changed")]


def test_a_write_that_never_shows_fails_in_spite_of_a_delay():
    case = History((Upsert((Item("a"),)), Delete(("a",)), Search()))
    assert list(faults(judge(writes.IndexKeepsTheDeleted, write_delay=0.02), case)) == [("deletes", "still-found")]


def test_a_post_filter_must_look_as_far_as_it_says():
    crowd = Fill(8, near=(5, 0), metadata=({"tenant": "b"},))
    case = History((crowd, Upsert((Item("own", (0, 1)),)), Search((5, 0), 1, Where("eq", "tenant", "a"))))
    five = partial(Store, caps=VectorCaps(filtering="post", fetch_k=5))
    assert list(faults(judge(five, fetch_k=5), case)) == [("enough-hits", "too-few")]
    assert list(faults(judge(five, fetch_k=20), case)) == [("filtered-search", "too-few")]
    assert list(faults(judge(five), case)) == [("filtered-search", "too-few")]


def test_a_wrong_filter_is_blamed_on_its_smallest_part_and_told_as_a_story():
    where = Where("and", args=(Where("eq", "n", 2.5), Where("ge", "n", 0)))
    case = History((Upsert((Item("a", metadata={"n": 2}),)), Search(where=where)))
    assert faults(judge(filters.TruncatesTheOperand), case) == {
        ("filters", "float-vs-integer"): 'select in docs where n eq 2.5 gave [a]; wanted []: a has {"n": 2}'
    }


def test_a_wrong_filter_that_a_tie_hides_in_a_new_store_is_not_blamed_on_the_history():
    class NewestFirstOnceEdited(filters.TruncatesTheOperand):
        writes = 0

        def upsert(self, collection, records):
            self.writes += 1
            super().upsert(collection, records)

        def search(self, collection, vector, k, where):
            hits = super().search(collection, vector, 100, where)
            return (hits[::-1] if self.writes > 1 else hits)[:k]

    both = Upsert((Item("a", metadata={"n": 3}), Item("b", metadata={"n": 2})))
    case = History((Upsert((Item("a"),)), both, Search(where=Where("ge", "n", 2.5))))
    assert list(faults(judge(NewestFirstOnceEdited), case)) == [("filters", "float-vs-integer")]


def test_a_new_store_is_held_to_the_choices_of_the_first():
    class FiltersTheNearest(Store):
        def search(self, collection, vector, k, where):
            nearest = {hit["id"] for hit in super().search(collection, vector, k, None)}
            return [hit for hit in super().search(collection, vector, k, where) if hit["id"] in nearest]

    # Whether 1 equals 1.0 is open, so no hit is wrong only for a store that has said that it does.
    same = Where("eq", "n", 1.0)
    both = Upsert((Item("a", (1, 0)), Item("b", (0, 1), metadata={"n": 1})))
    case = History((Upsert((Item("a"),)), both, Filter(same), Search((1, 0), 1, same)))
    assert list(faults(judge(FiltersTheNearest), case)) == [("filtered-search", "too-few")]


def test_a_fault_that_needs_a_history_shrinks_to_a_few_steps_and_says_so():
    tester, fault = judge(searches.WrongAfterDeletes), ("top-k", "missed-nearer-unless-rebuilt")
    case = next(case for case in cases(tester.caps, 60) if fault in faults(tester, case))
    simpler = partial(SUITE.simpler, caps=tester.caps)
    small = shrink(case, lambda each: fault in faults(tester, each), simpler, time.time() + 60)
    assert len(small.steps) <= 4
    assert codec.decode(json.loads(json.dumps(codec.encode(small))), History, "case") == small


def test_the_fixed_cases_show_where_lawful_stores_differ():
    case = SUITE.fixed(VectorCaps(), None)["missing-key"]
    seen = [judge(Store, missing=each).judge(case, 60, observe=True).observed for each in ("matches", "excluded")]
    assert [each['02 filter docs where tag ne "a"'] for each in seen] == ["[lacks-key, other]", "[other]"]


def test_the_recall_of_an_approximate_store_is_reported():
    tester = judge(Forgetful, search="approximate")
    case = SUITE.fixed(tester.caps, None)["many-records"]
    [figures] = SUITE.summarize([(case, tester.judge(case, 60, observe=True).measured)]).values()
    assert 0.75 < figures["recall"] < 1


def test_filters_outside_the_capabilities_are_not_sent():
    case = History((Upsert((Item("a"),)), Filter(Where("lt", "n", 1)), Filter(Where("eq", "other", 1))))
    judgement = judge(Sql, metric="l2", columns="typed", operators="eq").judge(case, 60, observe=True)
    assert list(judgement.observed.values())[1:] == ["not claimed"] * 2


def test_the_reference_keeps_its_own_copies_and_names_bad_input():
    store, record = Store(2), {"id": "a", "vector": [1, 0], "text": "t", "metadata": {"n": 1}}
    store.upsert("docs", [record])
    record["metadata"]["n"] = store.get("docs", ["a"])[0]["metadata"]["n"] = 2
    assert store.search("docs", [2, 0], 1) == [record | {"metadata": {"n": 1}, "score": 1.0}]
    with pytest.raises(ValueError, match="has 3 values; this store takes 2"):
        store.upsert("docs", [record | {"id": "b"}, record | {"vector": [1, 2, 3]}])
    assert store.count("docs") == 1


def test_the_reference_passes_on_stdio(kit):
    ran = kit.quick("vectors", "--strict", "--subject", "cmd:conformance serve --subject reference")
    assert ran.status == 0, ran.out
    assert {checks.threads.id, checks.persistence.id, checks.agreement.id} <= ran.having("PASS")


def test_a_fault_of_one_operator_hides_no_fault_of_a_search_with_another():
    class Both(filters.TruncatesTheOperand):
        def search(self, collection, vector, k, where):
            nearest = {hit["id"] for hit in super().search(collection, vector, k, None)}
            return [hit for hit in super().search(collection, vector, k, where) if hit["id"] in nearest]

    both = Upsert((Item("a", (1, 0), {"tenant": "b", "n": 2}), Item("b", (0, 1))))
    case = History((both, Filter(Where("eq", "n", 2.5)), Search((1, 0), 1, Where("eq", "tenant", "a"))))
    assert {check for check, _ in faults(judge(Both), case)} == {"filters", "filtered-search"}
