"""What the memory presets share. Bug reports copy this code, so it does not use the kit."""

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
