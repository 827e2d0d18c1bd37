"""The libraries' histories as the contract's stores, and what they share. `make` gives the library's object.

A method here is asynchronous just where the library's call is, so that threads and tasks overlap as a user's would.
"""

import hashlib
import inspect
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from conformance.engine.scratch import scratch_folder

# The parameters that `make` may have: for the session's name, and for a place of the kit's to keep data in.
NAMES = ("session_id", "session")
PLACES = ("db_path", "file_path", "folder")


def then(reply: Any, function: Callable[[Any], Any]) -> Any:
    """`function(reply)`, at once or when the reply has arrived."""

    async def later() -> Any:
        result = function(await reply)
        return await result if inspect.isawaitable(result) else result

    return later() if inspect.isawaitable(reply) else function(reply)


def in_turn(function: Callable[[Any], Any], values: Iterable[Any]) -> Any:
    rest = iter(values)

    async def later(first: Any) -> None:
        await first
        for value in rest:
            await function(value)

    return next((later(reply) for reply in map(function, rest) if inspect.isawaitable(reply)), None)


def overrides(made: object, method: str, base: str) -> bool:
    """Whether it has a method of its own. A base class's asynchronous twin only runs the plain call in a thread."""
    return next((kind.__name__ for kind in type(made).__mro__ if method in vars(kind)), base) != base


class Adapter:
    # For each of the contract's methods, the library's calls that serve it. The first is the usual one.
    calls: Mapping[str, list[str]] = {}
    # Whether an object of the library is one session, and not a store of them all.
    per_session = True

    def __init__(self, make: Any) -> None:
        self.make, self.folder = make, scratch_folder()
        self.parameters = inspect.signature(make).parameters
        self.objects: dict[str, Any] = {}
        self.earlier: list[Any] = []
        self.chosen: dict[str, str] = {}
        # Without a place, nothing says that a new object should find the old one's messages.
        self.has_place = any(name in self.parameters for name in PLACES)
        if self.has_place:
            self.reopen, self.second_client = self.release, self.set_aside

    def at(self, session: str = "") -> Any:
        key = session if self.per_session else ""
        if key not in self.objects:
            # A user chooses the file's name, so it is no test of the library.
            file = Path(self.folder.name, hashlib.sha256(key.encode()).hexdigest() + ".json")
            places = {"db_path": f"{self.folder.name}/history.db", "file_path": str(file), "folder": self.folder.name}
            given = dict.fromkeys(NAMES, key) | places
            self.objects.setdefault(key, self.make(**{name: given[name] for name in given if name in self.parameters}))
        return self.objects[key]

    def library_calls(self, method: str) -> list[str]:
        return self.calls.get(method, [])

    def use_library_call(self, method: str, call: str) -> None:
        self.chosen[method] = call

    def call(self, method: str) -> str:
        return self.chosen.get(method) or self.library_calls(method)[0]

    def set_aside(self) -> None:
        self.earlier += self.objects.values()
        self.objects = {}

    async def release(self) -> None:
        self.set_aside()
        while self.earlier:
            for end in self.endings(self.earlier.pop()):
                if inspect.isawaitable(ended := end()):
                    await ended

    def endings(self, made: Any) -> list[Callable[[], Any]]:
        """Its `close`, or else that of the SQLAlchemy engine that it keeps."""
        if callable(close := getattr(made, "close", None)):
            return [close]
        engines = (getattr(made, name, None) for name in ("engine", "async_engine", "_async_engine"))
        return [engine.dispose for engine in engines if engine and hasattr(engine, "dispose")]

    async def close(self) -> None:
        # Otherwise the objects may share a connection that the next case needs.
        if self.has_place or getattr(self.make, "owns_connections", False):
            await self.release()
        self.folder.cleanup()
