"""Histories. Each uses its own subset of the steps, operators and values, so that rare mixes come up often."""

from hypothesis import strategies as st
from msgspec.structs import replace

from conformance.contracts.vectors import VectorCaps
from conformance.drawing import weighted
from conformance.drawing.hard import LIMITS, hard
from conformance.drawing.identities import near_misses
from conformance.stateful.author import Author
from conformance.suites.vectors.case import (
    COLLECTIONS,
    COMBINING,
    LISTING,
    Add,
    AnyStep,
    Collection,
    Delete,
    DeleteWhere,
    Drop,
    Fill,
    Filter,
    Get,
    History,
    Item,
    Metadata,
    Point,
    Race,
    Reopen,
    Search,
    Upsert,
    Where,
)
from conformance.suites.vectors.values import TENANT, field

_DIMENSIONS = weighted({2: 8, 3: 6, 4: 2, 8: 2, 17: 1, 384: 1})
# The largest count of a case. Counts are spread on a log scale below it; 0 is for no bulk steps.
_SIZES = weighted({0: 22, 30: 7, 130: 6, 520: 4, 1100: 1})
_EQUATING = ("eq", "ne", *LISTING)
# How many numbers a bulk step may write.
_MOST_NUMBERS = 20_000


class VectorAuthor(Author[History, VectorCaps]):
    actions = {"upsert": (3, 1), "delete": (4, 2), "add": (2, 4), "delete_where": (2, 3), "reopen": (2, 5)}

    def __init__(self, draw: st.DrawFn, caps: VectorCaps) -> None:
        super().__init__(draw, caps)
        self.dimension = draw(_DIMENSIONS)
        self.size = min(draw(_SIZES), _MOST_NUMBERS // self.dimension)
        self.collections = ["docs", *(self.pick(COLLECTIONS[1:]) for _ in range(self.pick((0, 0, 0, 1, 1, 2))))]
        self.chosen += ["fill", "drop", "drop"] * 2 * bool(self.size)
        self.chosen += ["race"] * 2 * (caps.threads and self.one_in(12))
        self.fields = [TENANT, *(field(draw, caps) for _ in range(self.pick((0, 1, 1, 1, 2))))]
        comparing = [operator for operator in caps.operators if operator not in COMBINING]
        self.comparing = [operator for operator in comparing if self.one_in(2)] or comparing
        self.combining = [operator for operator in caps.operators if operator in COMBINING and self.one_in(2)]
        self.sparse, self.scaled, self.texts = self.one_in(2), self.one_in(4), self.one_in(6)
        # Empty lists and metadata, repeated ids and zero vectors: stores may refuse these, so they come late or never.
        self.edgy = False
        self.ids = list("abcdefgh")
        if caps.ids == "any" and self.one_in(4):
            first = hard(draw, "vectors.id") if self.one_in(2) else self.pick(("a", "1", "doc_1"))
            more = (*(draw(near_misses(first)) for _ in range(2)), *(hard(draw, "vectors.id") for _ in range(3)))
            self.ids = list(dict.fromkeys([first, *more, "g", "h"]))
        # Records, crowds and queries return to these, which makes ties and near ties.
        self.places: list[Point] = []
        self.filters: list[Where] = []
        # What each collection has been given: ids by name, and how many in bulk.
        self.named: dict[Collection, list[str]] = {name: [] for name in self.collections}
        self.bulk: dict[Collection, int] = dict.fromkeys(self.collections, 0)

    def case(self) -> History:
        steps = list[AnyStep]()
        for name in self.named:
            if name == "docs" or not self.one_in(8):
                steps.append(Upsert(self.items(name, self.pick((2, 3, 4, 5, 6))), collection=name))
            if self.size and (name == "docs" or self.one_in(2)):
                steps.append(self.fill(name))
        self.edgy = self.one_in(4)
        self.chosen += ["upsert", "delete"] * 4 * self.edgy
        for _ in range(self.pick((1, 2, 3, 4))):
            name = self.pick(self.collections)
            steps += [self.step(name)] if not self.one_in(5) else []
            steps += [self.read(self.pick((name, name, *self.collections))) for _ in range(self.pick((1, 2, 2, 3)))]
        if self.comparing and len(self.fields) > 1 and self.bulk["docs"] < 100:
            # Beside a new store, a filter costs little.
            steps += [Filter(self.where(self.one_in(5))) for _ in range(self.pick((0, 2, 3, 5)))]
        return History(tuple(steps), self.dimension)

    def upsert(self, name: Collection) -> Upsert:
        return Upsert(self.items(name, self.pick((0, 1, 2, 3) if self.edgy else (1, 2, 3))), collection=name)

    def add(self, name: Collection) -> Add:
        return Add(self.upsert(name).items, collection=name)

    def delete(self, name: Collection) -> Delete:
        return Delete(self.some_ids(name), collection=name)

    def drop(self, name: Collection) -> Drop | Delete:
        if not (held := self.bulk[name]):
            return self.delete(name)
        count = self.pick((held, held - held // 10, (held + 1) // 2, min(held, self.many())))
        sparing = self.pick((2, 5, 20) if count == held else (0, 0, 10))
        return Drop(count, self.pick((0, held - count)), sparing, collection=name)

    def delete_where(self, name: Collection) -> DeleteWhere | Upsert:
        return DeleteWhere(self.filter(), collection=name) if self.comparing else self.upsert(name)

    def reopen(self, name: Collection) -> Reopen:
        return Reopen(collection=name)

    def race(self, name: Collection) -> Race:
        return Race(self.pick((2, 3, 4)), self.pick((1, 2, 3)), collection=name)

    def read(self, name: Collection) -> AnyStep:
        action = self.pick(("search",) * 4 + ("filtered",) * 3 + ("filter",) * 4 + ("get",))
        if action == "get":
            return Get(self.some_ids(name), collection=name)
        if action == "filter" and self.comparing:
            return Filter(self.filter(), collection=name)
        k = self.pick((1, 3, 10, 10, self.many()) if self.bulk[name] else (1, 1, 2, 2, 3, 10))
        where = self.filter() if action == "filtered" and self.comparing else None
        return Search(self.point(2), k, where, collection=name)

    def many(self) -> int:
        if self.one_in(3):
            return self.pick([limit for limit in LIMITS if limit < self.size][-4:]) + self.pick((1, 1, 0))
        return max(2, round(self.size / 2 ** (self.pick(range(12)) / 4)))

    def fill(self, name: Collection) -> Fill:
        count = self.many()
        first = 0 if self.one_in(3) else self.bulk[name]
        self.bulk[name] = max(self.bulk[name], first + count)
        metadata = tuple(self.metadata() for _ in range(self.pick((1, 1, 2, 3, 5))))
        near = self.point(1) if self.one_in(3) else None
        return Fill(count, first, self.pick(range(100)), near, metadata, collection=name)

    def items(self, name: Collection, count: int) -> tuple[Item, ...]:
        free, items = list(self.ids), []
        for _ in range(count):
            item = Item(self.pick(free), self.point(6), self.metadata())
            if self.edgy and self.one_in(4):
                free = [item.id]
            elif len(free) > 1:
                free.remove(item.id)
            if self.scaled or self.edgy:
                item = replace(item, scale=self.pick((1.0, 1.0, 0.1, 0.001, 7.3, 1000.0) + (0.0,) * self.edgy))
            if self.texts:
                item = replace(
                    item,
                    text=self.pick(("same", " a\r\n", "word " * 2000))
                    if self.one_in(3)
                    else hard(self.draw, "vectors.text"),
                )
            items.append(item)
        self.named[name] += [item.id for item in items]
        return tuple(items)

    def some_ids(self, name: Collection) -> tuple[str, ...]:
        known = self.ids if self.one_in(5) else self.named[name] or self.ids
        ids = [self.pick(known) for _ in range(self.pick((0, 0, 2, 3) if self.edgy else (1, 1, 2, 3)))]
        return tuple(ids if self.edgy else dict.fromkeys(ids))

    def point(self, odds: int) -> Point:
        """One time in `odds`, it is one that the case has used."""
        if self.one_in(odds) and self.places:
            return self.pick(self.places)
        self.places.append(tuple(self.pick((0, 1, -1, 2, -2, 3, -3, 5, 9)) for _ in range(min(self.dimension, 4))))
        return self.places[-1]

    def metadata(self) -> Metadata:
        kept = [TENANT] * (not (self.edgy and self.one_in(4)))
        kept += [each for each in self.fields[1:] if not (self.sparse and self.one_in(3))]
        return {each.key: self.pick(each.stored) for each in kept}

    def filter(self) -> Where:
        """Often one that was asked before, to see whether the answer has changed."""
        if not self.one_in(5) or not self.filters:
            self.filters.append(self.where(self.pick((0, 0, 0, 1, 1, 2))))
            return self.filters[-1]
        return self.pick(self.filters)

    def where(self, depth: int) -> Where:
        if depth and self.combining:
            operator = self.pick(self.combining)
            count = 1 if operator == "not" else self.pick((1, 2, 3) if self.edgy else (2, 2, 2, 3))
            return Where(operator, args=tuple(self.where(depth - 1 if index == 0 else 0) for index in range(count)))
        own = self.pick(self.fields + self.fields[1:] * 3)
        # The model leaves most ranges on strings and booleans open.
        equating = [each for each in self.comparing if each in _EQUATING and type(own.stored[0]) in (str, bool)]
        operator = self.pick(self.comparing + equating * 3)
        if operator not in LISTING:
            return Where(operator, own.key, self.pick(own.asked))
        first = self.pick(own.asked)
        # Stores often refuse a list of several types.
        alike = [each for each in own.asked if self.edgy or type(each) is type(first)]
        operands = (first, *(self.pick(alike) for _ in range(self.pick((0, 1, 2)))))
        return Where(operator, own.key, () if self.edgy and self.one_in(3) else operands)
