"""The rule for JSON."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import partial

from conformance.contracts.documents import DocumentCaps
from conformance.engine.check import Violation, check
from conformance.suites.documents.case import Document
from conformance.suites.documents.checks import deterministic, first_stray
from conformance.suites.documents.data import Pair, Place, compared
from conformance.suites.documents.rewriting import Rewrites, advice, excuse, folded
from conformance.suites.documents.situations import FALSY, for_each_format
from conformance.suites.documents.trace import Passages


@for_each_format(FALSY)
@check("documents.json-pairs", after=deterministic)
def json_pairs(case: Document, trace: Passages, caps: DocumentCaps) -> None:
    """Each chunk of JSON is JSON, and the chunks' (path, leaf) pairs are the document's. A list keeps its order."""
    wanted, given = Counter(pair for pair, _ in trace.wanted_leaves), list[Pair]()
    for number, leaves in enumerate(trace.given_leaves):
        if leaves is None:
            raise Violation(f"a chunk is not JSON; {trace.chunk(number)}", "not-json")
        for pair, _ in leaves:
            if pair not in wanted:
                kind = "changed" if any(other.path == pair.path for other in wanted) else "wrong-path"
                meant = advice(caps.rewrites, excuse(caps.rewrites, partial(_is_among, pair, wanted)))
                raise Violation(f"the document does not have {pair}; {trace.chunk(number)}{meant}", kind)
            given.append(pair)
    for pair in wanted - Counter(given):
        kind = "lost" if pair.value else "lost-empty" if pair.kind.startswith("empty") else "lost-falsy"
        raise Violation(f"{pair} is lost; {trace.listed()}", kind)
    lists = _by_path(given)
    for path, pairs in _by_path(pair for pair, _ in trace.wanted_leaves).items():
        if (stray := first_stray(pairs, lists[path])) is not None:
            raise Violation(f"{pairs[stray]} comes before {pairs[stray - 1]}; {trace.listed()}", "list-order")
    _members_stay_apart(trace, {pair: place for pair, place in trace.wanted_leaves if wanted[pair] == 1})


def _is_among(pair: Pair, pairs: Iterable[Pair], rewrites: Rewrites) -> bool:
    def form(each: Pair) -> object:
        return [key and folded(key, rewrites) for key in each.path], each.kind, compared(each.value, rewrites)

    return form(pair) in map(form, pairs)


def _members_stay_apart(trace: Passages, places: dict[Pair, Place]) -> None:
    """A cut list starts again at index 0, but each member in a chunk is from one member of the document."""
    for number, leaves in enumerate(trace.given_leaves):
        origins: dict[Place, tuple[Place, Pair]] = {}
        for pair, place in leaves or ():
            for end in (at for at, key in enumerate(pair.path, 1) if key is None and pair in places):
                origin, other = origins.setdefault(place[:end], (places[pair][:end], pair))
                if origin != places[pair][:end]:
                    fault = f"{other} and {pair} are in two members of a list, but now in one"
                    raise Violation(f"{fault}; {trace.chunk(number)}", "merged")


def _by_path(pairs: Iterable[Pair]) -> dict[object, list[Pair]]:
    groups: dict[object, list[Pair]] = defaultdict(list)
    for pair in pairs:
        groups[pair.path].append(pair)
    return groups
