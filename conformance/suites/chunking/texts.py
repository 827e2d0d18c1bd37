"""Texts like those in real files, built around a size and an overlap so that the hard spots fall at the cuts."""

import random
from collections.abc import Callable
from functools import lru_cache, partial

from hypothesis import strategies as st

from conformance.drawing import pick, weighted
from conformance.drawing.hard import hard

LETTERS = "abcXY1"
WIDE = "éß日語。😀𠮷İ\u0301\u200d\ufe0f\ufeff"
BLANKS = (" ", "\n", "\n\n", "\r\n", "\t", "\r", "  ", "\xa0", "\u3000", "\u2028", "\x0c", "\x85", "\x1f", "\r\n\r\n")
MARKS = (". ", ".", ", ", "! ", "?", "。", ";", "-", "...", '"', "\\", "\0", "\ufffd", "```", "# ", "<|endoftext|>")
# What a cleaning step, a placeholder or a markup parser might touch.
_TOUCHY = (
    *"“”’—…\u200b\u00ad\u200e\x1b\x07\x7f\ue000\uffffﬁ①ǅ",
    *("&amp;", "<b>", "<!-- a -->", "---\na: b\n---\n", "[a](b)", "%20", "\\n", "{a}", "$1", "\x1b[0m", "a-\nb"),
)
_WORDS = (
    *("a", "I", "of", "the", "and", "index", "chunk", "Dr.", "e.g.", "retrieval", "it's", "3.14", "well-known"),
    *("naïve", "Straße", "internationalization", "not", "No", "NASA", "2024", "1,000", "$5", "[12]", "me@example.org"),
)
_PLAIN_WORDS = (
    "a an the of to in on is was not no and or we it all one two ship tide port rain crew wait sail Oslo UK 7 40"
)
_SENTENCE_ENDS = (*(". ", "? ", ".\n", ".\n\n", ", ") * 2, ".  ", ".\n\n\n", ".\n\n\n\n", ".\n \n")
_CODE = (
    *("def f(x):", "    return x + 1", "        pass", "", "class A:", "}", "fn main() {", "\tlet y = 2;", "```"),
    *("// ----------", "import os", "# Title", "- item", "x = [1, 2, 3]  ", "</div>", "https://example.org/a?b=c&d"),
)
_SCRIPTS = (
    ("检索", "会话", "的", "日本語", "です", "한국어", "，", "。", "！", "𠮷"),
    ("😀", "👩\u200d👩\u200d👧", "🇩🇪", "👍🏽", "❤\ufe0f", " ", "ok"),
    ("e\u0301", "a\u0323\u0308", "कि", "น้ำ", "مَرْحَبًا", "שלום", "привет", " "),
)

# The first and last code points of each width, in UTF-8 and UTF-16.
_EDGES = "\x7f\x80\u07ff\u0800\ud7ff\ue000\uffff\U00010000\U0010ffff"
_RARE_BLANKS = "\x0b\u1680\u2000\u2002\u2003\u2007\u2009\u200a\u2029\u202f\u205f"
_CHARACTERS = st.sampled_from((LETTERS * 2 + WIDE) * 4 + _EDGES)
_SEPARATORS = weighted(
    {" ": 32, "\n": 16, "\n\n": 16, ". ": 8}
    | dict.fromkeys((*BLANKS[3:], *MARKS[1:]), 4)
    | dict.fromkeys(_RARE_BLANKS, 1)
)
SEEDS = st.integers(0, 2**16).map(random.Random)
_SHAPES = weighted({"few-letters": 4, "pieces": 8, "unique": 4, "document": 3, "block": 1})
# A chunker may use a rare symbol as a placeholder, so a text may hold every code point of one of these blocks.
_BLOCK = 1024
_BLOCKS = (0, 0, 0x400, 0x2000, 0x2000, 0x2400, 0x2400, 0x2800, 0x2C00, 0x3000, 0xE000, 0xF800, 0xFC00, 0x1F300)
_PIECES = weighted(
    {
        "run": 5,
        "separator": 5,
        "separators": 3,
        "repeat": 3,
        "words": 3,
        "lines": 1,
        "sample": 2,
        "touchy": 3,
        "hard": 3,
        "any": 1,
        "gap": 4,
    }
)
_PLANES = ((0, 0x80), (0x80, 0x800), (0x2000, 0x3100), (0x800, 0xD800), (0xE000, 0x30000))
_LINE_ENDS = st.sampled_from(("\n", "\n", "\r\n", "\r"))


@lru_cache(maxsize=512)
@st.composite
def texts(draw: st.DrawFn, size: int = 32, overlap: int = 0) -> str:
    """Prose, code, CJK, emoji, combining marks, every line ending, repeats and long runs."""
    shape = draw(_SHAPES)
    if shape == "few-letters" and size <= 16:
        symbols = ("a", "b", " ", draw(_SEPARATORS), draw(_CHARACTERS), "a")
        return "".join(symbols[byte % 6] for byte in draw(st.binary(min_size=size // 2, max_size=4 * size + 8)))
    if shape == "unique":
        return _unique(draw(SEEDS), pick(draw, range(size, 5 * size + 5)), draw(_SEPARATORS))
    if shape == "block":
        start = pick(draw, _BLOCKS)
        return draw(_SEPARATORS).join("".join(map(chr, range(at, at + 16))) for at in range(start, start + _BLOCK, 16))
    if shape == "document":
        return _sample(draw(SEEDS), pick(draw, range(size, 6 * size + 40)), draw(_LINE_ENDS))
    edges = (1, 2, overlap, size - overlap, size // 2, size, size + overlap, 2 * size, 3 * size)
    lengths = [max(1, edge + off) for edge in edges for off in (0, -1, 1)]
    return "".join(_piece(draw, partial(pick, draw, lengths)) for _ in range(pick(draw, range(1, 8))))


def prose(rng: random.Random, words: int, mark: str) -> str:
    """Short sentences of real words with this mark between them. Each has a number, so none can stand for another."""
    vocabulary, sentences = _PLAIN_WORDS.split(), range(max(1, words // 3))
    ends = ("wait", "sail", "rest", "left")
    return mark.join(f"{rng.choice(vocabulary).title()} {number} {rng.choice(ends)}" for number in sentences)


def _piece(draw: st.DrawFn, length: Callable[[], int]) -> str:
    match draw(_PIECES):
        case "run":
            return draw(_CHARACTERS) * length()
        case "separator":
            return draw(_SEPARATORS)
        case "separators":
            return draw(_SEPARATORS) * length()
        case "gap":  # short enough that the words on both sides may share a chunk
            return draw(_CHARACTERS) + draw(_SEPARATORS) * pick(draw, (2, 2, 3, 4)) + draw(_CHARACTERS)
        case "repeat":
            phrase = draw(_CHARACTERS) * pick(draw, range(1, 4)) + draw(_SEPARATORS)
            return phrase * (length() // len(phrase) + 1)
        case "words":
            rng = draw(SEEDS)
            return " ".join(rng.choice(LETTERS) * rng.randint(1, 3) for _ in range(length()))
        case "touchy":
            return pick(draw, _TOUCHY)
        case "hard":
            return hard(draw, "chunking.text")
        case "any":
            rng = draw(SEEDS)
            return "".join(chr(rng.randrange(*rng.choice(_PLANES))) for _ in range(min(length(), 40)))
        case "lines":
            return (pick(draw, ("", "a", "é")) + draw(_LINE_ENDS)) * pick(draw, range(78, 83))
    return _sample(draw(SEEDS), length(), "\n")


def _unique(rng: random.Random, length: int, separator: str) -> str:
    """No piece of it fits anywhere else, so a piece that is lost or moved cannot hide."""
    if rng.random() < 0.5:
        first = rng.choice((0x4E00, 0x20000, 0x4E00))
        atoms = [chr(first + index) for index in range(min(length, 20_000))]
    elif length <= 62:
        atoms = list("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"[:length])
    else:
        atoms = [f"w{index}" for index in range(length // 3)]
    gaps = rng.choice((0, 0.1, 0.4, 1))
    return "".join(atom + (rng.choice((separator, " ")) if rng.random() < gaps else "") for atom in atoms)


def _sample(rng: random.Random, length: int, line_end: str) -> str:
    kinds = rng.sample(range(2 + len(_SCRIPTS)), rng.randint(1, 2))
    parts: list[str] = []
    while length > 0:
        kind = rng.choice(kinds)
        if kind == 0:
            part = " ".join(rng.choices(_WORDS, k=rng.randint(1, 12))) + rng.choice(_SENTENCE_ENDS)
        elif kind == 1:
            part = rng.choice(_CODE) + "\n"
        else:
            part = "".join(rng.choices(_SCRIPTS[kind - 2], k=rng.randint(1, 12)))
        parts.append(part[:length])
        length -= len(part)
    return "".join(parts).replace("\n", line_end)
