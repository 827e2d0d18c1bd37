"""Telling an adapter's or a preset's own error from the library's. Mostly, it was written for another release."""

import dis
import re
import sys
import traceback
from pathlib import Path
from types import FrameType

from conformance.contracts.values import Value
from conformance.engine.errors import EndsRun

_ADAPTER = re.compile(r"conformance\.suites\.\w+\.(adapters|presets)\b|preset$")
_SIGNATURE = re.compile(r"keyword(-only)? argument|positional argument|multiple values for|takes no arguments")


class Mismatch(EndsRun):
    """The kit cannot drive the library, so there is nothing to judge."""


class Preset(Value):
    module: str
    # Which preset cannot drive which releases, and what to do about that.
    problem: str
    way_out: str

    def mismatch(self, cause: str) -> Mismatch:
        return Mismatch(f"{self.problem}: {cause}. {self.way_out}")


# The one that this process has loaded, if any.
LOADED: list[Preset] = []


def mismatch_in(error: BaseException) -> Mismatch | None:
    """None if the error arose in the library's code, or in code that the library called."""
    # Some classes raise from `__getattr__` for what they lack.
    places = [each for each in traceback.walk_tb(error.__traceback__) if each[0].f_code.co_name != "__getattr__"]
    if not (places and _is_adapter(places[-1][0]) and all(_is_ours(frame) for frame, _ in places)):
        return None
    frame, line = places[-1]
    if not _is_own(error, _operation(error, frame)):
        return None
    cause = f"{type(error).__name__}: {str(error)[:300]} ({Path(frame.f_code.co_filename).name}:{line})"
    if isinstance(error, ModuleNotFoundError) and "." not in str(error.name):
        return Mismatch(f"{cause}; install the package that has it")
    if LOADED:
        return LOADED[0].mismatch(cause)
    way_out = "Upgrade the library, keep its signatures in a subclass, or write the contract's methods yourself."
    return Mismatch(f"the kit's adapter cannot drive this object: {cause}. {way_out}")


def _is_own(error: BaseException, operation: str) -> bool:
    """Native code has no frame, so any other error of a call is the library's. So is a reply of None."""
    if operation in ("RAISE_VARARGS", "RERAISE") or "NoneType" in str(error):
        return False
    if isinstance(error, ImportError | NameError) or (isinstance(error, TypeError) and _SIGNATURE.search(str(error))):
        return True
    if operation.startswith(("CALL", "PRECALL", "FOR_ITER")):
        return False
    if isinstance(error, AttributeError) and type(error.obj) not in (str, bytes, int, float, list, tuple, dict):
        return True
    # A reply of another form. From a user's subclass that is a fault, since the adapter reads its base class's replies.
    return bool(LOADED) and isinstance(error, AttributeError | TypeError | KeyError)


def _operation(error: BaseException, frame: FrameType) -> str:
    entry = error.__traceback__
    while entry and entry.tb_frame is not frame:
        entry = entry.tb_next
    return dis.opname[frame.f_code.co_code[entry.tb_lasti]] if entry else ""


def _is_adapter(frame: FrameType) -> bool:
    module = frame.f_globals.get("__name__", "")
    return bool(_ADAPTER.match(module)) or any(module == preset.module for preset in LOADED)


def _is_ours(frame: FrameType) -> bool:
    package = frame.f_globals.get("__name__", "").partition(".")[0]
    return package == "conformance" or package in sys.stdlib_module_names or _is_adapter(frame)
