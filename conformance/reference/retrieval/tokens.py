"""The tokens of the lexical channel."""

import sys
from collections.abc import Iterator
from functools import lru_cache

import regex

_CJK = r"[\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0002fa1f]"
_RUN = regex.compile(rf"({_CJK}+)|([[_\p{{Alphabetic}}\p{{N}}]--{_CJK}]+)", regex.VERSION1)
_PART_BREAK = regex.compile(
    r"""(?<=\p{Lowercase})(?=\p{Uppercase})
    | (?<=\p{N})(?=\P{N}) | (?<=\P{N})(?=\p{N})
    | (?<=\p{Uppercase})(?=\p{Uppercase}\p{Lowercase})""",
    regex.VERSION1 | regex.VERBOSE,
)


def tokens(text: str) -> Iterator[str]:
    for cjk, word in _RUN.findall(text):
        yield from _word_tokens(word) if word else _cjk_tokens(cjk)


def _cjk_tokens(run: str) -> Iterator[str]:
    for index, character in enumerate(run):
        yield character
        if index:
            yield run[index - 1 : index + 1]


@lru_cache(maxsize=16_384)
def _word_tokens(word: str) -> tuple[str, ...]:
    segments = [segment for segment in word.split("_") if segment]
    found = [word] if segments else []
    for segment in segments:
        found += [segment, *_PART_BREAK.split(segment)]
    # Interned, since thousands of chunks hold the same few words.
    return tuple(dict.fromkeys(sys.intern(token.lower()) for token in found))
