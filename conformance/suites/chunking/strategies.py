"""Chunking cases: options at their edges, small and real, with a text made to suit them."""

from hypothesis import strategies as st

from conformance.contracts.chunking import A3S_MAX_BYTES, ChunkerCaps
from conformance.drawing import one_in, pick, weighted
from conformance.drawing.hard import count
from conformance.engine import dictionary
from conformance.suites.chunking.case import Call, Split
from conformance.suites.chunking.texts import SEEDS, prose, texts
from conformance.suites.chunking.token_texts import token_texts

# A smaller size could not hold every character.
LEAST_SIZE = {"byte": 4, "utf16": 2}
_SIZES = weighted(
    {4: 6, 1: 1, 2: 4, 3: 4, 5: 4, 6: 3, 7: 2, 8: 3, 9: 1, 10: 2, 12: 1, 16: 2, 21: 1, 32: 1, 50: 1, 64: 1}
    | {100: 1, 200: 1, 256: 1, 512: 3, 1000: 1, 2048: 1}
)
_TOKEN_SIZES = weighted(
    {4: 8, 1: 3, 2: 8, 3: 8, 5: 6, 6: 4, 7: 2, 8: 4, 10: 2, 12: 2, 16: 3, 21: 1, 32: 2, 64: 1, 128: 2, 256: 1, 512: 1}
)
_TWISTS = weighted(
    {"none": 34, "beside": 2, "other-text": 4, "other-options": 4, "bad": 3, "short": 1, "long": 1, "at-cap": 1}
)
_KINDS = weighted({"hard": 184, "prose": 15, "book": 1})
_MARKS = weighted({" ": 3, ". ": 1, ".\n": 1, ".\n\n": 1})
# Just past the lengths at which a limit or a buffer might hide.
_BOOKS = (66_000, 66_000, 66_000, 132_000, 132_000, 270_000)


@st.composite
def splits(draw: st.DrawFn, caps: ChunkerCaps) -> Split:
    if (kind := draw(_KINDS)) != "hard":
        return (_prose if kind == "prose" else _book)(draw, caps)
    size = _own_number(draw, 600 if caps.tokens else 2100, 12) or draw(_TOKEN_SIZES if caps.tokens else _SIZES)
    size = max(size, LEAST_SIZE.get(caps.size_unit, 1))
    overlap = 0 if caps.overlap == "none" else pick(draw, _overlaps(size))
    suited = (token_texts if caps.tokens else texts)(size, overlap)
    text = draw(suited)
    match draw(_TWISTS):
        case "other-text":
            # A cache may be keyed on less than the whole text.
            at = pick(draw, (len(text) // 2, max(0, len(text) - 1)))
            other = pick(draw, (draw(suited), f"{text[:at]}z{text[at + 1 :]}"))
            return Split(text, size, overlap, Call(other, size, overlap))
        case "other-options":
            options = pick(draw, ((2 * size, overlap), (size + 1, overlap), (size, overlap // 2)))
            if draw(one_in(2)):  # an answer for the other options may be too wide only in one direction
                return Split(text, *options, Call(text, size, overlap))
            return Split(text, size, overlap, Call(text, *options))
        case "beside":
            others = ("", " ", "one", prose(draw(SEEDS), min(size, 60), " "), text, text[1:])
            # Now and then, more than fit a batch.
            number = count(draw, 70) if len(text) < 40 and draw(one_in(8)) else pick(draw, (1, 2, 3))
            return Split(text, size, overlap, beside=tuple(pick(draw, others) for _ in range(number)))
        case "bad":
            return Split(text, *pick(draw, _bad_options(size, caps)))
        case "short":
            return Split(text[: pick(draw, range(3))], size, overlap)
        case "long":
            chunks = _own_number(draw, 12_000, 3) or pick(draw, (130, 300, 1100, 2500))
            wanted = min((chunks + 2) * (size - overlap), 20_000 if caps.tokens else 60_000)
            return Split(text * (wanted // (len(text) or 1) + 1), size, overlap)
        case "at-cap" if caps.a3s and 0 < caps.max_chunks * (size - overlap) <= 70_000:
            return Split("a" * (caps.max_chunks * (size - overlap) + overlap + pick(draw, range(2))), size, overlap)
    return Split(text, size, overlap)


def _prose(draw: st.DrawFn, caps: ChunkerCaps) -> Split:
    """Real sizes, with a text of less than one chunk or of several."""
    in_words = caps.size_unit in ("word", "spaced", "token")
    size = pick(draw, (50, 100, 128, 200, 256, 400, 512))
    if draw(one_in(3)):
        # A size that is quietly lowered to a limit shows only well above it.
        most = 600 if in_words else 20_000
        size = max(4, 3 * _own_number(draw, most // 3, 3) or count(draw, most))
    overlap = pick(draw, (size // 2, size // 4, size // 5, size // 10, 0))
    words = int(size * pick(draw, (4, 5, 0.65))) // (1 if in_words else 4)
    return Split(prose(draw(SEEDS), words, draw(_MARKS)), size, overlap).within(caps)


def _book(draw: st.DrawFn, caps: ChunkerCaps) -> Split:
    length = _own_number(draw, 300_000 if caps.tokens else 2_200_000, 2, least=10_000)
    length = length or (_BOOKS[0] if caps.tokens else pick(draw, _BOOKS))
    size = 64 if caps.tokens else pick(draw, (200, 512, 1000))
    text = prose(draw(SEEDS), length // 4 + size, draw(_MARKS))
    return Split(text, size, pick(draw, (0, size // 8))).within(caps)


def _own_number(draw: st.DrawFn, most: int, odds: int, least: int = 0) -> int:
    """One time in `odds`, a number of the subject's source or one beside it. Otherwise 0."""
    own = [number for number in dictionary.numbers() if least < number < most]
    if not own or not draw(one_in(odds)):
        return 0
    return pick(draw, own) + pick(draw, (1, 0, -1))


def _overlaps(size: int) -> list[int]:
    edges = [0, 0, 1, size // 8, size // 4, size // 2, size // 2 + 1]
    if size <= 64:  # at real sizes, a step of one would make thousands of chunks
        edges += [2, size - 2, size - 1]
    return [edge for edge in edges if 0 <= edge < size]


def _bad_options(size: int, caps: ChunkerCaps) -> list[tuple[int, int]]:
    options = [(0, 0), (-1, 0)]
    if caps.overlap != "none":
        options += [(size, size), (size, size + 1), (size, -1)]
    if caps.a3s:
        options += [(caps.min_size - 1, 0), (A3S_MAX_BYTES + 1, 0), (A3S_MAX_BYTES, 0)]
    return options
