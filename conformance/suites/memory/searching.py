"""What hits must show. A store may give only matches or the nearest items, and all of those or the first few."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from conformance.engine.display import show
from conformance.stateful.trace import Departure
from conformance.suites.memory import checks
from conformance.suites.memory.holdings import Event, Held, Holdings, Item, declare, departure_at
from conformance.suites.memory.texts import is_word

# By query.
Hits = Mapping[str, Sequence[Item]]


def missed(
    event: Event, query: str, hits: Sequence[Item], own: Held | None, *, by_word: bool = False
) -> Iterator[Departure]:
    if not (own and own.indexed) or any(item.text == own.item.text for item in hits):
        return
    if by_word:
        words = f"a search for {show(query)} missed {show(own.item.text, 80)}"
        yield departure_at(event, checks.search_words, "missed", words)
    elif own.item.text == query:
        words = f"a search for {show(query)} missed the item with that text"
        yield departure_at(event, checks.search_finds, "missed", words)


def outdated(
    event: Event, query: str, hits: Sequence[Item], known: Holdings, is_selective: Callable[[], bool]
) -> Iterator[Departure]:
    had = {old.item.id for old in known.gone.get(query, ()) if is_word(query) and known.is_sure(old.item)}
    if any(item.id in had and item.text != query and is_word(item.text) for item in hits) and is_selective():
        words = f"the item is still found by its old text, {show(query)}"
        yield departure_at(event, checks.search_current, "old-index", words)


def misplaced(event: Event, found: Hits) -> Iterator[Departure]:
    """Hits that have a word of the query may stand in any order that the query does not turn against its match."""
    strangers, last = [], 0
    for query, hits in found.items():
        if query in (texts := [item.text for item in hits]):
            before = texts[: texts.index(query)]
            strangers += [(query, text) for text in before if set(text.split()).isdisjoint(query.split())][:1]
            last += bool(before) and texts[-1] == query
    if len(strangers) > 1:  # once may be the chance of a coarse embedder
        query, text = strangers[0]
        kind, words = "unrelated-first", f"a search for {show(query)} gave {show(text, 80)} before that very text"
    elif last == len(found):
        kind, words = "match-last", f"each of {last} searches for an item's whole text gave that item last"
    else:
        return
    yield departure_at(event, checks.search_order, kind, words + declare("search_order=any"))
