"""Step lists over scopes that are near misses of one another."""

from collections.abc import Sequence
from typing import TypeVar, get_args

from hypothesis import strategies as st
from msgspec.structs import replace

from conformance.contracts.memory import MemoryCaps
from conformance.contracts.values import Json
from conformance.drawing import weighted
from conformance.drawing.hard import FIELDS, OWNER_KEYS
from conformance.drawing.identities import names, near_misses
from conformance.engine import dictionary
from conformance.stateful.author import Author
from conformance.suites.memory.case import (
    FIRST_NOTE,
    MAX_FILL,
    WILDCARD,
    WORD,
    AnyStep,
    Clear,
    Delete,
    DeleteWhere,
    Fill,
    Get,
    Label,
    ListWhere,
    OtherClient,
    OwnField,
    Pages,
    Put,
    Rank,
    Reopen,
    Search,
    SearchWhere,
    Steps,
    Tamper,
    Update,
)
from conformance.suites.memory.texts import Script

AnyWrite = TypeVar("AnyWrite", Put, Update)

_JOINTS = (":", ":", "/", "/", "", "_", "-", ".", "|", "::", "#", " ")
_TWISTS = weighted({"none": 12, "claims": 12, "shadows": 2, "long": 1})
# What a careless search takes for no filter at all.
_QUERIES = ("", "", "", " ", "*", "%", ".*", "?")
_NESTED: tuple[Json, ...] = ([], ["a", 1], {"a": {"b": 1}}, {}, [None, [{"a": None}]])
_VALUES: tuple[Json, ...] = (
    0,
    1.5,
    -7,
    2**40,
    True,
    False,
    None,
    "",
    *_NESTED,
    "2024-01-02",
    "2024-01-02T03:04:05Z",
    "2024-01-02T03:04:05.120+02:00",
)
# Texts that are one value to a store that parses them.
_SPELLINGS = (
    ("2024-01-02", "2024-01-02T00:00", "20240102"),
    ("2024-01-02T03:04:05Z", "2024-01-02T04:04:05+01:00"),
    ("1000", "1e3", "1000.0"),
    ("7", "07", "+7"),
    ("true", "True", "1"),
    ("0b9d1c52-7a4e-4f0b-9c55-1e6f3a7d2b48", "0b9d1c527a4e4f0b9c551e6f3a7d2b48"),
)
# Values of metadata that a careless filter confuses with one another, or with none.
_LABELS: tuple[tuple[Label, ...], ...] = (
    *[("red", "blue")] * 3,
    *((0, 1, 2), (False, True), (1, "1", 10), (1.5, 1, 2), (2**40, 2**40 + 1), ("", "a"), (True, "true")),
)
_NESTED_LABELS: tuple[tuple[Label, ...], ...] = (
    ({"kind": "red"}, {"kind": "blue"}),
    ({"a": {"b": 1}}, {"a": {"b": 2}}, {"a": 1}),
    ({"a": 1, "b": 2}, {"a": 1, "b": 3}),
    (["red", "blue"], ["green"], [1]),
)
# What stands before and after a word in running text.
_SURROUNDINGS = (
    *(("we use ", " daily"), ("(", ")"), ("", ", then"), ('"', '"!'), ("first\n", "\tlast")),
    *(("他用", "工作"), ("これは", "です。"), ("ผม", "มาก")),
)
# What a case is about, besides its scopes.
_THEMES = weighted({"none": 18, "twins": 6, "filters": 4, "failures": 2, "other client": 1, "spellings": 1})
_USUAL_ITEMS = 1100


class MemoryAuthor(Author[Steps, MemoryCaps]):
    actions = dict.fromkeys(("put", "update", "search", "delete", "clear"), (1, 2))
    actions |= {"get": (1, 3), "ask": (1, 4), "reopen": (1, 6), "tamper": (1, 6), "rank": (1, 8), "pages": (1, 8)}

    def __init__(self, draw: st.DrawFn, caps: MemoryCaps) -> None:
        super().__init__(draw, caps)
        # A crowd tries many near misses for the price of few cases.
        crowd = self.pick(range(8, 25)) if self.one_in(16) else 0
        self.scopes = list(dict.fromkeys(self.names(crowd or self.pick((2, 2, 3)), FIELDS["memory.scope"])))
        self.theme = draw(_THEMES)
        if self.theme == "spellings":
            self.scopes[:] = self.pick(_SPELLINGS)
        elif self.one_in(25):
            start = "n" * self.count(_USUAL_ITEMS)
            self.scopes = [start + scope for scope in self.scopes]
        key = self.text(draw(names()) if self.one_in(4) else "k", FIELDS["memory.key"])
        self.keys = (key, draw(near_misses(key or "k")) if self.one_in(2) else "" if self.one_in(8) else "j")
        self.script: Script = self.pick(get_args(Script)) if self.one_in(6) else "latin"
        self.puts: list[Put] = []
        # The item whose text all new ones repeat, in a case of equals.
        self.like = 0 if self.one_in(4) else None
        self.has_notes = not crowd and self.one_in(2 if "tamper" in self.chosen else 8)
        # In a case of filters, the values that its writes and filters have.
        self.labels: Sequence[Label] = ()
        if self.theme == "failures":
            self.chosen += ["put", "update"]
        if self.theme == "filters":
            # To some stores, a filter for `*` asks only that the key is there.
            names_of_values = [name for name in self.names(2) if name != WILDCARD] if self.one_in(3) else ()
            self.labels = names_of_values or self.pick(self.pick((_LABELS, _LABELS, _SPELLINGS)))
            if caps.filter_values == "any" and self.one_in(3):
                self.labels = self.pick(_NESTED_LABELS)

    def case(self) -> Steps:
        scopes, puts = self.scopes, self.puts
        keys = [self.keys[self.one_in(4)] for _ in scopes]
        if len(scopes) > 1 and self.one_in(6):  # the line between scope and key may move too
            joint = self.pick(_JOINTS)
            scopes[1], keys[:2] = f"{scopes[0]}{joint}b", (f"b{joint}k", "k")
        write = self.twisted if self.one_in(5) else self.worded
        for number, scope in enumerate(scopes):
            put = Put(scope, number, keys[number], like=self.like if number else None)
            puts.append(write(put) if number < 3 else put)
        steps: list[AnyStep] = [OtherClient(scopes[0]), *puts] if self.theme == "other client" else list(puts)
        if len(scopes) > 3:  # a search may have a filter of its own
            steps += [Search(scope, 0) for scope in scopes[1:]] + [Search(scopes[0], put.item) for put in puts[1:]]
            steps += [Clear(self.pick(scopes)) for _ in range(4)]
        elif self.one_in(4 if self.labels else 11):
            steps += self.filled()
        elif self.labels or "pages" in self.chosen or self.one_in(3):
            steps.append(self.another(scopes[0]))
        if self.one_in(8):  # a scope in which nothing was put
            scopes.append(self.pick(("nobody", self.draw(near_misses(scopes[0] or "a")))))
            steps.append(self.pick((Get, Search, Delete))(scopes[-1], 0))
        for _ in range(self.count(60) if self.one_in(50) else self.pick(range(1, 6))):
            put = self.pick((puts[0], self.pick(puts)) if len(scopes) > 3 else puts)
            scope = self.pick((put.scope, put.scope, self.pick(scopes)))
            steps.append(step := self.step(scope, put))
            if isinstance(step, Delete | Clear) and self.one_in(3):
                steps.append(self.another(scope))
            if not isinstance(step, Search | Rank) and self.one_in(2):
                steps.append(Search(scope, step.item if isinstance(step, Put) and self.one_in(2) else put.item))
            if self.labels:
                steps.append(self.filtered(scope, put))
        if self.theme == "twins" or (self.theme in ("filters", "failures") and self.one_in(3)):
            # A twin often goes through a thread, which makes a fill slow and shows nothing new.
            steps = [replace(step, awaited=self.one_in(2) and not isinstance(step, Fill)) for step in steps]
        return Steps(tuple(steps))

    def filled(self) -> list[AnyStep]:
        """Many items, and then a look for one that is older than they are and one that is newer."""
        limits = [number for number in dictionary.numbers() if number in range(_USUAL_ITEMS, MAX_FILL, 100)]
        count = self.pick(limits) + 1 if limits and self.one_in(25) else self.count(_USUAL_ITEMS)
        # Under a filter, equal texts of the same scope may crowd the match out.
        older, like = self.pick(self.puts), self.labels or self.one_in(2)
        fill = Fill(older.scope if self.labels else self.pick(self.scopes), count, older.item if like else self.like)
        newer = self.another(fill.scope if self.labels else self.pick(self.scopes), fill.like)
        looks: list[AnyStep] = [kind(put.scope, put.item) for put in (older, newer) for kind in (Search, Get)]
        if self.labels:
            looks += [SearchWhere(put.scope, put.item, value=self.wanted(put)) for put in (older, newer)]
        if "pages" in self.chosen:
            looks.append(Pages(fill.scope, self.pick((1, 10, 100))))
        return [fill, newer, *looks, *[Clear(fill.scope)] * self.one_in(2)]

    def another(self, scope: str, like: int | None = None) -> Put:
        self.puts.append(Put(scope, len(self.puts), f"k{len(self.puts)}", like=like, notes=self.label()))
        return self.puts[-1]

    def put(self, scope: str, put: Put) -> Put:
        like = put.item if self.one_in(6) else self.like
        self.puts.append(self.twisted(Put(scope, len(self.puts), self.pick(self.keys[::-1]), like=like)))
        return self.puts[-1]

    def update(self, scope: str, put: Put) -> Update:
        return self.twisted(Update(scope, put.item))

    def get(self, scope: str, put: Put) -> Get:
        return Get(scope, put.item)

    def search(self, scope: str, put: Put) -> Search:
        return Search(scope, put.item)

    def ask(self, scope: str, put: Put) -> Search:
        return Search(scope, put.item, self.text(self.pick((*_QUERIES, self.pick(self.scopes), put.key))))

    def rank(self, scope: str, put: Put) -> Rank:
        return Rank(scope, self.one_in(2))

    def delete(self, scope: str, put: Put) -> Delete:
        return Delete(scope, put.item)

    def clear(self, scope: str, put: Put) -> Clear:
        return Clear(scope)

    def reopen(self, scope: str, put: Put) -> Reopen:
        return Reopen(scope)

    def tamper(self, scope: str, put: Put) -> Tamper:
        return Tamper(put.scope, put.item)

    def pages(self, scope: str, put: Put) -> Pages:
        return Pages(scope, self.pick((1, 2, 3)))

    def filtered(self, scope: str, put: Put) -> AnyStep:
        key, value = FIRST_NOTE, self.wanted(put) if self.one_in(2) else self.pick(self.labels)
        if self.one_in(3):  # a filter may be merged with the one that keeps the scope
            key, value = self.pick((*OWNER_KEYS, *dictionary.owner_keys())), self.pick(self.scopes)
        if self.one_in(3):
            return SearchWhere(scope, put.item, value=value, key=key)
        return (DeleteWhere if self.one_in(3) else ListWhere)(scope, value=value, key=key)

    def wanted(self, put: Put) -> Label:
        return next((label for label in self.labels if put.notes == (label,)), self.labels[0])

    def label(self) -> tuple[Json, ...] | None:
        return (self.pick(self.labels),) if self.labels and not self.one_in(5) else None

    def worded(self, write: AnyWrite) -> AnyWrite:
        # Not at the end, since a store may trim a text.
        odd = self.text("", FIELDS["memory.text"])
        notes = self.label() or (self.notes() if self.has_notes and not self.one_in(3) else None)
        text = f"{WORD} {odd} 1" if odd else write.text
        if self.caps.finds == "words" and not odd and self.one_in(3):
            text = WORD.join(self.pick(_SURROUNDINGS))
        return replace(write, script=self.script, text=text, notes=notes)

    def notes(self) -> tuple[Json, ...]:
        if "tamper" in self.chosen and self.one_in(2):  # a shallow copy shares these
            return (self.pick(_NESTED),)
        if self.one_in(12):
            return ("a",) * self.count(130)
        return tuple(self.text("") or self.pick(_VALUES) for _ in range(self.pick((0, 0, 1, 2))))

    def twisted(self, write: AnyWrite) -> AnyWrite:
        write = replace(self.worded(write), index=not self.one_in(3))
        if self.theme == "failures" and self.one_in(2):
            return replace(write, index=True, embedder_fails=True)
        match self.draw(_TWISTS):
            case "claims":
                others = [scope for scope in self.scopes if scope != write.scope] or self.scopes
                return replace(write, claims=("agent_id" if self.one_in(12) else self.key(), self.pick(others)))
            case "shadows":
                return replace(write, shadows=self.pick(get_args(OwnField)))
            case "long":
                return replace(write, length=64 * self.count(1100))
        return write
