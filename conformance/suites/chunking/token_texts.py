"""Texts whose tokens merge and split at cuts: a word with its space and without, an affix, a run that merges."""

import random
from functools import lru_cache

from hypothesis import strategies as st

from conformance.drawing import pick, weighted
from conformance.suites.chunking.texts import SEEDS, texts

# Vocabularies hold common words with their leading space. Without it, or with an affix, many fall into pieces.
_WORDS = """
    a I of the and to in is it we on or not for was has can all new one
    walk read open test build print load send count order token index search report govern develop connect
    harbour vessel tide engine river window garden market letter number mountain kitchen library hospital
    because through although yesterday necessary different important environment information responsibility
    Paris London Monday January NASA JSON iPhone McDonald naïve café Straße привет
"""
_STEMS = tuple(_WORDS.split())
_PREFIXES = ("un", "re", "pre", "dis", "over", "anti-", "_", "#", "(", '"')
_SUFFIXES = ("s", "ed", "ing", "er", "ly", "ness", "able", "ization", "'s", "n't", ".", ",", "?", ")", "...")
_MARKS = "-=.*_#/!~\n \t"
_WIDE = (
    "的",
    "日本",
    "語",
    "检索",
    "です",
    "한국어",
    "。",
    "龘",
    "𠮷",
    "😀",
    "👍🏽",
    "👩\u200d👧",
    "e\u0301",
    "कि",
    "’",
)
_SPECIAL = ("<|endoftext|>", "[SEP]", "[UNK]", "</s>")
_GAPS = ((" ",), (" ",), (" ",) * 8 + ("", "  ", "\n", "\n\n", ". ", ", "), ("", " "), ("\n", "\n\n", " \n", "\t", ""))
_KINDS = ("word", "affixed", "compound", "number", "marks", "wide", "special")
# For each style of text, the weight of each kind.
_STYLES = weighted(
    {
        (1, 0, 0, 0, 0, 0, 0): 3,
        (6, 3, 1, 0, 0, 0, 0): 4,
        (20, 8, 4, 4, 4, 4, 1): 4,
        (1, 0, 1, 3, 3, 0, 0): 1,
        (1, 0, 0, 0, 0, 4, 0): 2,
    }
)
_SHAPES = weighted({"words": 6, "any": 3})


@lru_cache(maxsize=512)
@st.composite
def token_texts(draw: st.DrawFn, size: int, overlap: int) -> str:
    if draw(_SHAPES) == "any":
        return draw(texts(size, overlap))
    rng, style, gaps = draw(SEEDS), draw(_STYLES), pick(draw, _GAPS)
    kinds = rng.choices(_KINDS, style, k=pick(draw, range(size // 2 + 1, 2 * size + 12)))
    return "".join(rng.choice(gaps) + _atom(rng, kind) for kind in kinds)[pick(draw, (1, 0)) :]


def _atom(rng: random.Random, kind: str) -> str:
    stem = rng.choice(_STEMS)
    match kind:
        case "affixed":
            return rng.choice(("", "", rng.choice(_PREFIXES))) + stem + rng.choice(_SUFFIXES)
        case "compound":
            return rng.choice((stem.upper(), stem.title(), stem + rng.choice(_STEMS).title(), f"{stem}_{stem}"))
        case "number":
            return format(rng.randrange(10 ** rng.randint(1, 9)), rng.choice(("d", ",", ".2f", "#x")))
        case "marks":
            return rng.choice(_MARKS) * ((1 << rng.randint(1, 5)) + rng.randint(-1, 1))
        case "wide":
            return "".join(rng.choices(_WIDE, k=rng.randint(1, 3)))
        case "special":
            return rng.choice(_SPECIAL)
    return stem
