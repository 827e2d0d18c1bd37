"""A chunker for sizes in tokens. It counts every chunk as it will be returned, and assumes nothing of the counts."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from conformance.contracts.chunking import A3S_SEPARATORS, Chunk
from conformance.reference.chunking import ChunkingRefused

_TOKEN = re.compile(
    r" ?[a-z]{1,12}(?:ing|tion)| [a-z]{1,6}|[A-Za-z]{1,3}|[0-9]{1,3}|\n\n(?!\S)|--+|\.\.\.|.", re.DOTALL
)


def toy_count(text: str) -> int:
    """A tokenizer that needs no download, with the habits of real ones.

    A word is cheaper after a space, a suffix can make it cheaper still, and a wide character takes several tokens.
    """
    return len(_TOKEN.findall(text)) + len(text.encode()) - len(text)


@dataclass(frozen=True)
class TokenChunker:
    count_tokens: Callable[[str], int] = toy_count

    def split(self, text: str, size: int, overlap: int = 0) -> list[Chunk]:
        if not 0 <= overlap < size:
            raise ChunkingRefused(f"size is {size} and overlap {overlap}; the overlap must be from 0 to below the size")
        chunks, start, end = [], 0, 0
        while end < len(text):
            # The overlap gives way where it leaves no room for new text.
            start = start if self.fits(text[start : end + 1], size) else end
            end = self.next_end(text, start, end + 1, size)
            chunks.append(Chunk(text[start:end], start, end))
            start = end - self.shared(text[start + 1 : end], overlap)
        return chunks

    def fits(self, chunk: str, size: int) -> bool:
        return self.count_tokens(chunk) <= size

    def next_end(self, text: str, start: int, least: int, size: int) -> int:
        end = least + _most(len(text) - least, size, lambda more: self.fits(text[start : least + more], size))
        for separator in A3S_SEPARATORS if end < len(text) else ():
            found = text.rfind(separator, max(least, (start + end) // 2), end)
            if found >= 0 and self.fits(text[start : found + len(separator)], size):
                return found + len(separator)
        return end

    def shared(self, chunk: str, overlap: int) -> int:
        """How many characters of its end the next chunk repeats."""
        if not overlap:
            return 0
        limit = overlap + self.count_tokens("")
        return _most(len(chunk), overlap, lambda length: self.count_tokens(chunk[-length:]) <= limit)


def _most(limit: int, guess: int, holds: Callable[[int], bool]) -> int:
    """0, or a large number up to the limit that was seen to hold. A larger one may hold too."""
    low, high = 0, min(limit, 4 * guess)
    while low < high and holds(high):
        low, high = high, min(limit, 2 * high)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if holds(middle) else (low, middle)
    return low
