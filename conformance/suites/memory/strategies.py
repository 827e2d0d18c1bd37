"""Step lists over two or three scopes that are near misses of one another."""

from typing import TypeVar, get_args

from hypothesis import strategies as st
from msgspec.structs import replace

from conformance.contracts.memory import MemoryCaps
from conformance.drawing import weighted
from conformance.drawing.hard import FIELDS
from conformance.drawing.identities import near_misses
from conformance.stateful.author import Author
from conformance.suites.memory.case import (
    AnyStep,
    Clear,
    Delete,
    Fill,
    Get,
    OwnerKey,
    OwnField,
    Put,
    Reopen,
    Search,
    Steps,
    Tamper,
    Update,
)
from conformance.suites.memory.texts import Script

AnyWrite = TypeVar("AnyWrite", Put, Update)

_JOINTS = (":", ":", "/", "/", "", "_", "-", ".", "|", "::", "#", " ")
_TWISTS = weighted({"none": 16, "claims": 8, "shadows": 2, "long": 1})


class MemoryAuthor(Author[Steps, MemoryCaps]):
    actions = dict.fromkeys(("put", "update", "search", "delete", "clear"), (1, 2))
    actions |= {"get": (1, 3), "reopen": (1, 6), "tamper": (1, 6)}

    def __init__(self, draw: st.DrawFn, caps: MemoryCaps) -> None:
        super().__init__(draw, caps)
        self.scopes = self.names(self.pick((2, 2, 3)), FIELDS["memory.scope"])
        key = self.text("k", FIELDS["memory.key"])
        self.keys = (key, draw(near_misses(key)) if self.one_in(2) else "j")
        self.script: Script = self.pick(get_args(Script)) if self.one_in(6) else "latin"
        self.puts: list[Put] = []
        # The item whose text all new ones repeat, in a case of equals.
        self.like = 0 if self.one_in(4) else None

    def case(self) -> Steps:
        scopes, puts = self.scopes, self.puts
        keys = [self.keys[self.one_in(4)] for _ in scopes]
        if self.one_in(5):  # the line between scope and key may move too
            joint = self.pick(_JOINTS)
            scopes[1], keys[:2] = f"{scopes[0]}{joint}b", (f"b{joint}k", "k")
        write = self.twisted if self.one_in(5) else self.worded
        for number, scope in enumerate(scopes):
            puts.append(write(Put(scope, number, keys[number], like=self.like if number else None)))
        steps: list[AnyStep] = list(puts)
        if self.one_in(9):
            steps.insert(self.pick(range(1, len(steps) + 1)), Fill(self.pick(scopes), self.count(1100), self.like))
        for _ in range(self.pick(range(1, 6))):
            put = self.pick(puts)
            scope = self.pick((put.scope, put.scope, self.pick(scopes)))
            steps.append(step := self.step(scope, put))
            if not isinstance(step, Search) and self.one_in(2):
                steps.append(Search(scope, step.item if isinstance(step, Put) and self.one_in(2) else put.item))
        return Steps(tuple(steps))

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
        return replace(write, script=self.script, text=f"{{}} {odd} 1" if odd else write.text)

    def twisted(self, write: AnyWrite) -> AnyWrite:
        write = replace(self.worded(write), index=not self.one_in(3))
        match self.draw(_TWISTS):
            case "claims":
                return replace(write, claims=(self.pick(get_args(OwnerKey)), self.pick(self.scopes)))
            case "shadows":
                return replace(write, shadows=self.pick(get_args(OwnField)))
            case "long":
                return replace(write, length=64 * self.count(1100))
        return write
