"""The error for bad usage or input, which ends a command with status 2."""

import errno
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches

from conformance.engine.redaction import masked


class UsageError(Exception):
    """Its message names the place, the cause and the way out."""

    def __str__(self) -> str:
        return masked(super().__str__())


class EndsRun(UsageError):
    """It ends the run even from within a case."""


class StoreInUse(EndsRun):
    """A store may hold the user's data."""


def disk_is_full(error: BaseException) -> str | None:
    """The message for an error that is the machine's, and neither the kit's nor the subject's."""
    if not isinstance(error, OSError) or error.errno not in (errno.ENOSPC, errno.EDQUOT):
        return None
    return f"the disk is full ({error.strerror}); free some space, or set TMPDIR and --out to another disk"


def folded(name: str) -> str:
    """Without what a keyboard may add: capitals, full-width letters, spaces at the ends."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def suggest(wrong: object, choices: Iterable[object]) -> str:
    """The way out of a wrong name: the nearest right one, and all of them if they are few."""
    names = [str(choice) for choice in choices]
    by_letters = {folded(name): name for name in names}
    nearest = [by_letters[match] for match in get_close_matches(folded(str(wrong)), by_letters, n=1)]
    listed = f"use {', '.join(names[:-1])}{' or ' if len(names) > 1 else ''}{names[-1]}" if names else "none is allowed"
    if not nearest:
        return listed if len(names) <= 30 else "`conformance list` shows the names"
    return f'did you mean "{nearest[0]}"?' + (f" ({listed})" if 1 < len(names) <= 8 else "")
