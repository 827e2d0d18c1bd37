"""Step lists over scopes that are near misses of one another."""

from typing import TypeVar, get_args

from hypothesis import strategies as st
from msgspec.structs import replace

from conformance.contracts.memory import MemoryCaps
from conformance.contracts.values import Json
from conformance.drawing import weighted
from conformance.drawing.hard import FIELDS
from conformance.drawing.identities import names, near_misses
from conformance.engine import dictionary
from conformance.stateful.author import Author
from conformance.suites.memory.case import (
    MAX_FILL,
    AnyStep,
    Clear,
    Delete,
    Fill,
    Get,
    OwnField,
    Put,
    Rank,
    Reopen,
    Search,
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
_VALUES: tuple[Json, ...] = (
    0,
    1.5,
    -7,
    2**40,
    True,
    False,
    None,
    "",
    [],
    ["a", 1],
    {"a": {"b": 1}},
    "2024-01-02T03:04:05Z",
)
_USUAL_ITEMS = 1100


class MemoryAuthor(Author[Steps, MemoryCaps]):
    actions = dict.fromkeys(("put", "update", "search", "delete", "clear"), (1, 2))
    actions |= {"get": (1, 3), "ask": (1, 4), "reopen": (1, 6), "tamper": (1, 6), "rank": (1, 8)}

    def __init__(self, draw: st.DrawFn, caps: MemoryCaps) -> None:
        super().__init__(draw, caps)
        # A crowd tries many near misses for the price of few cases.
        crowd = self.pick(range(8, 25)) if self.one_in(16) else 0
        self.scopes = list(dict.fromkeys(self.names(crowd or self.pick((2, 2, 3)), FIELDS["memory.scope"])))
        if self.one_in(25):
            start = "n" * self.count(_USUAL_ITEMS)
            self.scopes = [start + scope for scope in self.scopes]
        key = self.text(draw(names()) if self.one_in(4) else "k", FIELDS["memory.key"])
        self.keys = (key, draw(near_misses(key or "k")) if self.one_in(2) else "" if self.one_in(8) else "j")
        self.script: Script = self.pick(get_args(Script)) if self.one_in(6) else "latin"
        self.puts: list[Put] = []
        # The item whose text all new ones repeat, in a case of equals.
        self.like = 0 if self.one_in(4) else None
        self.has_notes = not crowd and self.one_in(6)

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
        steps: list[AnyStep] = list(puts)
        if len(scopes) > 3:  # a search may have a filter of its own
            steps += [Search(scope, 0) for scope in scopes[1:]] + [Search(scopes[0], put.item) for put in puts[1:]]
            steps += [Clear(self.pick(scopes)) for _ in range(4)]
        elif self.one_in(9):
            steps += self.filled()
        elif self.one_in(3):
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
        return Steps(tuple(steps))

    def filled(self) -> list[AnyStep]:
        """Many items, and then a look for one that is older than they are and one that is newer."""
        limits = [number for number in dictionary.numbers() if number in range(_USUAL_ITEMS, MAX_FILL, 100)]
        count = self.pick(limits) + 1 if limits and self.one_in(25) else self.count(_USUAL_ITEMS)
        older, like = self.pick(self.puts), self.one_in(2)
        fill = Fill(self.pick(self.scopes), count, older.item if like else self.like)
        newer = self.another(self.pick(self.scopes), fill.like)
        looks = [kind(put.scope, put.item) for put in (older, newer) for kind in (Search, Get)]
        return [fill, newer, *looks, *[Clear(fill.scope)] * self.one_in(2)]

    def another(self, scope: str, like: int | None = None) -> Put:
        self.puts.append(Put(scope, len(self.puts), f"k{len(self.puts)}", like=like))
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

    def worded(self, write: AnyWrite) -> AnyWrite:
        # Not at the end, since a store may trim a text.
        odd = self.text("", FIELDS["memory.text"])
        notes = self.notes() if self.has_notes and not self.one_in(3) else None
        return replace(write, script=self.script, text=f"{{}} {odd} 1" if odd else write.text, notes=notes)

    def notes(self) -> tuple[Json, ...]:
        if self.one_in(12):
            return ("a",) * self.count(130)
        return tuple(self.text("") or self.pick(_VALUES) for _ in range(self.pick((0, 0, 1, 2))))

    def twisted(self, write: AnyWrite) -> AnyWrite:
        write = replace(self.worded(write), index=not self.one_in(3))
        match self.draw(_TWISTS):
            case "claims":
                others = [scope for scope in self.scopes if scope != write.scope] or self.scopes
                return replace(write, claims=("agent_id" if self.one_in(12) else self.key(), self.pick(others)))
            case "shadows":
                return replace(write, shadows=self.pick(get_args(OwnField)))
            case "long":
                return replace(write, length=64 * self.count(1100))
        return write
