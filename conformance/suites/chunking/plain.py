"""Plain prose, in which no piece is long enough to excuse a short chunk or a missing overlap."""

import re
from collections.abc import Sequence
from itertools import pairwise

from conformance.suites.chunking.counts import longest_shared

_PLAIN = re.compile(r"[A-Za-z0-9]{1,16}+(?:\.?(?: |\n\n?)[A-Za-z0-9]{1,16}+)*+\.?")
_BREAKS = ("\n\n", "\n", ". ", ".", " ")


def is_plain(text: str) -> bool:
    return bool(_PLAIN.fullmatch(text))


def longest_pieces(text: str) -> list[str]:
    """For each kind of break, the longest stretch without one. There are none unless the text is plain."""
    if not is_plain(text):
        return []
    return [max(text.split(mark), key=len) + mark for mark in _BREAKS if mark in text] or [text]


def shared_texts(chunks: Sequence[str]) -> list[str]:
    """At each cut, the most that the two chunks can be said to share."""
    return [after[: longest_shared(before, after)] for before, after in pairwise(filter(None, chunks))]
