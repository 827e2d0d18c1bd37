"""Finding a term in a prompt."""

import re
import unicodedata
from functools import cached_property, lru_cache

import regex

_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
_PLAIN_MARKS = str.maketrans("‐‑‒–—−‘’ʼ“”", "------'''\"\"")
_WORD = re.compile(r"\w", re.ASCII)


class Prompt:
    def __init__(self, text: str) -> None:
        self.text = text
        self.lower = text.lower()

    def has(self, term: str) -> bool:
        """The term as written, in any case. An ASCII term must not be part of a longer ASCII word."""
        # The plain search comes first, since compiling a pattern for every term of a large store is slow.
        return term.lower() in self.lower and (not term.isascii() or bool(_literal(term).search(self.text)))

    def names(self, term: str) -> bool:
        """The term in any spelling that a reader takes for it."""
        folded = _folded(term)
        return self.has(term) or any(
            folded and folded in text and _spelled(folded).search(text) for text in self._readings
        )

    @cached_property
    def _readings(self) -> set[str]:
        # An invisible character may hide inside a word, or be all that parts two words.
        return {_fold(self.text, ""), _fold(self.text, " ")}


def _fold(text: str, invisible: str) -> str:
    text = unicodedata.normalize("NFKC", _INVISIBLE.sub(invisible, text))
    return " ".join(unicodedata.normalize("NFKC", text.casefold()).translate(_PLAIN_MARKS).split())


@lru_cache(maxsize=4096)
def _literal(term: str) -> re.Pattern[str]:
    return re.compile(_bounded(term, r"\w"), re.ASCII | re.IGNORECASE)


@lru_cache(maxsize=4096)
def _folded(term: str) -> str:
    return _fold(term, "")


@lru_cache(maxsize=4096)
def _spelled(folded: str) -> re.Pattern[str]:
    # An underscore parts words here: Markdown's emphasis puts one on either side.
    return re.compile(_bounded(folded, "[a-z0-9]"))


def _bounded(term: str, word: str) -> str:
    before = f"(?<!{word})" if _WORD.match(term[0]) else ""
    after = f"(?!{word})" if _WORD.match(term[-1]) else ""
    return before + re.escape(term) + after
