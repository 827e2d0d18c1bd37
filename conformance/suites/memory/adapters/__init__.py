"""The libraries' memories as the contract's stores, and what they share. `make` gives the library's object."""

import asyncio
import functools
import hashlib
import inspect
from collections.abc import Awaitable
from typing import Any


def embedding_of(text: str) -> list[float]:
    """Equal texts are near, and no others."""
    return [byte - 127.5 for byte in hashlib.sha256(text.encode()).digest()]


@functools.cache
def own_loop() -> asyncio.AbstractEventLoop:
    return asyncio.new_event_loop()


def finished(call: Awaitable[Any]) -> Any:
    return own_loop().run_until_complete(call)


class Adapter:
    """`call` reaches the library. Under a name such as `aput`, a method makes its calls through their async twins."""

    target: Any
    # How the library names a call's twin, and the contract's methods whose calls have one.
    twin_name = "a{}"
    twinned: tuple[str, ...] = ()
    # The methods whose call takes an id and no scope.
    unscoped_calls: tuple[str, ...] = ()
    changed_arguments = ""
    awaiting = False

    def __getattr__(self, name: str) -> Any:
        if name[:1] != "a" or name[1:] not in self.twinned or not (method := getattr(self, name[1:])):
            raise AttributeError(name)

        def twin(*args: Any) -> Any:
            self.awaiting = True
            try:
                return method(*args)
            finally:
                self.awaiting = False

        return twin

    def call(self, name: str, /, *args: Any, **keywords: Any) -> Any:
        if self.awaiting and not hasattr(self.target, name := self.twin_name.format(name)):
            raise NotImplementedError(name)
        given = [each for each in (*args, *keywords.values()) if isinstance(each, dict | list)]
        before = ascii(given)
        reply = getattr(self.target, name)(*args, **keywords)
        reply = finished(reply) if inspect.isawaitable(reply) else reply
        if ascii(given) != before:
            self.changed_arguments = f"in {name}, {before:.200} became {given!a:.200}"
        return reply


def embedder_is_down(*_: object, **__: object) -> Any:
    raise RuntimeError("the embedder is down")
