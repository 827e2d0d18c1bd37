"""The tokens of the lexical channel."""

import re
import sys
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

import regex

_CJK = r"[\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0002fa1f]"
_RUN = regex.compile(rf"({_CJK}+)|([[_\p{{Alphabetic}}\p{{N}}]--{_CJK}]+)", regex.VERSION1)
_PART_BREAK = regex.compile(
    r"""(?<=\p{Lowercase})(?=\p{Uppercase})
    | (?<=\p{N})(?=\P{N}) | (?<=\P{N})(?=\p{N})
    | (?<=\p{Uppercase})(?=\p{Uppercase}\p{Lowercase})""",
    regex.VERSION1 | regex.VERBOSE,
)
# The same for ASCII, which most source is, and several times quicker.
_ASCII_RUN = re.compile(r"\w+", re.ASCII)
_ASCII_PART = re.compile("[0-9]+|[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def tokens(text: str) -> Iterator[str]:
    if text.isascii():
        return chain.from_iterable(map(_word_tokens, _ASCII_RUN.findall(text)))
    return chain.from_iterable(_word_tokens(word) if word else _cjk_tokens(cjk) for cjk, word in _RUN.findall(text))


def _cjk_tokens(run: str) -> Iterator[str]:
    for index, character in enumerate(run):
        yield character
        if index:
            yield run[index - 1 : index + 1]


@lru_cache(maxsize=16_384)
def _word_tokens(word: str) -> tuple[str, ...]:
    parts = _ASCII_PART.findall if word.isascii() else _PART_BREAK.split
    found = [word] if word.strip("_") else []
    for segment in filter(None, word.split("_")):
        found += [segment, *parts(segment)]
    # Interned, since thousands of chunks hold the same few words.
    return tuple(dict.fromkeys(map(sys.intern, map(str.lower, found))))
