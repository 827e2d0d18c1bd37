"""Step lists over two or three scopes that are near misses of one another."""

from typing import get_args

from hypothesis import strategies as st

from conformance.suites.drawing import one_in, pick, weighted
from conformance.suites.identities import names, near_misses
from conformance.suites.memory.case import AnyStep, Clear, Delete, Fill, Get, OwnerKey, Put, Search, Steps, Update

_KEYS = ("k", "k", "k", "j", "K", "b:k", "b/k")
_JOINTS = (":", ":", "/", "/", "", "_", "-", ".", "|", "::", "#", " ")
_ACTIONS = weighted({"put": 3, "update": 4, "get": 2, "search": 2, "delete": 3, "clear": 2})
# One past the page sizes that stores use.
_COUNTS = (11, 21, 51, 101, 101, 101, 257)


@st.composite
def step_lists(draw: st.DrawFn) -> Steps:
    first = draw(names())
    scopes = [first, *(draw(near_misses(first)) for _ in range(pick(draw, (1, 1, 2))))]
    if draw(one_in(25)):
        scopes[-1] = "*"
    puts = [Put(scope, number, pick(draw, _KEYS)) for number, scope in enumerate(scopes)]
    if draw(one_in(5)):  # the line between scope and key may move too
        joint = pick(draw, _JOINTS)
        scopes[1] = f"{first}{joint}b"
        puts[:2] = Put(first, 0, f"b{joint}k"), Put(scopes[1], 1, "k")
    steps: list[AnyStep] = list(puts)
    if draw(one_in(12)):
        steps += [Fill(scope := pick(draw, scopes), pick(draw, _COUNTS)), Clear(scope)]
    for _ in range(pick(draw, range(1, 6))):
        put = pick(draw, puts)
        scope = pick(draw, (put.scope, put.scope, pick(draw, scopes)))
        claims = (pick(draw, get_args(OwnerKey)), pick(draw, scopes)) if draw(one_in(3)) else None
        match action := draw(_ACTIONS):
            case "put":
                puts.append(Put(scope, len(puts), pick(draw, _KEYS), claims=claims, index=not draw(one_in(3))))
                steps.append(puts[-1])
            case "update":
                steps.append(Update(scope, put.item, claims=claims, index=not draw(one_in(3))))
            case "get":
                steps.append(Get(scope, put.item))
            case "delete":
                steps.append(Delete(scope, put.item))
            case "clear":
                steps.append(Clear(scope))
        if action == "search" or draw(one_in(2)):
            steps.append(Search(scope, put.item))
    return Steps(tuple(steps))
