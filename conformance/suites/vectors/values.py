"""Metadata to generate: for each key, a few values that a careless comparison takes for one another."""

import math
from typing import NamedTuple

from hypothesis import strategies as st

from conformance.contracts.vectors import COLUMNS, Scalar, VectorCaps
from conformance.drawing import one_in, pick, weighted
from conformance.drawing.hard import hard
from conformance.drawing.identities import names, near_misses

_FAMILIES = weighted({"number": 6, "word": 1, "string": 6, "float": 2, "falsy": 2, "large": 2, "boolean": 1})
_KEY_OF = {int: "n", float: "x", bool: "flag", str: "tag"}


class Field(NamedTuple):
    key: str
    stored: list[Scalar]
    # Filters also ask for these.
    asked: list[Scalar]


TENANT = Field("tenant", ["a", "b", "c"], ["a", "b", "c", "ab"])


def field(draw: st.DrawFn, caps: VectorCaps) -> Field:
    """The first of a family gives the key its type. Others of that type are stored too, and all may be asked for."""
    family = _family(draw)
    kind, free = type(family[0]), caps.columns == "free"
    key = hard(draw, "vectors.key") if free and draw(one_in(3)) else _KEY_OF[kind]
    if not free:
        family = [each for each in family if type(each) is COLUMNS[key] or {kind, type(each)} == {int, float}]
    mixed = free and draw(one_in(4))
    return Field(key, [each for each in family if mixed or type(each) is kind], family)


def fillers(like: Scalar, count: int) -> list[Scalar]:
    """Values of the same type that no record has, to make a list long."""
    return [] if isinstance(like, bool) else [type(like)(5000 + index) for index in range(count)]


def _family(draw: st.DrawFn) -> list[Scalar]:
    match draw(_FAMILIES):
        case "number":
            number = pick(draw, (1, 2, 0, 9, -1, -3, 99, 2024))
            fraction = pick(draw, (0.5, 0.25, 0.75))
            return [number, number + 1, number - 1, number + fraction, number - fraction, float(number), str(number)]
        case "word":
            return ["a", "b", "ab", "ba"]
        case "string":
            text = draw(names()) if draw(one_in(4)) else hard(draw, "vectors.value")
            text *= pick(draw, (1,) * 15 + (5000 // (len(text) + 1),))
            others = [hard(draw, "vectors.value") for _ in range(2)]
            return [text, text, text, *others, *(draw(near_misses(text or "a")) for _ in range(4))]
        case "float":
            real = pick(draw, (0.5, 2.5, -1.5, 0.1, 1 / 3, 1e-7, 1234.5678))
            close = pick(draw, (math.nextafter(real, math.inf), real * (1 + 1e-9), real + 1e-4))
            return [real, close, real + 1, -real, float(round(real)), round(real), str(real)]
        case "falsy":
            falsy: list[Scalar] = [0, "", False, 0.0]
            return [pick(draw, falsy), *falsy, 1, "a", True, 1.0]
        case "large":
            large = pick(draw, (2**24, 2**31, 2**32, 1_700_000_000_000, 2**53, 2**63 - 2)) * pick(draw, (1, -1))
            if draw(one_in(4)):
                return [real := pick(draw, (float(large), 1e21, 1e39, 1e300)), -real, real * 2, 1.5]
            return [large, large + 1, large - 1, 1, float(large)]
    return [True, False, 1, 0, "true", "True"]
