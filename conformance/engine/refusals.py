"""Telling a refusal from a programming error. Both arrive as exceptions."""

from conformance.engine.calling import Raised
from conformance.engine.slips import BROKEN_CODE


def is_refusal(error: Raised, *, malformed: bool = False, unknown_id: bool = False) -> bool:
    """Whether the error counts as a refusal, in a place where the contract allows one.

    `malformed`: the input is outside the contract, so tripping over it is as good as turning it down.
    `unknown_id`: it names something that the subject does not hold, so a failed lookup is an answer.
    """
    if malformed:
        return error.name not in BROKEN_CODE
    return not error.programming_error or (unknown_id and error.name in ("KeyError", "IndexError"))
