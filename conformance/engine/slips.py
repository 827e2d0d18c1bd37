"""Telling a programming error from one that was raised on purpose."""

import dis
import re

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


def _from_raise_statement(error: BaseException) -> bool:
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    return last is not None and dis.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
