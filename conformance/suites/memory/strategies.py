"""Step lists over two or three scopes that are near misses of one another.

Each case has its own subset of the steps and of the hard values, so that runs of one step come up by themselves.
"""

from typing import TypeVar, get_args

from hypothesis import strategies as st
from msgspec.structs import replace

from conformance.drawing import one_in, pick, weighted
from conformance.drawing.hard import Palette, count
from conformance.drawing.identities import names, near_misses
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
# Each step, with the one in how many cases that use it.
_STEPS = {"put": 2, "update": 2, "get": 3, "search": 2, "delete": 2, "clear": 2, "reopen": 6, "tamper": 6}
_TWISTS = weighted({"none": 16, "claims": 8, "shadows": 2, "long": 1})


@st.composite
def step_lists(draw: st.DrawFn) -> Steps:
    return _Author(draw).steps()


class _Author:
    def __init__(self, draw: st.DrawFn) -> None:
        self.draw, self.palette = draw, Palette(draw, 2)
        first, key = self.palette.value("memory.scope", draw(names())), self.palette.value("memory.key", "k")
        self.scopes = [first, *(draw(near_misses(first)) for _ in range(pick(draw, (1, 1, 2))))]
        self.keys = (key, draw(near_misses(key)) if draw(one_in(2)) else "j")
        self.script: Script = pick(draw, get_args(Script)) if draw(one_in(6)) else "latin"
        self.actions = [name for name, odds in _STEPS.items() if draw(one_in(odds))] or list(_STEPS)
        self.puts: list[Put] = []
        # The item whose text all new ones repeat, in a case of equals.
        self.like = 0 if draw(one_in(4)) else None

    def steps(self) -> Steps:
        draw, scopes, puts = self.draw, self.scopes, self.puts
        keys = [self.keys[draw(one_in(4))] for _ in scopes]
        if draw(one_in(5)):  # the line between scope and key may move too
            joint = pick(draw, _JOINTS)
            scopes[1], keys[:2] = f"{scopes[0]}{joint}b", (f"b{joint}k", "k")
        write = self.twisted if draw(one_in(5)) else self.worded
        for number, scope in enumerate(scopes):
            puts.append(write(Put(scope, number, keys[number], like=self.like if number else None)))
        steps: list[AnyStep] = list(puts)
        if draw(one_in(9)):
            steps.insert(pick(draw, range(1, len(steps) + 1)), Fill(pick(draw, scopes), count(draw, 1100), self.like))
        for _ in range(pick(draw, range(1, 6))):
            put = pick(draw, puts)
            scope = pick(draw, (put.scope, put.scope, pick(draw, scopes)))
            steps.append(step := self.step(scope, put))
            if not isinstance(step, Search) and draw(one_in(2)):
                steps.append(Search(scope, step.item if isinstance(step, Put) and draw(one_in(2)) else put.item))
        return Steps(tuple(steps))

    def step(self, scope: str, put: Put) -> AnyStep:
        draw = self.draw
        match action := pick(draw, self.actions):
            case "put":
                like = put.item if draw(one_in(6)) else self.like
                self.puts.append(self.twisted(Put(scope, len(self.puts), pick(draw, self.keys[::-1]), like=like)))
                return self.puts[-1]
            case "update":
                return self.twisted(Update(scope, put.item))
            case "clear" | "reopen":
                return (Clear if action == "clear" else Reopen)(scope)
            case "tamper":
                return Tamper(put.scope, put.item)
            case "delete":
                return Delete(scope, put.item)
        return (Get if action == "get" else Search)(scope, put.item)

    def worded(self, write: AnyWrite) -> AnyWrite:
        # Not at the end, since a store may trim a text.
        odd = self.palette.value("memory.text", "")
        return replace(write, script=self.script, text=f"{{}} {odd} 1" if odd else write.text)

    def twisted(self, write: AnyWrite) -> AnyWrite:
        draw = self.draw
        write = replace(self.worded(write), index=not draw(one_in(3)))
        match draw(_TWISTS):
            case "claims":
                return replace(write, claims=(pick(draw, get_args(OwnerKey)), pick(draw, self.scopes)))
            case "shadows":
                return replace(write, shadows=pick(draw, get_args(OwnField)))
            case "long":
                return replace(write, length=64 * count(draw, 1100))
        return write
