"""The one catalogue of hard values. Every suite draws its free text and its counts from here."""

import math
from collections.abc import Collection, Mapping
from functools import cache

from hypothesis import strategies as st

from conformance.drawing import one_in, pick
from conformance.engine import dictionary

CLASSES: Mapping[str, tuple[str, ...]] = {
    "empty": ("",),
    "blank": (" \t ", "\u3000\xa0"),
    "non-latin": ("чай", "日本語", "שלום", "مرحبا", "น้ำชา", "한국어", "चाय", "νερό"),
    # Their other case depends on the letters beside them or on the language, or has another length.
    "contextual-case": ("ΟΔΟΣ", "ΦΩΣ", "οδός", "İzmir", "ılık", "Maß", "ǅep"),
    "normal-form": ("cafe\u0301", "\u212bre", "ﬁn", "ａｂ", "\u1112\u1161\u11ab", "x²"),
    "astral": ("🦉", "𠮷野", "👩\u200d🚀", "𝐚𝐛"),
    "invisible": ("a\u200bb", "\ufeffab", "a\u00adb", "a\u202eb"),
    "line-break": ("a\nb", "a\r\nb", "a\u2028b", "a\n\nb", "a\x85b"),
    "control": ("a\0b", "a\x1bb", "a\x7fb", "a\x1fb"),
    "sql": ("it's", "a''b", 'say "a"', "a; --", "100%", "a_b", "a' or 'a'='a", ":a", "a,b"),
    "path": ("../a", "a/b", "a\\b", "a\\", "/a", "C:a", "~a", "a.b.", "a%2Fb"),
    "pattern": ("a.*", "[a]", "(a", "a+", "a?", "^a", "$a", "a|b", "a*", "[a", "\\d"),
    "markup": ("{a}", "%s", "<b>", "&amp;", "\\n", "$1", "`a`", "<|endoftext|>"),
    # Text that reads as a value of another type.
    "literal": ("null", "true", "NaN", "None", "007", "1e3", "-1", "2024-01-02", "[]"),
    # What stores and frameworks call their own parts.
    "own-word": (
        *("id", "text", "content", "data", "metadata", "vector", "embedding", "score", "document", "doc_id"),
        *("user_id", "namespace", "collection", "default", "order", "type", "index", "__proto__"),
    ),
    "long": ("n" * 256 + "a", "word " * 220 + "end"),
}
# Page sizes, batch sizes and defaults that systems have.
LIMITS = (4, 10, 16, 20, 32, 40, 50, 64, 100, 128, 256, 500, 512, 1000, 1024)

# One more class: the words in the subject's own source.
SUBJECTS = "subject"
OWNER_KEYS = ("tenant_id", "user_id", "namespace", "collection", "scope", "owner")

_NOT_EMPTY = {"empty": "the contract wants a name"}
_FILE_NAME = _NOT_EMPTY | {"control": "a file's name cannot hold NUL", "long": "a file's name has at most 255 bytes"}
_FILE_NAME |= {SUBJECTS: "such a word may be no name of a file"}
_TERM = dict.fromkeys(("empty", "blank"), "such a term is malformed, and has a check of its own")
# Each generated field of free text, with the classes that it leaves out, and why.
FIELDS: Mapping[str, Mapping[str, str]] = {
    "chunking.text": {},
    "digest.path": _FILE_NAME,
    "digest.content": {},
    "retrieval.path": _FILE_NAME
    | dict.fromkeys(("blank", "line-break", "invisible"), "results name files in lines of text")
    | {"path": "the contract does not say how a separator in a name is escaped"},
    "retrieval.content": {"control": "it makes a file binary, which has cases of its own"},
    "pool.name": _TERM,
    "learning.identity": _TERM,
    "learning.id": _TERM,
    "learning.statement": _TERM,
    "learning.keyword": _TERM,
    "learning.override": _TERM,
    "learning.exclusion": _TERM,
    "memory.scope": {},
    "memory.key": {},
    "memory.text": {
        "empty": "each text holds a word by which it is traced",
        "control": "PostgreSQL cannot store NUL, and the contract lets no short text be refused",
    },
    "ingestion.id": _NOT_EMPTY,
    "ingestion.text": {},
    "ingestion.metadata": {"long": "a splitter that counts metadata may refuse more than fits in a chunk"},
    "trimming.text": {},
    "history.session": {},
    "history.text": {},
    "vectors.id": _NOT_EMPTY,
    "vectors.text": {},
    "vectors.key": _NOT_EMPTY,
    "vectors.value": {},
}


@cache
def allowed(field: str) -> tuple[str, ...]:
    return tuple(name for name in CLASSES if name not in FIELDS[field])


def hard(draw: st.DrawFn, field: str) -> str:
    """Each class is as likely as any other, however many values it has."""
    if SUBJECTS not in FIELDS[field] and len(dictionary.words()) > 0 and draw(one_in(5)):
        return pick(draw, dictionary.words())
    return pick(draw, CLASSES[pick(draw, allowed(field))])


def owner_key(draw: st.DrawFn) -> str:
    """A key under which a store may keep whose a record is."""
    named = tuple(word for word in dictionary.words() if word.isidentifier())
    likely = [key for key in dictionary.owner_keys() if key in named]
    return pick(draw, pick(draw, [each for each in (OWNER_KEYS, likely, dictionary.owner_keys(), named) if each]))


class Palette:
    """One case's classes. With few to a case, values of one class meet, and a refusal of one hides no other."""

    def __init__(self, draw: st.DrawFn, odds: int) -> None:
        """One case in `odds` has any."""
        self.draw = draw
        self.classes: list[str] = []
        if draw(one_in(odds)):
            self.classes += (pick(draw, tuple(CLASSES)) for _ in range(pick(draw, (1, 2, 3))))
        if len(dictionary.words()) > 0 and draw(one_in(3 * odds)):
            self.classes.append(SUBJECTS)

    def value(self, field: str, plain: str) -> str:
        return self.among(FIELDS[field], plain)

    def among(self, without: Collection[str], plain: str) -> str:
        """Half of the time, one of the case's classes in place of `plain`."""
        usable = [name for name in self.classes if name not in without]
        if not usable or not self.draw(one_in(2)):
            return plain
        return pick(self.draw, CLASSES.get(pick(self.draw, usable)) or dictionary.words())


def count(draw: st.DrawFn, most: int) -> int:
    """From 2 to `most` on a log scale, or on either side of a round limit or of a number in the subject's source."""
    own = [number for number in dictionary.numbers() if number < most]
    if len(own) > 0 and draw(one_in(4)):
        return pick(draw, own) + pick(draw, (1, 1, 0, -1))
    if draw(one_in(3)):
        return pick(draw, [limit for limit in LIMITS if limit < most]) + pick(draw, (1, 1, 0, -1))
    return round(2 * math.pow(most / 2, pick(draw, range(33)) / 32))
