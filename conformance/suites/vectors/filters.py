"""The model of filters. It has three answers: True for must match, False for must not, and None for either."""

import math
import operator
import re
from collections.abc import Iterable

from conformance.contracts.vectors import COLUMNS, Scalar, VectorCaps
from conformance.suites.vectors.case import NESTED, RANGES, Metadata, Where

Answer = bool | None
PLAIN = re.compile(r"[a-z0-9][a-z0-9 -]{0,39}(?<! )")
# Every collation orders these alike.
_LETTERS = re.compile(r"[a-z]+")
_TYPE_NAMES = {str: "string", int: "integer", float: "float", bool: "boolean"}
# From here on, float32 cannot tell neighbouring integers apart.
_LARGE = 2**24


def answer(where: Where, metadata: Metadata, caps: VectorCaps, *, negated: bool = False) -> Answer:
    """Under a `not`, what SQL calls unknown may stay unknown or become true."""
    if where.args:
        parts = [answer(part, metadata, caps, negated=negated or where.op == "not") for part in where.args]
        return _not(parts[0]) if where.op == "not" else every(parts) if where.op == "and" else some(parts)
    denies = where.op in ("ne", "nin")
    if where.key not in metadata:
        if negated or (denies and (caps.missing == "either" or not where.operands)):
            return None
        return denies and caps.missing == "matches"
    held = metadata[where.key]
    if where.op in RANGES:
        return _ordered(where.op, held, where.operands[0], negated)
    equal = some(_equal(held, operand, negated or denies) for operand in where.operands)
    return _not(equal) if denies else equal


def every(answers: Iterable[Answer]) -> Answer:
    return _not(some(map(_not, answers)))


def some(answers: Iterable[Answer]) -> Answer:
    seen = set(answers)
    return True if True in seen else None if None in seen else False


def is_claimed(where: Where, caps: VectorCaps) -> bool:
    """Whether the store says that it takes such a filter."""
    return all(node.op in caps.operators and (node.args or _fits_column(node, caps)) for node in where.nodes())


def cause(where: Where, metadata: Metadata) -> str:
    """The kind of a wrong answer: what is unusual about the values, or else the operator."""
    if where.args:
        return "nested" if any(part.args for part in where.args) else where.op
    if not where.operands:
        return "empty-list"
    if where.key not in metadata:
        return "missing-key" if is_usual_key(where.key) else "unusual-key"
    held = metadata[where.key]
    # An equal operand settles a list, whatever else is in it.
    operands = [each for each in where.operands if type(each) is type(held) and each == held] or where.operands
    if len({type(each) for each in where.operands}) > 1:
        return "mixed-list"
    if type(operands[0]) is not type(held):
        return "-vs-".join(sorted(_TYPE_NAMES[type(each)] for each in (held, operands[0])))
    if not is_usual_key(where.key):
        return "unusual-key"
    return next(filter(None, map(oddity, (held, *operands))), where.op)


def typed_part(metadata: Metadata) -> Metadata:
    return {key: value for key, value in metadata.items() if COLUMNS.get(key) is type(value)}


def is_usual_key(key: str) -> bool:
    """Whether no store has a reason to keep it for itself."""
    return key in COLUMNS or bool(re.fullmatch(r"field\d+", key))


def differ_in_last_digit(one: object, other: object) -> bool:
    """As when a float is parsed carelessly, or written with 15 digits."""
    if not (isinstance(one, int | float) and isinstance(other, int | float) and float in (type(one), type(other))):
        return False
    return one != other and max(abs(one), abs(other)) < 1e308 and math.isclose(one, other, rel_tol=1e-14)


def oddity(value: object) -> str | None:
    """The class of a value that stores often mishandle."""
    if not value:
        return "falsy"
    if isinstance(value, str):
        return None if PLAIN.fullmatch(value) else "unusual-string"
    if isinstance(value, bool):
        return "boolean"
    if isinstance(value, int | float) and abs(value) >= _LARGE:
        return "large-number"
    return "fine-float" if isinstance(value, float) and not (value * 64).is_integer() else None


def _not(value: Answer) -> Answer:
    return None if value is None else not value


def _numbers(*values: Scalar) -> bool:
    return all(type(value) in (int, float) for value in values)


def _equal(held: Scalar, operand: Scalar, negated: bool) -> Answer:
    if type(held) is type(operand):
        return held == operand
    if not isinstance(held, str) and not isinstance(operand, str) and alike(held, operand):
        return None
    return None if negated and not _numbers(held, operand) else False


def _ordered(op: str, held: Scalar, operand: Scalar, negated: bool) -> Answer:
    if isinstance(held, str) and isinstance(operand, str):
        sure = _LETTERS.fullmatch(held) and _LETTERS.fullmatch(operand)
        return bool(getattr(operator, op)(held, operand)) if sure else None
    if not _numbers(held, operand):
        return None
    holds = bool(getattr(operator, op)(held, operand))
    if type(held) is type(operand):
        return holds
    # A store may keep integers and floats apart, but 2 is never at least 2.5.
    return None if holds or negated or alike(held, operand) else False


def alike(one: Scalar, other: Scalar) -> bool:
    """Equal once both are floats."""
    try:
        return float(one) == float(other)
    except OverflowError:
        return False


def _fits_column(where: Where, caps: VectorCaps) -> bool:
    if caps.columns == "free":
        return where.key != NESTED
    kind = COLUMNS.get(where.key)
    allowed = (int, float) if kind in (int, float) else (kind,)
    return kind is not None and all(type(operand) in allowed for operand in where.operands)
