"""The words that a memory case writes and searches for."""

import functools
import hashlib
import re
from collections.abc import Sequence
from typing import Literal

Script = Literal["latin", "cyrillic", "greek", "hebrew", "thai", "cjk", "hangul"]
# The first letter of a run of letters, and how many there are.
_LETTERS: dict[Script, tuple[str, int]] = {
    "latin": ("a", 26),
    "cyrillic": ("а", 32),
    "greek": ("α", 17),
    "hebrew": ("א", 27),
    "thai": ("ก", 46),
    "cjk": ("一", 256),
    "hangul": ("가", 256),
}
# What ends a Latin word for any tokenizer that knows Unicode. Some keep `a.b`, `a-b` or `a's` whole.
_BOUNDARY = r'[ \t\n,;!?()"。、一-鿿ぁ-ゖก-ฮ]'
_INNER_WORD = re.compile(rf"(?:^|(?<={_BOUNDARY}))[a-z]{{8}}(?=\Z|{_BOUNDARY})")


def word_in(text: str) -> str | None:
    """One word of a text that has more."""
    return found[0] if (found := _INNER_WORD.search(text)) and found[0] != text else None


def is_word(text: str) -> bool:
    """Only such a text has nothing in common with any other, so only by it can an outdated index be shown."""
    return re.fullmatch("[a-z]{8}", text) is not None


def queries(texts: Sequence[str]) -> list[str]:
    """Those of an item's texts that are worth a search. A store may limit the length of a query."""
    return [text for text in dict.fromkeys(texts) if is_word(text) or (text == texts[-1] and len(text) < 100)]


def sentence_for(step: int, serial: int, alike: bool) -> str:
    """So many words that an embedder which hashes them into few places still tells two sentences apart."""
    return " ".join([text_for(step, 5 * serial + word) for word in range(5)] + [text_for(step, -1)] * alike)


def text_for(step: int, serial: int = 0, script: Script = "latin") -> str:
    """One word, like no other step's."""
    return hashlib.sha256(b"%d %d" % (step, serial)).digest()[:8].decode("latin-1").translate(_alphabet(script))


@functools.cache
def _alphabet(script: Script) -> str:
    """A letter for each byte."""
    first, count = _LETTERS[script]
    return "".join(chr(ord(first) + byte % count) for byte in range(256))
