"""Chunking cases: options at their edges, small and real, with a text made to suit them."""

from hypothesis import strategies as st

from conformance.contracts.chunking import A3S_MAX_BYTES, ChunkerCaps
from conformance.drawing import one_in, pick, weighted
from conformance.suites.chunking.case import Call, Split
from conformance.suites.chunking.texts import texts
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
_TWISTS = weighted({"none": 36, "other-text": 4, "other-options": 4, "bad": 3, "short": 1, "long": 1, "at-cap": 1})


@st.composite
def splits(draw: st.DrawFn, caps: ChunkerCaps) -> Split:
    size = max(draw(_TOKEN_SIZES if caps.tokens else _SIZES), LEAST_SIZE.get(caps.size_unit, 1))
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
        case "bad":
            return Split(text, *pick(draw, _bad_options(size, caps)))
        case "short":
            return Split(text[: pick(draw, range(3))], size, overlap)
        case "long":
            # Past the counts and lengths at which a limit or a buffer might hide.
            wanted = min(pick(draw, (130, 300, 1100, 2500)) * (size - overlap), 20_000 if caps.tokens else 140_000)
            return Split(text * (wanted // (len(text) or 1) + 1), size, overlap)
        case "at-cap" if caps.a3s and 0 < caps.max_chunks * (size - overlap) <= 70_000:
            return Split("a" * (caps.max_chunks * (size - overlap) + overlap + pick(draw, range(2))), size, overlap)
    return Split(text, size, overlap)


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
