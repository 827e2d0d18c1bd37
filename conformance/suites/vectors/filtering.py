"""Ask which records match a filter, and hold the answers to the model and to one another."""

from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

from conformance.contracts.vectors import Operator
from conformance.engine.check import AnyCheck
from conformance.engine.display import show
from conformance.stateful.refusals import Refused
from conformance.stateful.trace import Departure, Trace
from conformance.suites.vectors import checks, filters, situations
from conformance.suites.vectors.case import Record, Where, vector_of
from conformance.suites.vectors.client import Client
from conformance.suites.vectors.filters import Answer
from conformance.suites.vectors.holdings import FEW, Holdings
from conformance.suites.vectors.story import collection_words, filter_words, ids_words, name_words

Answers = dict[str, Answer]


class Question(NamedTuple):
    # As `repr` writes it, since 1, 1.0 and True are equal keys.
    where: str
    record: Record


class Filtering:
    def __init__(self, store: Client, holdings: Holdings, seen: Trace, dimension: int) -> None:
        self.store, self.holdings, self.seen, self.dimension = store, holdings, seen, dimension
        # Where the model says either: what each method answered first.
        self.choices: dict[Question, dict[str, bool]] = defaultdict(dict)
        # For each rule: the operator of the first filter that broke it, if that is a comparison which picked no record.
        self.picked_nothing: dict[str, Operator] = {}

    def modelled(self, collection: str, where: Where) -> Answers:
        # Bulk records share a few metadata objects.
        known: dict[int, Answer] = {}
        for record in (held := self.holdings.held[collection]).values():
            if id(record.metadata) not in known:
                known[id(record.metadata)] = filters.answer(where, record.metadata, self.holdings.caps)
        return {name: known[id(record.metadata)] for name, record in held.items()}

    def expected(self, collection: str, where: Where) -> Answers:
        """The model's answers, and where it has none, the store's own earlier ones."""
        answers, held, text = self.modelled(collection, where), self.holdings.held[collection], repr(where)
        for name in [name for name, each in answers.items() if each is None]:
            answers[name] = next(iter(self.choices[Question(text, held[name])].values()), None)
        return answers

    def probe(self, collection: str, where: Where) -> Answers:
        """Parts are asked before the whole, so that the smallest wrong one is blamed."""
        selects = self.store.has("select")
        known: dict[str, Answers] = {}
        for node in where.nodes():
            if repr(node) not in known:
                try:
                    known[repr(node)] = self.ask(collection, node, "select" if selects else "search")
                except Refused:
                    if node is where:
                        raise
                    continue
                if node.args and all(repr(part) in known for part in node.args):
                    self._check_parts(collection, node, known[repr(node)], [known[repr(part)] for part in node.args])
        if selects:
            with suppress(Refused):
                if splits(self.ask(collection, where, "search")):
                    self.seen.situations.add(situations.SPLIT_TWO_WAYS)
        return known[repr(where)]

    def ask(self, collection: str, where: Where, method: str) -> Answers:
        """None for a record that a search may have missed for another reason than the filter."""
        held, caps = self.holdings.held[collection], self.holdings.caps
        if method == "select":
            replies, sure = self.store.select(collection, where), set(held)
        else:
            replies = self.store.search(collection, vector_of((), self.dimension), len(held) + 1, where)
            reach = (caps.fetch_k or FEW) if caps.filtering == "post" else len(held)
            complete = self.holdings.is_exact(collection) and len(held) <= reach
            sure = {name for name, each in held.items() if complete and (caps.metric != "cosine" or any(each.vector))}
        call = f"{method} in {collection_words(collection)} where {filter_words(where)}"
        self.holdings.check_replies(collection, replies, call)
        got, wanted = {reply.id for reply in replies}, self.modelled(collection, where)
        answers: Answers = {name: True if name in got else False if name in sure else None for name in held}
        if wrong := [name for name in held if {answers[name], wanted[name]} == {True, False}]:
            record = held[min(wrong, key=lambda name: name not in got)]
            rule, kind = self._blame(collection, where, method, record, got)
            if rule in (checks.filters, checks.exact_floats) and not (
                got or where.args or rule.id in self.seen.departures
            ):
                self.picked_nothing[rule.id] = where.op
            raise Departure(
                rule,
                kind,
                f"{call} gave {ids_words(name for name in held if name in got)}; wanted "
                f"{ids_words(name for name in held if wanted[name] or (wanted[name] is None and name in got))}: "
                f"{name_words(record.id)} has {show(record.metadata)}"
                + checks.if_meant("filtering=post")
                * (rule is checks.filtered_search and caps.filtering == "pre"),
            )
        self._check_choices(collection, where, method, {name: answers[name] for name in held if wanted[name] is None})
        if splits({name: answers[name] for name in held if wanted[name] is not None}):
            self.seen.situations.add(situations.split_by(where.op))
        return answers

    def _blame(self, collection: str, where: Where, method: str, record: Record, got: set[str]) -> tuple[AnyCheck, str]:
        """A record that is missing from a long answer may match well enough, and have been cut off."""
        held = self.holdings.held[collection]
        if record.id not in got:
            twin = any(repr(held[name].metadata) == repr(record.metadata) for name in got)
            if method == "select" and twin:
                return checks.filters, "incomplete"
            if method == "search" and (twin or self._can_be_found(collection, where, record)):
                return checks.filtered_search, "too-few"
        value = record.metadata.get(where.key)
        if value not in where.operands and any(filters.differ_in_last_digit(value, each) for each in where.operands):
            return checks.exact_floats, "compared"
        return checks.filters, filters.cause(where, record.metadata)

    def _can_be_found(self, collection: str, where: Where, record: Record) -> bool:
        """Whether it is the search that loses it: it shows from its own place, or does not even without a filter."""
        k, start = len(self.holdings.held[collection]) + 1, vector_of((), self.dimension)
        if all(hit.id != record.id for hit in self.store.search(collection, start, k, None)):
            return True
        place = record.vector if any(record.vector) else start
        return any(hit.id == record.id for hit in self.store.search(collection, place, k, where))

    def _check_choices(self, collection: str, where: Where, method: str, answers: Answers) -> None:
        text = repr(where)
        for name, now in answers.items():
            if now is None:
                continue
            record = self.holdings.held[collection][name]
            earlier = self.choices[Question(text, record)]
            about = f"{name_words(name)} {show(record.metadata)} where {filter_words(where)}"
            if earlier.setdefault(method, now) != now:
                words = f"{method} {_verb(now)} {about}, but {_verb(not now)} the same record before"
                raise Departure(checks.afresh, "changed", words)
            if other := next((other for other, then in earlier.items() if then != now), None):
                words = f"{method} {_verb(now)} {about}, but {other} {_verb(not now)} it"
                raise Departure(checks.agreement, "search-and-select", words)

    def _check_parts(self, collection: str, where: Where, whole: Answers, parts: list[Answers]) -> None:
        for name, got in whole.items():
            own = [part[name] for part in parts]
            if where.op == "not":
                wanted = False if own[0] else None
            else:
                wanted = filters.every(own) if where.op == "and" else filters.some(own)
            if {got, wanted} == {True, False}:
                metadata = show(self.holdings.held[collection][name].metadata)
                matched = ", ".join(filter_words(part) for part, each in zip(where.args, own, strict=True) if each)
                words = f"{filter_words(where)} {_verb(bool(got))} {name_words(name)} {metadata}"
                raise Departure(checks.logic, where.op, f"{words}, which matches {matched or 'no part'}")
        if splits(whole):
            self.seen.situations.add(situations.COMBINED)


def splits(answers: Answers) -> bool:
    return {True, False} <= set(answers.values())


def _verb(matched: bool) -> str:
    return "picked" if matched else "left out"
