"""Words: how a text is read as words, and how generated ones are spelled."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from conformance.suites.documents.case import Script

# The underscore is Markdown's, so it parts words.
WORD = re.compile(r"[^\W_]+|[\U0001f300-\U0001faff]")
_FIRST = [consonant + vowel for consonant in "bdfghjklmn" for vowel in "aeiou"]
_LATER = [consonant + vowel for consonant in "prstv" for vowel in "aeiou"]
_EMOJI = 120
_MIDDLES = {"accented": "é", "long": "wy" * 15}
_CASES: dict[str, Callable[[str], str]] = {"capital": str.capitalize, "upper": str.upper}
# Each generated word but a number has one of these, and no phrase has.
DEALT = re.compile("(?i)[zq話語\U0001f300-\U0001faff]")
# What could be taken for markup, or for a generated number.
_UNSAFE = re.compile(r"[^\w\u0300-\u036f.,:;!?'’“”–—%$€£°@/+=()<>& -]|_|[<&](?! )|\d{9,}")


@lru_cache(maxsize=50_000)
def _stem(number: int) -> str:
    rest, first = divmod(number, len(_FIRST))
    stem = _FIRST[first]
    while rest:
        rest, later = divmod(rest - 1, len(_LATER))
        stem += _LATER[later]
    return stem


class Phrase(NamedTuple):
    """Real text, between two generated words."""

    before: str
    text: str
    after: str


class Speller:
    """Deals out `baz`, `bez`, `biz` and so on. No word is part of another, so pieces and fused words can be told."""

    def __init__(self, *, other: bool = False) -> None:
        # The words of the other document are none of these.
        self.other = other
        self.dealt: list[str] = []
        # By the word before.
        self.phrases: dict[str, Phrase] = {}

    def word(self, script: Script = "latin") -> str:
        number, end = len(self.dealt), "q" if self.other else "z"
        if script == "emoji" and number < _EMOJI:
            word = chr(0x1F400 + number + _EMOJI * self.other)
        elif script == "cjk" and number < 10_000:
            word = chr(0x4E00 + number) + ("語" if self.other else "話")
        elif script == "number":  # too long to start a numbered list
            word = f"9{int(self.other)}{number:07o}8"
        else:
            word = _CASES.get(script, str)(_stem(number) + _MIDDLES.get(script, "") + end)
        self.dealt.append(word)
        return word

    def words(self, count: int, script: Script = "latin", phrase: str = "") -> str:
        if phrase:
            phrase = " ".join(each for each in _UNSAFE.sub(" ", f"{phrase} ").split() if not DEALT.search(each))
        words = [self.word(script) for _ in range(max(count, 1 + bool(phrase)))]
        if phrase:
            self.phrases[words[0]] = Phrase(words[0], phrase, words[1])
            words.insert(1, phrase)
        return " ".join(words)
