"""Read a reply of several values, which may be lazy, asynchronous or endless."""

from collections.abc import AsyncIterable, Iterable, Mapping, Sized
from itertools import islice

from conformance.contracts.values import MalformedReply
from conformance.engine.calling import Hang, call
from conformance.engine.display import show


def chunks_in(reply: object, text: str, method: str) -> list[object]:
    return listed(reply, method, 4 * len(text) + 1000, "chunks")


def listed(reply: object, method: str, most: int, what: str = "items") -> list[object]:
    if type(reply) is list:
        return reply[:most]
    if not isinstance(reply, AsyncIterable | Iterable) or isinstance(reply, str | bytes | Mapping):
        raise MalformedReply(f"{method} returned {show(reply, 80)}; it must return a list of {what}")
    items: list[object] = (
        call(_gather, reply, most) if isinstance(reply, AsyncIterable) else call(list, islice(reply, most))
    )
    if len(items) == most and not isinstance(reply, Sized):
        raise Hang(f"it was still giving {what} after {most:,} of them")
    return items


async def _gather(reply: AsyncIterable[object], most: int) -> list[object]:
    items = []
    async for item in reply:
        items.append(item)
        if len(items) == most:
            break
    return items
