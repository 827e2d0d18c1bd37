"""Filters, on the fields and with the operators that a case has chosen."""

from hypothesis import strategies as st
from msgspec.structs import replace

from conformance.contracts.vectors import VectorCaps
from conformance.stateful.author import Author
from conformance.suites.vectors.case import (
    COMBINING,
    LISTING,
    History,
    Where,
)
from conformance.suites.vectors.values import TENANT, field, fillers

_EQUATING = ("eq", "ne", *LISTING)


class FilterAuthor(Author[History, VectorCaps]):
    def __init__(self, draw: st.DrawFn, caps: VectorCaps) -> None:
        super().__init__(draw, caps)
        self.fields = [TENANT, *(field(draw, caps) for _ in range(self.pick((0, 1, 1, 1, 2))))]
        comparing = [operator for operator in caps.operators if operator not in COMBINING]
        self.comparing = [operator for operator in comparing if self.one_in(2)] or comparing
        self.combining = [operator for operator in caps.operators if operator in COMBINING and self.one_in(2)]
        # How many more filters are to be long, deep, or a long list. Each costs its size for every record.
        self.wide = 0
        self.filters: list[Where] = []
        # Empty lists and metadata, repeated ids and zero vectors: stores may refuse these, so they come late or never.
        self.edgy = False

    def filter(self) -> Where:
        """Often one that was asked before, to see whether the answer has changed."""
        if not self.one_in(5) or not self.filters:
            self.filters.append(self.wide_filter() if self.wide else self.where(self.pick((0, 0, 0, 1, 1, 2))))
            return self.filters[-1]
        return self.pick(self.filters)

    def wide_filter(self) -> Where:
        """Padding leaves the answer to what lies at its end."""
        self.wide -= 1
        listing = [each for each in self.caps.operators if each in LISTING]
        if self.combining and (not listing or self.one_in(3)):
            if (where := self.where(self.pick((1, 1, 7)))).op == "not":
                return where
            return replace(where, args=where.args[:1] * self.count(20) * (not where.args[0].args) + where.args)
        if not listing:
            return self.where(0)
        own = self.pick(self.fields)
        value = self.pick(own.stored)
        padding = fillers(value, self.count(self.pick((20, 1100))))
        return Where(self.pick(listing), own.key, (value, *padding) if self.one_in(5) else (*padding, value))

    def where(self, depth: int) -> Where:
        if depth and self.combining:
            operator = self.pick(self.combining)
            count = 1 if operator == "not" else self.pick((1, 2, 3) if self.edgy else (2, 2, 2, 3))
            parts = [self.where(depth - 1 if index == 0 else 0) for index in range(count)]
            return Where(operator, args=tuple(parts))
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
