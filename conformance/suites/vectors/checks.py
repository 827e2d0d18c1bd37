"""The rules for a vector store. The model notes each departure from one."""

from collections.abc import Sequence
from dataclasses import dataclass

from conformance.contracts.vectors import OPERATORS, VectorCaps
from conformance.engine.check import Check
from conformance.stateful.model import REOPENED, REOPENS
from conformance.stateful.trace import Trace, rule
from conformance.suites.vectors import situations
from conformance.suites.vectors.case import COMBINING, History
from conformance.suites.vectors.situations import split_by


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


def if_meant(*settings: str) -> str:
    """The end of a failure that any one of these would make lawful."""
    return f"; if that is meant, declare --cap {' or --cap '.join(settings)}" if settings else ""


def _filters(caps: VectorCaps) -> bool:
    return any(operator not in COMBINING for operator in caps.operators)


isolation = rule(
    "vectors.isolation",
    "No call reads, changes or removes a record of another collection, even under the same id.",
    needs=situations.SHARED,
)
read_back = rule(
    "vectors.read-back",
    "`get` gives each record that was asked for, once and as it was written. So does a hit, as far as it goes.",
    needs=situations.READ_BACK,
    after=isolation,
)
overwrites = rule(
    "vectors.overwrites",
    "An upsert replaces the whole record, in every kind of read. Under `upsert=merge`, keys that it omits stay.",
    needs=situations.OVERWRITTEN,
    after=isolation,
)
deletes = rule(
    "vectors.deletes",
    "A delete removes the records that it names from every kind of read, and no others.",
    needs=situations.DELETED,
    after=isolation,
)
add = rule(
    "vectors.add",
    "For a taken id, `add` raises, skips or overwrites, and never does half of one and half of another.",
    needs=situations.ADDED_TAKEN,
    claimed_by=situations.ADDED,
)
accepts = rule(
    "vectors.accepts",
    "No call refuses an ordinary record or filter: words of any script as ids, printable text, and strings, numbers "
    "and booleans as metadata.",
    needs=situations.READ_BACK,
)
arguments = rule(
    "vectors.arguments",
    "No call changes the records, the filter or the vector that it was given.",
    needs=situations.READ_BACK,
)
own_copies = rule(
    "vectors.own-copies",
    "Changing a list or an object in metadata that the store returned, or was given, does not change the store.",
    level="should",
    needs=situations.NESTED,
    claimed_by=situations.NESTED,
)
exact_floats = rule(
    "vectors.exact-floats",
    "A float in metadata or in a filter keeps its last digit.",
    level="should",
    needs=situations.READ_BACK,
)
harmless_refusal = rule(
    "vectors.harmless-refusal",
    "A refused call leaves each record as it was, or wholly written.",
    needs=situations.WRITE_REFUSED,
    claimed_by=situations.WRITE_REFUSED,
)
_HOLDS = (isolation, read_back, overwrites, deletes)
count = rule(
    "vectors.count",
    "`count` is the number of records in the collection.",
    needs=situations.COUNTED_SOME,
    claimed_by=situations.COUNTED,
    after=_HOLDS,
)
top_k = rule(
    "vectors.top-k",
    "A search gives the k nearest records, or all if there are fewer. Near ties may fall either way. An "
    "approximate search is held to this in collections of up to 10 ids.",
    needs=situations.CHOSE,
    after=_HOLDS,
)
recall = rule(
    "vectors.recall",
    "Among many records, an approximate search finds half of the k nearest, less √k for chance.",
    needs=situations.CHOSE_AMONG_MANY,
    after=top_k,
    claimed=lambda caps: caps.search == "approximate",
)
best_first = rule("vectors.best-first", "No hit stands before a nearer one.", needs=situations.RANKED, after=top_k)
scores = rule(
    "vectors.scores",
    "Scores order as the metric does: a nearer hit has a higher similarity, or a lower distance.",
    needs=situations.SCORES_RANKED,
    claimed_by=situations.SCORED,
    after=best_first,
)
filters = _by_operator(
    rule(
        "vectors.filters",
        "Each operator picks the records that must match, and none that must not.",
        needs=tuple(map(split_by, OPERATORS)),
        after=_HOLDS,
        claimed=_filters,
    )
)
filtered_search = rule(
    "vectors.filtered-search",
    "A search with a filter gives the k nearest of the records that match, however many others are nearer. Under "
    "`filtering=post`, it need look only at the `fetch_k` nearest.",
    needs=situations.PASSED_OVER,
    # Not after `filters`: the model asks a wrong search's own filter, and another operator's fault must not hide this.
    after=top_k,
    claimed=_filters,
)
enough_hits = rule(
    "vectors.enough-hits",
    "A store that filters after its search still gives k hits when k records match.",
    level="should",
    needs=situations.PASSED_OVER,
    after=filtered_search,
    claimed=lambda caps: caps.filtering == "post" and _filters(caps),
)
agreement = rule(
    "vectors.agreement",
    "A search with a large k, `select` and `delete_where` pick the same records.",
    needs=situations.SPLIT_TWO_WAYS,
    claimed_by=situations.TWO_WAYS,
    after=filters,
    claimed=_filters,
)
logic = rule(
    "vectors.logic",
    "`and` is the intersection and `or` the union of its parts, and no record matches both a filter and its `not`.",
    needs=situations.COMBINED,
    after=filters,
    claimed=lambda caps: _filters(caps) and any(operator in COMBINING for operator in caps.operators),
)
afresh = rule(
    "vectors.afresh",
    "Where the contract leaves a filter's answer open, it does not change with writes to other records or "
    "collections, and is that of a store built afresh.",
    needs=situations.REBUILT,
    claimed_by=situations.REBUILT,
    after=filters,
    claimed=_filters,
)
persistence = rule(
    "vectors.persistence",
    "Neither `reopen` nor `second_client` changes a record or an answer.",
    needs=REOPENED,
    claimed_by=REOPENS,
    after=_HOLDS,
)
threads = rule(
    "vectors.threads",
    "When threads write and search at once, no call raises, no write is lost and no record is half written.",
    needs=situations.RACED,
    after=top_k,
    claimed=lambda caps: caps.threads and caps.upsert != "none",
)

RULES = (
    *(isolation, read_back, overwrites, deletes, add, accepts, arguments, own_copies, exact_floats, harmless_refusal),
    *(count, top_k, recall, best_first, scores, filters, filtered_search, enough_hits, agreement, logic, afresh),
    *(persistence, threads),
)
