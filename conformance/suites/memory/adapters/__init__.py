"""The libraries' memories as the contract's stores, and what they share. `make` gives the library's object."""

import asyncio
import functools
import hashlib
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
