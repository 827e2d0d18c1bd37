"""How alike two chunks are, for the deterministic reranker."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import regex

from conformance.reference.chunking import boundary_after, boundary_before
from conformance.reference.retrieval.catalog import Chunk

_TOKEN = regex.compile(r"[A-Za-z0-9_]+|[\p{Alphabetic}\p{N}]")
_FNV_OFFSET, _FNV_PRIME, _MASK = 0xCBF29CE484222325, 0x100000001B3, (1 << 64) - 1


def sample(text: str, most_bytes: int) -> list[bytes]:
    """The whole text, or its head and its tail."""
    data = text.encode()
    if len(data) <= most_bytes:
        return [data]
    head = boundary_before(data, most_bytes // 2)
    return [data[:head], data[boundary_after(data, len(data) - (most_bytes - head)) :]]


def fingerprints(parts: Sequence[bytes], most: int) -> frozenset[int]:
    """The smallest hashes of the tokens, and of each two that follow one another."""
    found: set[int] = set()
    for part in parts:
        hashes = [_hash(token) for token in _TOKEN.findall(part.decode())]
        found.update(hashes, (((a << 17 | a >> 47) ^ b * _FNV_PRIME) & _MASK for a, b in pairwise(hashes)))
    return frozenset(sorted(found)[:most])


def jaccard(a: frozenset[int], b: frozenset[int]) -> float:
    shared = len(a & b)
    return shared / (len(a) + len(b) - shared) if shared else 0.0


def overlap(a: Chunk, b: Chunk) -> float:
    shared = min(a.end_byte, b.end_byte) - max(a.start_byte, b.start_byte)
    return shared / min(a.size, b.size) if a.path == b.path and shared > 0 else 0.0


@lru_cache(maxsize=16_384)
def _hash(token: str) -> int:
    value = _FNV_OFFSET
    for byte in (token.lower() if token.isascii() else token.lower()[0]).encode():
        value = (value ^ byte) * _FNV_PRIME & _MASK
    return value
