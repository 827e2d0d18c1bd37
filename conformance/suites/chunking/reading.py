"""Read a chunker's reply in any of the forms that the contract allows."""

import operator
from collections.abc import Mapping
from typing import Any

from conformance.contracts.chunking import Chunk, Chunker
from conformance.contracts.values import MalformedReply
from conformance.engine.calling import call
from conformance.engine.display import show
from conformance.engine.replies import chunks_in


def split_chunks(chunker: Chunker, text: str, size: int, overlap: int) -> tuple[Chunk, ...]:
    reply = call(chunker.split, text, size, overlap)
    items: list[Any] = chunks_in(reply, text, "split")
    # The usual forms are known by their exact types, since a corpus has millions of chunks.
    if (kinds := set(map(type, items))) == {str}:
        return tuple(map(Chunk, items))
    if kinds == {Chunk} and _are_plain(items):
        return tuple(items)
    chunks: tuple[Chunk, ...] = call(tuple, map(_chunk, items))
    return chunks


def _are_plain(chunks: list[Any]) -> bool:
    return all(type(each.text) is str and type(each.start) is type(each.end) is int for each in chunks)


def _chunk(item: Any) -> Chunk:
    if (kind := type(item)) is str:
        return Chunk(item)
    if kind is Chunk or kind is dict:
        plain = item if kind is Chunk else Chunk(item.get("text"), item.get("start"), item.get("end"))
        if type(plain.text) is str and type(plain.start) is int and (plain.end is None or type(plain.end) is int):
            return plain
    if hasattr(item, "tolist"):  # a row of an array
        item = item.tolist()
    if isinstance(item, str | bytes):
        return Chunk(_text(item))
    if isinstance(item, Mapping):
        text, start, end = item.get("text"), item.get("start"), item.get("end")
    elif isinstance(item, tuple | list) and len(item) == 2 and not hasattr(item, "text"):
        text, (start, end) = None, item
    else:
        text, start, end = (getattr(item, name, None) for name in ("text", "start", "end"))
    try:
        if isinstance(text, str | bytes):
            return Chunk(_text(text), None if start is None else _offset(start), None if end is None else _offset(end))
        if text is None:
            return Chunk(None, _offset(start), _offset(end))
    except TypeError:
        pass
    raise MalformedReply(
        f"split returned the item {show(item, 80)}; each must be a string, a (start, end) pair of integers, "
        "or have `text` and perhaps an integer `start`"
    )


def _text(text: str | bytes) -> str:
    # Half a character survives as a surrogate, for `whole-characters` to find.
    return text.decode(errors="surrogateescape") if isinstance(text, bytes) else str.__str__(text)


def _offset(offset: Any) -> int:
    if isinstance(offset, bool):
        raise TypeError
    return operator.index(offset)
