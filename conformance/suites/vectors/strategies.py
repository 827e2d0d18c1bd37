"""Histories. Each uses its own subset of the steps, operators and values, so that rare mixes come up often."""

from collections.abc import Sequence

from hypothesis import strategies as st
from msgspec.structs import replace

from conformance.contracts.values import Json
from conformance.contracts.vectors import Scalar, VectorCaps
from conformance.drawing import weighted
from conformance.drawing.hard import LIMITS, hard
from conformance.drawing.identities import near_misses
from conformance.engine.dictionary import RESERVED
from conformance.suites.vectors.case import (
    COLLECTIONS,
    LISTING,
    Add,
    AnyStep,
    Clear,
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
from conformance.suites.vectors.filter_author import FilterAuthor
from conformance.suites.vectors.values import TENANT, Field

_DIMENSIONS = weighted({2: 16, 3: 12, 4: 4, 8: 4, 17: 2, 384: 1, 1536: 1})
# The largest count of a case. Counts are spread on a log scale below it; 0 is for no bulk steps.
_SIZES = weighted({0: 22, 30: 7, 130: 7, 520: 3, 1100: 1})
# How many numbers a bulk step may write.
_MOST_NUMBERS = 20_000
_NESTED: tuple[Json, ...] = (
    *(["a", "b"], None, [], [2, 1, 2], ["a"], [1.5, "a", None], [["a"], {"a": 1}]),
    *({"a": 1}, {}, {"a": {"b": ["é", None]}}, {"a": None, "b.c": True}),
    *("2024-01-02", "2024-01-02T03:04:05Z", "2024-01-02T03:04:05.500+02:00", '["a"]', '{"a": 1}'),
)
_TEXTS = ("same", " a\r\n", "It's 5 o'clock.\nTea & cake, anyone?", "Un café, 一杯茶", "word " * 2000, "word " * 14_000)


class VectorAuthor(FilterAuthor):
    actions = {
        "upsert": (3, 1),
        "delete": (4, 2),
        "add": (3, 3),
        "delete_where": (2, 3),
        "reopen": (2, 5),
        "clear": (3, 7),
    }

    def __init__(self, draw: st.DrawFn, caps: VectorCaps) -> None:
        super().__init__(draw, caps)
        self.dimension = draw(_DIMENSIONS)
        self.size = min(draw(_SIZES), _MOST_NUMBERS // self.dimension)
        # Such a case has many collections, and so only a few records and steps in each.
        self.of_tenants = not self.size and self.one_in(2)
        others = (self.pick(COLLECTIONS[1:]) for _ in range(self.pick((0, 0, 0, 1, 1, 2))))
        self.collections = self.tenants() if self.of_tenants else ["docs", *others]
        self.chosen += ["fill", "drop", "drop"] * 2 * bool(self.size)
        self.chosen += ["race"] * 2 * (caps.threads and self.one_in(12))
        self.wide = 3 * (self.size <= 30 and self.one_in(3))
        keys = self.count(130) if caps.columns == "free" and self.size <= 30 and self.one_in(8) else 0
        self.padding: Metadata = {f"field{index}": "a" for index in range(keys)}
        self.sparse, self.scaled, self.texts = self.one_in(2), self.one_in(4), self.one_in(4)
        self.nests = caps.columns == "free" and self.one_in(5)
        self.ids = list("abcdefgh")
        if caps.ids == "any" and self.one_in(4):
            first = hard(draw, "vectors.id") if self.one_in(2) else self.pick(("a", "1", "doc_1"))
            more = (*(draw(near_misses(first)) for _ in range(2)), *(hard(draw, "vectors.id") for _ in range(3)))
            self.ids = list(dict.fromkeys([first, *more, "g", "h"]))
        # Records, crowds and queries return to these, which makes ties and near ties.
        self.places: list[Point] = []
        # In such a case, writes repeat parts of earlier ones, which a store may take for nothing new.
        self.echoes, self.written = self.one_in(3), list[Item]()
        # What each collection has been given: ids by name, and how many in bulk.
        self.named: dict[Collection, list[str]] = {name: [] for name in self.collections}
        self.bulk: dict[Collection, int] = dict.fromkeys(self.collections, 0)

    def tenants(self) -> list[Collection]:
        """Names that a careless store takes for one: near misses of any kind, or several of the same kind."""
        head, tail = self.pick(("acme", "a", "customer", "organization" * 6)), self.pick(("corp", "b", "0001", "é"))
        name = head + self.pick(("", "-", "_")) + tail
        match self.pick(range(11)):
            case 0 | 6:
                names = [head + joint + tail for joint in ("-", "_", ".", " ", "", self.pick("/:|"))]
            case 1:
                names = [name, name.capitalize(), name.upper()]
            case 2:
                names = [name + end for end in ("1", "2", "", "10")]
            case 3:
                names = [start + name for start in ("", "m", "0", "b_")]
            case 4:
                names = [name, "", *(self.pick(RESERVED) for _ in range(2))]
            case 5 if self.one_in(2):
                names = [f"{name}{index}" for index in range(self.count(22))]
            case 7 if self.one_in(2):
                users = (head, f"{head}+{tail}", f"{head}.{tail}", head + tail)
                names = [*(f"{user}@example.com" for user in users), f"{head}@example.org"]
            case _:
                names = self.names(self.pick((3, 4, 5)))
        return list(dict.fromkeys(names))

    def among_tenants(self) -> list[AnyStep]:
        """Each writes and reads. Then some name another as the owner, in filters and in metadata."""
        names, self.fields = self.collections, [TENANT]
        # The last may read without having written, as a visitor with no name does.
        writers = names[:-1] if self.one_in(4) else names
        steps: list[AnyStep] = [Upsert(self.items(name, self.pick((1, 2))), collection=name) for name in writers]
        steps += [Search(k=10, collection=name) for name in names]
        name = self.pick(names)
        steps += [self.read(name), self.step(name)]
        others: list[Scalar] = [each for each in writers if each != name] or [name]
        keys = [*(self.key() for _ in range(5)), hard(self.draw, "vectors.key")] * (self.caps.columns == "free")
        for key in dict.fromkeys([*keys, TENANT.key]):
            self.fields = [TENANT, Field(key, others, others)]
            if self.comparing:
                equal = "eq" in self.caps.operators and not self.one_in(6)
                where = Where("eq", key, self.pick(others)) if equal else self.where(self.pick((0, 1)))
                steps.append(Search(k=10, where=where, collection=name))
                steps += [DeleteWhere(where, collection=name)] * self.one_in(5)
            if self.one_in(3):
                steps.append(self.add(name) if self.one_in(3) else self.upsert(name))
        # A value that breaks out of its quotes may undo the condition on the owner.
        for operator in self.comparing[:1] * 2:
            value = hard(self.draw, "vectors.value")
            where = Where(operator, TENANT.key, (value,) if operator in LISTING else value)
            steps.append(Search(k=10, where=where, collection=name))
        return steps

    def case(self) -> History:
        if self.of_tenants:
            return self.history(self.among_tenants())
        steps = list[AnyStep]()
        for name in self.named:
            if name == "docs" or not self.one_in(8):
                steps.append(Upsert(self.items(name, self.pick((2, 3, 4, 5, 6))), collection=name))
            if self.size and (name == "docs" or self.one_in(2)):
                steps.append(self.fill(name))
        if self.one_in(10):  # the client that does the rest starts with another's records
            steps += [Reopen(beside=True), self.upsert("docs")]
        self.edgy = self.one_in(4)
        self.chosen += ["upsert", "delete"] * 4 * self.edgy
        for _ in range(self.count(40) if not self.size and self.one_in(12) else self.pick((1, 2, 3, 4))):
            name = self.pick(self.collections)
            steps += [self.step(name)] if not self.one_in(5) else []
            if isinstance(steps[-1], Clear) and not self.one_in(3):  # what it left may show in the next records
                steps.append(self.upsert(name))
            steps += [self.read(self.pick((name, name, *self.collections))) for _ in range(self.pick((1, 2, 2, 3)))]
        if self.comparing and len(self.fields) > 1 and self.bulk["docs"] < 100:
            # Beside a new store, a filter costs little.
            steps += [Filter(self.where(self.one_in(5))) for _ in range(self.pick((0, 2, 3, 5)))]
        return self.history(steps)

    def history(self, steps: list[AnyStep]) -> History:
        """In half of the cases, steps go through a library's other calls, each by the next."""
        if self.one_in(2):
            first, stride = self.pick(range(1, 25)), self.pick((1, 2, 3))
            for way, index in enumerate(range(first % stride, len(steps), stride), first):
                steps[index] = replace(steps[index], way=way)
        return History(tuple(steps), self.dimension)

    def upsert(self, name: Collection) -> Upsert:
        """One in three names only ids that were written, for which a library may have a call of its own."""
        count = self.pick((0, 1, 2, 3) if self.edgy else (1, 2, 3))
        taken = list(dict.fromkeys(self.named[name])) if self.one_in(3) else []
        return Upsert(self.items(name, min(count, len(taken) or count), taken), collection=name)

    def add(self, name: Collection) -> Add:
        items = self.upsert(name).items
        if self.one_in(2):  # most of the case's ids are taken by now
            items = tuple(replace(item, id=f"{item.id}{len(self.named[name])}") for item in items)
        return Add(items, collection=name)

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

    def clear(self, name: Collection) -> Clear:
        self.bulk[name] = 0
        return Clear(collection=name, way=self.pick(range(7)))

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
        if self.one_in(5):
            return self.count(self.size)
        if self.one_in(3):
            return self.pick([limit for limit in LIMITS if limit < self.size][-4:]) + self.pick((1, 1, 0))
        return max(2, round(self.size / 2 ** (self.pick(range(12)) / 4)))

    def fill(self, name: Collection) -> Fill:
        # Few cases are this large, so each goes past the largest limits.
        count = self.pick((1001, 1025, 1100)) if self.size == 1100 and not any(self.bulk.values()) else self.many()
        first = 0 if self.one_in(3) else self.bulk[name]
        self.bulk[name] = max(self.bulk[name], first + count)
        metadata = tuple(self.metadata() for _ in range(self.pick((1, 1, 2, 3, 5))))
        near = self.point(1) if self.one_in(3) else None
        return Fill(count, first, self.pick(range(100)), near, metadata, collection=name)

    def items(self, name: Collection, count: int, ids: Sequence[str] = ()) -> tuple[Item, ...]:
        free, items = list(ids or self.ids), list[Item]()
        for _ in range(count):
            item = Item(self.pick(free), self.point(6), self.metadata())
            if self.edgy and self.one_in(4):
                free = [item.id]
            elif len(free) > 1:
                free.remove(item.id)
            if self.scaled or self.edgy:
                item = replace(item, scale=self.pick((1.0, 1.0, 0.1, 0.001, 7.3, 1000.0) + (0.0,) * self.edgy))
            if self.nests and self.one_in(4):
                item = replace(item, nested=(self.pick(_NESTED),))
            if self.texts and self.one_in(2):
                item = replace(item, text=self.pick(_TEXTS) if self.one_in(3) else hard(self.draw, "vectors.text"))
            items.append(self.echo(item, items) if self.echoes else item)
            free = [each for each in free if self.edgy or each != items[-1].id] or free
        self.named[name] += [item.id for item in items]
        return tuple(items)

    def echo(self, item: Item, batch: list[Item]) -> Item:
        """Often an earlier record in which only some of id, vector, metadata and text are new."""
        item = replace(item, text=f"note {len(self.written)}") if item.text is None else item
        if self.written and not self.one_in(3):
            old = self.pick(self.written)
            kept = ["id"] * (all(each.id != old.id for each in batch) and not self.one_in(4))
            kept += [name for name in ("point", "metadata", "text") if not self.one_in(3)]
            item = replace(item, **{name: getattr(old, name) for name in kept})
        self.written.append(item)
        return item

    def some_ids(self, name: Collection) -> tuple[str, ...]:
        known = self.ids if self.one_in(5) else self.named[name] or self.ids
        ids = [self.pick(known) for _ in range(self.pick((0, 0, 2, 3) if self.edgy else (1, 1, 2, 3)))]
        return tuple(ids if self.edgy else dict.fromkeys(ids))

    def point(self, odds: int) -> Point:
        """One time in `odds`, it is one that the case has used."""
        if self.one_in(odds) and self.places:
            return self.pick(self.places)
        values = [self.pick((0, 1, -1, 2, -2, 3, -3, 5, 9)) for _ in range(min(self.dimension, 4))]
        # The last dimensions count as much as the first.
        self.places.append((*values[:2], *[0] * (self.dimension - 4), *values[2:]))
        return self.places[-1]

    def metadata(self) -> Metadata:
        kept = [TENANT] * (not (self.edgy and self.one_in(4)))
        if not kept and not self.sparse:
            return {}
        kept += [each for each in self.fields[1:] if not (self.sparse and self.one_in(3))]
        return (self.padding if kept else {}) | {each.key: self.pick(each.stored) for each in kept}
