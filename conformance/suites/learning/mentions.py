"""Does a prompt mention a term? The contract leaves room, so the answers here are: surely, surely not, or either.

This is written apart from the reference's matcher, and more naively.
"""

import string
import unicodedata
from collections.abc import Callable, Iterator
from functools import lru_cache

import regex

_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_ASCII_WORD = set(string.ascii_letters + string.digits + "_")
_CJK = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
_SURROUNDING = regex.compile(r"[\s\p{P}\p{S}]")
_INFLECTIONS = regex.compile(r"(e?s|e?d|ing)(?![a-z])")
# "Do not use npm" names npm, but a core that reads the sentence may keep its default.
_NEGATION = regex.compile(r"(?i)\b(no|not|never|without|avoid|instead|rather)\b|n['’]t\b|不|别")
_JOINED_BEFORE = regex.compile(r"[A-Za-z0-9][^\s\w]+\Z")
_JOINED_AFTER = regex.compile(r"[^\s\w]+[A-Za-z0-9]")
_UNSEEN = regex.compile(r"[\p{M}\p{Cf}]")
# A case asks about the same few terms and prompts for each of its items.
_remembered = lru_cache(maxsize=2048)

# Each step is added to those before it. The first that reveals the term names the kind of spelling.
_SPELLINGS: dict[str, Callable[[str], str]] = {
    "non-ascii-case": lambda text: text.lower(),
    "normal-form": lambda text: unicodedata.normalize("NFC", text),
    "case-folding": lambda text: unicodedata.normalize("NFC", text.casefold()),
    "spacing": lambda text: regex.sub(r"\p{White_Space}+", " ", text),
    "typography": lambda text: regex.sub("[‐‑–]", "-", text.replace("’", "'")),
    "width": lambda text: unicodedata.normalize("NFKC", text).casefold(),
    "invisible": lambda text: regex.sub("[\u00ad\u200b\u2060\ufeff]", "", text),
    "emphasis": lambda text: regex.sub(r"(?<!\w)(_+)([^\n]{1,100}?)\1(?!\w)", r" \2 ", text),
}


@_remembered
def written(term: str, prompt: str) -> bool:
    """The term itself, in any ASCII case, beside nothing but space, punctuation or CJK."""
    return any(_apart(prompt, start, end) for start, end in _hits(term, prompt))


@_remembered
def standalone(term: str, prompt: str) -> bool:
    """Written, and not joined to another word by punctuation as in `test.py`."""
    return any(
        _apart(prompt, start, end)
        and not _JOINED_BEFORE.search(prompt[max(0, start - 4) : start])
        and not _JOINED_AFTER.match(prompt[end : end + 4])
        for start, end in _hits(term, prompt)
    )


def spelling(term: str, prompt: str) -> str | None:
    """The kind of other spelling in which a reader finds the term."""
    for kind, step in _SPELLINGS.items():
        term, prompt = step(term), step(prompt)
        if written(term, prompt):
            return kind
    return None


def negated(prompt: str) -> bool:
    return _NEGATION.search(prompt) is not None


@_remembered
def perhaps(term: str, prompt: str, *, any_ending: bool = False) -> bool:
    """Some sensible reading finds the term. It may take a plural or a number, and with `any_ending` any letters."""
    if not term.isascii() and term.lower() in prompt.lower():
        return True
    for start, end in _hits(term, prompt):
        joined = ({prompt[start - 1 : start], term[0]}, {prompt[end : end + 1], term[-1]})
        if not any(pair <= _ASCII_WORD for pair in joined):
            return True
    if not (pattern := _spaced_anyhow(term)):
        return _loose(term) in _loose(prompt)
    text = _loose(prompt)
    for hit in pattern.finditer(text, overlapped=True):
        begins = not (_letter(text[hit.start() - 1 : hit.start()]) and _letter(_loose(term)[0]))
        ends = not (_letter(text[hit.end() : hit.end() + 1]) and _letter(_loose(term)[-1]))
        if not term.isascii() or (begins and (ends or any_ending or _INFLECTIONS.match(text, hit.end()))):
            return True
    return False


def contained(term: str, prompt: str) -> bool:
    """The widest reading: a substring, in any spelling."""
    return _loose(term) in _loose(prompt) or perhaps(term, prompt, any_ending=True)


def _hits(term: str, prompt: str) -> Iterator[tuple[int, int]]:
    term, prompt = term.translate(_ASCII_LOWER), prompt.translate(_ASCII_LOWER)
    start = prompt.find(term) if term.strip() else -1
    while start >= 0:
        yield start, start + len(term)
        start = prompt.find(term, start + 1)


def _apart(prompt: str, start: int, end: int) -> bool:
    return all(
        not outside or (outside != "_" and _SURROUNDING.match(outside)) or _CJK.match(outside)
        for outside in (prompt[start - 1 : start], prompt[end : end + 1])
    )


def _letter(character: str) -> bool:
    return character.isascii() and character.isalpha()


@_remembered
def _spaced_anyhow(term: str) -> "regex.Pattern[str] | None":
    parts = regex.findall(r"[^\W_]+", _loose(term))
    return regex.compile(r"[\W_]*".join(map(regex.escape, parts))) if parts else None


@_remembered
def _loose(text: str) -> str:
    folded = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    return _UNSEEN.sub("", folded).replace("ı", "i")
