"""Telling a refusal from a programming error. Both arrive as exceptions."""

import dis
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from conformance.engine.calling import Raised

# No input explains these: the code names something that does not exist.
BROKEN_CODE = frozenset({"NameError", "ReferenceError", "ImportError", "ModuleNotFoundError", "SyntaxError"})
_NEVER_REFUSALS = BROKEN_CODE | {
    *("ZeroDivisionError", "IndexError", "AttributeError", "UnboundLocalError", "RecursionError", "StopIteration"),
    *("NullPointerException", "ClassCastException", "ArrayIndexOutOfBoundsException", "NoMethodError"),
}
# Code raises these on purpose too.
_SOMETIMES_REFUSALS = frozenset({"TypeError", "KeyError"})
# The words of JavaScript's, Python's and Go's runtimes, whose classes also serve for refusals.
_RUNTIME_WORDS = re.compile(
    r"Cannot (read|set) propert|Cannot destructure|is not (a function|a constructor|iterable)|Maximum call stack"
    r"|'\w+' object (is not|cannot be|has no|does not)|unsupported operand|not supported between instances"
    r"|indices must be|can only concatenate|unhashable type|unexpected keyword argument|positional arguments?\b"
    r"|values to unpack|runtime error: "
)


def is_programming_error(error: BaseException, name: str) -> bool:
    """`name` is the error's class, in whatever language it was raised."""
    if name in _NEVER_REFUSALS or _RUNTIME_WORDS.search(str(error)):
        return True
    return name in _SOMETIMES_REFUSALS and not _from_raise_statement(error)


def is_refusal(error: "Raised", *, malformed: bool = False, unknown_id: bool = False) -> bool:
    """Whether the error counts as a refusal, in a place where the contract allows one.

    `malformed`: the input is outside the contract, so tripping over it is as good as turning it down.
    `unknown_id`: it names something that the subject does not hold, so a failed lookup is an answer.
    """
    if malformed:
        return error.name not in BROKEN_CODE
    return not error.programming_error or (unknown_id and error.name in ("KeyError", "IndexError"))


def _from_raise_statement(error: BaseException) -> bool:
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    return last is not None and dis.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
