"""Following a document's words into chunks, whatever the splitter: it may cut words, overlap, or add a title."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache

# Of one length, so that an edit need not change a document's.
VOCABULARY = (
    "otter",
    "maple",
    "heron",
    "birch",
    "lemur",
    "gecko",
    "tulip",
    "fjord",
    "bison",
    "cedar",
    "mango",
    "koala",
)
# The kit's own words. No pipeline adds one of these to a text by itself.
_TRACED = re.compile("|".join((*VOCABULARY, "zq[a-z]{4}")))
_WORD = re.compile(r"\w+")


@cache
def made_up(number: int) -> str:
    """Another for each number. Neighbours share no part, so the pieces of one do not pass for the next."""
    code = number * 104_729 % 26**4
    return "zq" + "".join(chr(ord("a") + code // 26**place % 26) for place in range(4))


def filler(first: int, count: int) -> str:
    """Sentences of 8 words, in paragraphs of 24."""
    ends = [*[" "] * 7, ". "] * 3
    ends[-1] = ".\n\n"
    return "".join(made_up(first + at) + ends[at % 24] for at in range(count)).rstrip()


@lru_cache(maxsize=4096)
def words_of(text: str) -> tuple[str, ...]:
    """Case and normal form are left to the comparison with a fresh build, since a pipeline may clean its text."""
    return tuple(_WORD.findall(unicodedata.normalize("NFKD", text).casefold()))


@lru_cache(maxsize=4096)
def traced(text: str) -> frozenset[str]:
    return frozenset(_TRACED.findall(text.lower()))


def letters(text: str) -> str:
    return "".join(words_of(text))


def lost(text: str, chunks: Iterable[str]) -> str | None:
    """The first word of the text that is neither in a chunk nor cut across chunks."""
    parts = [part for chunk in chunks if (part := words_of(chunk))]
    whole = {word for part in parts for word in part}
    if not (absent := [word for word in words_of(text) if word not in whole]):
        return None
    # How a chunk's first word may end, and its last.
    firsts, lasts = ({part[at][start:] for part in parts for start in range(len(part[at]))} for at in (0, -1))
    joined = "\n".join(map("".join, parts))

    def is_there(word: str) -> bool:
        starts = {0}
        for end in range(1, len(word)):
            if any(word[start:end] in lasts for start in starts):
                starts.add(end)
        return any(word[start:] in firsts for start in starts) or any(word[start:] in joined for start in starts)

    return next((word for word in absent if not is_there(word)), None)


def stands_for(embedded: str, text: str) -> bool:
    """Whether a vector of the first serves for the second. Either may have a prefix or metadata added."""
    if embedded == text:
        return True
    one, other = letters(embedded), letters(text)
    return traced(embedded) == traced(text) and (one in other or other in one)
