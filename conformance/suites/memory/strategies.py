"""Step lists over two or three scopes that are near misses of one another."""

from typing import TypeVar, get_args

from hypothesis import strategies as st
from msgspec.structs import replace

from conformance.suites.drawing import one_in, pick, weighted
from conformance.suites.identities import names, near_misses
from conformance.suites.memory.case import (
    AnyStep,
    Clear,
    Delete,
    Fill,
    Get,
    OwnerKey,
    OwnField,
    Put,
    Search,
    Steps,
    Update,
)

AnyWrite = TypeVar("AnyWrite", Put, Update)

# Longer than the columns and file names that stores cut an identity to.
_LONG = "tenant-" + "0123456789" * 26
# Two keys that a careless store takes for one.
_KEYS = (
    *(("k", "j"), ("k", "j"), ("k", "K"), ("k", "kb"), ("b:k", "b/k"), ("k.a", "k.b"), ("1", "01"), ("kb", "k_")),
    *(("kb", "k%"), ("k", "k "), ("é", "e\u0301"), ("k b", "k%20b"), ("日", "本"), (f"{_LONG}a", f"{_LONG}b")),
)
_JOINTS = (":", ":", "/", "/", "", "_", "-", ".", "|", "::", "#", " ")
# What an encoding, a line-based file, a query language or a cleaning step might touch.
_TEXTS = (
    *("É{}ß", "A{}Z", "{} 日本語", "{} 😀", "{} e\u0301", "{}\r\nb", "{}\n\nb", "{}\u2028b", "{}\t  b"),
    *('{} isn\'t "b"', "{}, b; c", "{} 100% _b", "{} \\n \\", "{} <b>&amp;", "{} (b* [c"),
)
_ACTIONS = weighted({"put": 4, "update": 4, "get": 2, "search": 2, "delete": 3, "clear": 2})
_TWISTS = weighted({"none": 12, "claims": 8, "text": 5, "shadows": 1, "long": 1})
# One past the page sizes that stores use.
_COUNTS = weighted({11: 5, 21: 5, 51: 5, 101: 15, 257: 4, 1001: 2})


@st.composite
def step_lists(draw: st.DrawFn) -> Steps:
    first, keys = _LONG if draw(one_in(15)) else draw(names()), pick(draw, _KEYS)
    scopes = [first, *(draw(near_misses(first)) for _ in range(pick(draw, (1, 1, 2))))]
    if draw(one_in(25)):
        scopes[-1] = "*"
    puts = [Put(scope, number, keys[draw(one_in(4))]) for number, scope in enumerate(scopes)]
    if draw(one_in(5)):  # the line between scope and key may move too
        joint = pick(draw, _JOINTS)
        scopes[1] = f"{first}{joint}b"
        puts[:2] = Put(first, 0, f"b{joint}k"), Put(scopes[1], 1, "k")
    steps: list[AnyStep] = list(puts)
    if draw(one_in(12)):
        steps += [Fill(scope := pick(draw, scopes), draw(_COUNTS)), Clear(scope)]
    elif draw(one_in(25)):  # another scope's equal texts may crowd a search, from before or after
        puts.append(Put(scopes[0], len(puts), "late", like=1))
        crowd = Fill(scopes[1], pick(draw, (11, 21, 51)), like=1)
        steps += [crowd, puts[-1]] if draw(one_in(2)) else [puts[-1], crowd]
        steps.append(Search(scopes[0], puts[-1].item))
    for _ in range(pick(draw, range(1, 6))):
        put = pick(draw, puts)
        scope = pick(draw, (put.scope, put.scope, pick(draw, scopes)))
        match action := draw(_ACTIONS):
            case "put":
                like = put.item if draw(one_in(4)) else None
                puts.append(_twisted(draw, Put(scope, len(puts), pick(draw, keys[::-1]), like=like), scopes))
                steps.append(puts[-1])
            case "update":
                steps.append(_twisted(draw, Update(scope, put.item), scopes))
            case "get":
                steps.append(Get(scope, put.item))
            case "delete":
                steps.append(Delete(scope, put.item))
            case "clear":
                steps.append(Clear(scope))
        if action == "search" or draw(one_in(2)):
            steps.append(Search(scope, puts[-1].item if action == "put" and draw(one_in(2)) else put.item))
    return Steps(tuple(steps))


def _twisted(draw: st.DrawFn, write: AnyWrite, scopes: list[str]) -> AnyWrite:
    write = replace(write, index=not draw(one_in(3)))
    match draw(_TWISTS):
        case "claims":
            return replace(write, claims=(pick(draw, get_args(OwnerKey)), pick(draw, scopes)))
        case "text":
            return replace(write, text=pick(draw, _TEXTS))
        case "shadows":
            return replace(write, shadows=pick(draw, get_args(OwnField)))
        case "long":
            return replace(write, length=pick(draw, (300, 1100, 5000, 9000, 70_000)))
    return write
