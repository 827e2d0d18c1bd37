"""The rules for a vector store. The run notes each departure from the model, and each rule claims its own."""

from collections.abc import Sequence
from dataclasses import dataclass

from conformance.contracts.vectors import OPERATORS, VectorCaps
from conformance.engine.check import Check, Violation, check
from conformance.suites.vectors import trace
from conformance.suites.vectors.case import COMBINING, History
from conformance.suites.vectors.trace import Rule, Trace, split_by


@dataclass(frozen=True)
class _ByOperator(Check[History, Trace, VectorCaps]):
    """It passes only when each operator that the store claims has split the records."""

    def needed(self, caps: object) -> tuple[str, ...]:
        assert isinstance(caps, VectorCaps)
        return tuple(map(split_by, caps.operators))

    def advice(self, caps: object, missing: Sequence[str]) -> list[str]:
        assert isinstance(caps, VectorCaps)
        judged = ",".join(operator for operator in caps.operators if split_by(operator) not in missing)
        return [f"if it has only the others, declare --cap vectors.operators={judged}"]


def _by_operator(plain: Check[History, Trace, VectorCaps]) -> Check[History, Trace, VectorCaps]:
    return _ByOperator(**vars(plain))


def _filters(caps: VectorCaps) -> bool:
    return any(operator not in COMBINING for operator in caps.operators)


@check("vectors.isolation", needs=trace.SHARED)
def isolation(case: History, seen: Trace, caps: VectorCaps) -> None:
    """No call reads, changes or removes a record of another collection, even under the same id."""
    _keeps(seen, Rule.ISOLATION)


@check("vectors.read-back", needs=trace.READ_BACK, after=isolation)
def read_back(case: History, seen: Trace, caps: VectorCaps) -> None:
    """`get` gives each record that was asked for, once and as it was written. So does a hit, as far as it goes."""
    _keeps(seen, Rule.READ_BACK)


@check("vectors.overwrites", needs=trace.OVERWRITTEN, after=isolation, hint="see if it needs --cap upsert=merge")
def overwrites(case: History, seen: Trace, caps: VectorCaps) -> None:
    """An upsert replaces the whole record, in every kind of read. Under `upsert=merge`, keys that it omits stay."""
    _keeps(seen, Rule.OVERWRITES)


@check("vectors.deletes", needs=trace.DELETED, after=isolation)
def deletes(case: History, seen: Trace, caps: VectorCaps) -> None:
    """A delete removes the records that it names from every kind of read, and no others."""
    _keeps(seen, Rule.DELETES)


@check("vectors.add", needs=trace.ADDED_TAKEN, claimed_by=trace.ADDED)
def add(case: History, seen: Trace, caps: VectorCaps) -> None:
    """For a taken id, `add` raises, skips or overwrites, and never does half of one and half of another."""
    _keeps(seen, Rule.ADD)


@check("vectors.harmless-refusal", needs=trace.WRITE_REFUSED, claimed_by=trace.WRITE_REFUSED)
def harmless_refusal(case: History, seen: Trace, caps: VectorCaps) -> None:
    """A refused call leaves each record as it was, or wholly written."""
    _keeps(seen, Rule.REFUSALS)


_HOLDS = (isolation, read_back, overwrites, deletes)


@check("vectors.count", needs=trace.COUNTED_SOME, claimed_by=trace.COUNTED, after=_HOLDS)
def count(case: History, seen: Trace, caps: VectorCaps) -> None:
    """`count` is the number of records in the collection."""
    _keeps(seen, Rule.COUNT)


@check("vectors.top-k", needs=trace.CHOSE, after=_HOLDS, hint="see if it needs --cap metric=l2 or metric=dot")
def top_k(case: History, seen: Trace, caps: VectorCaps) -> None:
    """A search gives the k nearest records, or all if there are fewer. Near ties may fall either way. An approximate
    search is held to this in collections of up to 10 ids."""
    _keeps(seen, Rule.TOP_K)


@check("vectors.recall", needs=trace.CHOSE_AMONG_MANY, after=top_k, claimed=lambda caps: caps.search == "approximate")
def recall(case: History, seen: Trace, caps: VectorCaps) -> None:
    """Among many records, an approximate search finds half of the k nearest, less √k for chance."""
    _keeps(seen, Rule.RECALL)


@check("vectors.best-first", needs=trace.RANKED, after=top_k)
def best_first(case: History, seen: Trace, caps: VectorCaps) -> None:
    """No hit stands before a nearer one."""
    _keeps(seen, Rule.ORDER)


@check(
    "vectors.scores",
    needs=trace.SCORES_RANKED,
    claimed_by=trace.SCORED,
    after=best_first,
    hint="see if it needs --cap score=distance or score=similarity",
)
def scores(case: History, seen: Trace, caps: VectorCaps) -> None:
    """Scores order as the metric does: a nearer hit has a higher similarity, or a lower distance."""
    _keeps(seen, Rule.SCORES)


@_by_operator
@check("vectors.filters", needs=tuple(map(split_by, OPERATORS)), after=_HOLDS, claimed=_filters)
def filters(case: History, seen: Trace, caps: VectorCaps) -> None:
    """Each operator picks the records that must match, and none that must not."""
    _keeps(seen, Rule.FILTERS)


@check("vectors.filtered-search", needs=trace.PASSED_OVER, after=(top_k, filters), claimed=_filters)
def filtered_search(case: History, seen: Trace, caps: VectorCaps) -> None:
    """A search with a filter gives the k nearest of the records that match, however many others are nearer. Under
    `filtering=post`, it need look only at the `fetch_k` nearest."""
    _keeps(seen, Rule.FILTERED_SEARCH)


@check(
    "vectors.enough-hits",
    level="should",
    needs=trace.PASSED_OVER,
    after=filtered_search,
    claimed=lambda caps: caps.filtering == "post" and _filters(caps),
)
def enough_hits(case: History, seen: Trace, caps: VectorCaps) -> None:
    """A store that filters after its search still gives k hits when k records match."""
    _keeps(seen, Rule.ENOUGH_HITS)


@check("vectors.agreement", needs=trace.SPLIT_TWO_WAYS, claimed_by=trace.TWO_WAYS, after=filters, claimed=_filters)
def agreement(case: History, seen: Trace, caps: VectorCaps) -> None:
    """A search with a large k, `select` and `delete_where` pick the same records."""
    _keeps(seen, Rule.AGREEMENT)


@check(
    "vectors.logic",
    needs=trace.COMBINED,
    after=filters,
    claimed=lambda caps: _filters(caps) and any(operator in COMBINING for operator in caps.operators),
)
def logic(case: History, seen: Trace, caps: VectorCaps) -> None:
    """`and` is the intersection and `or` the union of its parts, and no record matches both a filter and its `not`."""
    _keeps(seen, Rule.LOGIC)


@check("vectors.afresh", needs=trace.REBUILT, claimed_by=trace.REBUILT, after=filters, claimed=_filters)
def afresh(case: History, seen: Trace, caps: VectorCaps) -> None:
    """Where the contract leaves a filter's answer open, it does not change with writes to other records or
    collections, and is that of a store built afresh."""
    _keeps(seen, Rule.AFRESH)


@check("vectors.persistence", needs=trace.REOPENED, claimed_by=trace.REOPENS, after=_HOLDS)
def persistence(case: History, seen: Trace, caps: VectorCaps) -> None:
    """Neither `reopen` nor `second_client` changes a record or an answer."""
    _keeps(seen, Rule.PERSISTENCE)


@check("vectors.threads", needs=trace.RACED, after=top_k, claimed=lambda caps: caps.threads)
def threads(case: History, seen: Trace, caps: VectorCaps) -> None:
    """When threads write and search at once, no call raises, no write is lost and no record is half written."""
    _keeps(seen, Rule.THREADS)


def _keeps(seen: Trace, rule: Rule) -> None:
    if departure := seen.departures.get(rule):
        raise Violation(str(departure), departure.kind)


RULES = (
    *(isolation, read_back, overwrites, deletes, add, harmless_refusal, count, top_k, recall, best_first, scores),
    *(filters, filtered_search, enough_hits, agreement, logic, afresh, persistence, threads),
)
