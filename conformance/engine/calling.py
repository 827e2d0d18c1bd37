"""The boundary between the kit and a subject: what goes wrong inside `call` is the subject's doing."""

import functools
import inspect
import time
import traceback
from collections.abc import Awaitable, Callable
from pathlib import Path
from types import MethodType
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from conformance.contracts.values import MalformedReply, SubjectDied, Unavailable
from conformance.engine.display import show
from conformance.engine.errors import EndsRun, disk_is_full
from conformance.engine.mismatches import mismatch_in
from conformance.engine.slips import is_programming_error

if TYPE_CHECKING:
    import asyncio

T = TypeVar("T")
# What most calls return. Asking whether it is awaitable would take longer than many a call.
_PLAIN = frozenset({type(None), str, list, dict, MethodType})


class Hang(BaseException):
    """The case ran out of time. Not an `Exception`, so that a subject's own handlers let it through."""


class Raised(Exception):
    """The subject raised. A suite catches this where the contract allows a refusal; anywhere else it is a crash."""

    def __init__(self, error: BaseException) -> None:
        # An adapter for another language names the class of the original error.
        self.name: str = getattr(error, "remote_name", type(error).__name__)
        # A suite never takes such an error for a refusal.
        self.programming_error = is_programming_error(error, self.name)
        # `extract_tb` takes so long over a RecursionError's frames that the case could pass for a hang.
        *_, (frame, line) = traceback.walk_tb(error.__traceback__)
        file = frame.f_code.co_filename
        place = "" if hasattr(error, "remote_name") or file == __file__ else f" ({Path(file).name}:{line})"
        super().__init__(f"{self.name}: {str(error)[:300]}{place}")


def call(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Call the subject, and wait for it if it is asynchronous."""
    try:
        result = function(*args, **kwargs)
        return result if type(result) in _PLAIN or not inspect.isawaitable(result) else _finished(result)
    except (Hang, Raised, MalformedReply, EndsRun, SubjectDied, Unavailable):
        raise
    except SystemExit as exit:
        raise SubjectDied(f"the subject called sys.exit({exit.code!r})") from None
    except MemoryError:
        raise Hang("it ran out of memory") from None
    except Exception as error:
        raise (Unavailable(full) if (full := disk_is_full(error)) else mismatch_in(error) or Raised(error)) from None
    except BaseException as error:  # a Rust panic arrives as one
        raise SubjectDied(f"the subject raised {Raised(error)}") from None


def ask(subject: object, method: str, /, *args: Any, **kwargs: Any) -> Any:
    """Call a method of something that the subject returned, and so may lack it."""
    function = call(getattr, subject, method, None)
    if not callable(function):
        raise MalformedReply(f"{type(subject).__name__} has no method {method}()")
    return call(function, *args, **kwargs)


def takes(function: object, count: int, **keywords: int) -> bool:
    """Whether it can be called with this many arguments. False for native code that has no signature."""
    try:
        return callable(function) and inspect.signature(function).bind(*range(count), **keywords) is not None
    except (TypeError, ValueError):
        return False


def pause(seconds: float) -> None:
    """Wait, while an asynchronous subject's background tasks go on."""
    if event_loop.cache_info().currsize:
        import asyncio

        call(asyncio.sleep, seconds)
    elif seconds:
        time.sleep(seconds)


def expect(reply: object, kind: type[T], source: str) -> T:
    """A reply as the type that the contract gives it."""
    try:
        return msgspec.convert(reply, kind, from_attributes=True)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise MalformedReply(f"{source} returned {show(reply, 120)}: {error}") from None


def _finished(result: Awaitable[T]) -> T:
    import asyncio

    if (loop := event_loop()).is_running():  # for threads whose calls are to overlap
        return asyncio.run_coroutine_threadsafe(_awaited(result), loop).result()
    return loop.run_until_complete(_awaited(result))


async def _awaited(result: Awaitable[T]) -> T:
    return await result


@functools.cache
def event_loop() -> "asyncio.AbstractEventLoop":
    # One loop for the life of the worker: clients and locks are bound to the loop that made them.
    import asyncio

    return asyncio.new_event_loop()
