"""What a splitter must keep of a text, given the rewriting that it declares."""

import re
import unicodedata
from collections.abc import Callable, Collection

from conformance.contracts.documents import Rewrite
from conformance.suites.documents.words import DEALT, WORD

Rewrites = Collection[Rewrite]
# The narrowest first.
_CHOICES: tuple[Rewrite, ...] = ("case", "unicode", "punctuation", "numbers", "words")


def folded(text: str, rewrites: Rewrites) -> str:
    """A form that is the same before and after the rewriting of letters."""
    if "unicode" in rewrites and not text.isascii():
        text = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    # By way of upper case, since the dotless i comes back from there with a dot.
    return text.upper().casefold() if "case" in rewrites else text


def required(text: str, rewrites: Rewrites) -> str:
    """Folded, and without what may be dropped or replaced."""

    def kept(found: re.Match[str]) -> str:
        token = found[0]
        if ("words" in rewrites and not DEALT.search(token)) or ("numbers" in rewrites and re.search(r"\d", token)):
            return ""
        if "punctuation" in rewrites:  # without it, `3.14` may be one word or two
            return words[0] if len(words := WORD.findall(token)) == 1 else ""
        return token

    return re.sub(r"\S+", kept, folded(text, rewrites)) if rewrites else text


def excuse(declared: Rewrites, lawful: Callable[[Rewrites], bool]) -> Rewrite | None:
    """The narrowest rewriting that would make a change lawful."""
    return next((each for each in _CHOICES if each not in declared and lawful((*declared, each))), None)


def advice(declared: Rewrites, more: Rewrite | None) -> str:
    return f"; if that is meant, declare --cap rewrites={','.join((*declared, more))}" if more else ""
