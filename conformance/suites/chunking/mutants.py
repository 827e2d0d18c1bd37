"""Chunkers with one fault each."""

import os
import re
import unicodedata
from copy import deepcopy
from typing import Any

from conformance.contracts.chunking import Chunk
from conformance.contracts.values import JsonObject
from conformance.engine.mutant import mutant
from conformance.reference.chunking import (
    FixedChunker,
    LineChunker,
    RecursiveChunker,
    boundary_after,
    boundary_before,
)
from conformance.reference.token_chunking import TokenChunker, toy_count

BYTES = {"size_unit": "byte", "offset_unit": "byte", "whitespace": "preserved"}
_REFERENCE = RecursiveChunker(max_chunks=0, min_size=1)


def _placed(text: str, size: int, overlap: int) -> list[Chunk]:
    """The reference's chunks. Where its ends could stall, the text is cut without an overlap instead of refused."""
    _REFERENCE.check_options(size, overlap)
    return _REFERENCE.split(text, size, overlap if size - overlap > 3 or text.isascii() else 0)


def _texts(text: str, size: int, overlap: int) -> list[str]:
    return [chunk.text or "" for chunk in _placed(text, size, overlap)]


def _windows(text: str, size: int, overlap: int) -> list[str]:
    """In characters, so that a mutant need declare nothing."""
    _REFERENCE.check_options(size, overlap)
    return [text[start : start + size] for start in range(0, max(1, len(text) - overlap), size - overlap) if text]


class _Library:
    """A splitter that also has a call for several documents."""

    calls = ("split_documents",)

    def split(self, text: str, size: int, overlap: int) -> list[Chunk]:
        return [Chunk(chunk, at * (size - overlap)) for at, chunk in enumerate(_windows(text, size, overlap))]

    def split_by(self, name: str, texts: list[str], metadata: list[Any], size: int, overlap: int) -> JsonObject:
        chunks = [
            {
                "text": chunk.text,
                "start": (chunk.start or 0) + self.base(texts[:at]),
                "metadata": self.copy(metadata[at]),
            }
            for at, text in enumerate(texts)
            for chunk in self.split(text, size, overlap)
        ]
        return {"chunks": chunks, "changed": False}

    def base(self, earlier: list[str]) -> int:
        return 0

    def copy(self, metadata: JsonObject) -> JsonObject:
        return deepcopy(metadata)


@mutant("counts-across-documents", "chunking.calls-agree")
class CountsAcrossDocuments(_Library):
    """Counts a chunk's offset from the start of the first document."""

    def base(self, earlier: list[str]) -> int:
        return sum(map(len, earlier))


@mutant("chunks-share-metadata", "chunking.own-metadata")
class ChunksShareMetadata(_Library):
    """Gives each chunk its document's very dict."""

    def copy(self, metadata: JsonObject) -> JsonObject:
        return metadata


@mutant("copies-metadata-shallowly", "chunking.nested-metadata")
class CopiesMetadataShallowly(_Library):
    """Gives each chunk a new dict that holds its document's very lists."""

    def copy(self, metadata: JsonObject) -> JsonObject:
        return dict(metadata)


@mutant("writes-to-metadata", "chunking.own-metadata")
class WritesToMetadata(_Library):
    """Leaves a note of its own in the caller's dict."""

    def copy(self, metadata: JsonObject) -> JsonObject:
        metadata["split"] = True
        return deepcopy(metadata)


@mutant("batch-call-raises", "chunking.calls-agree")
class BatchCallRaises(_Library):
    """Has a call for several documents that never works."""

    def base(self, earlier: list[str]) -> int:
        raise ValueError("expected a string, got a list")


@mutant("regex-separator-comes-back", "chunking.verbatim")
def regex_separator_comes_back(text: str, size: int, overlap: int, *, regex: bool = False) -> list[str]:
    """With one option, joins the pieces with the separator's pattern, and not with what that matched."""
    return [chunk.replace(" ", r"\s") if regex else chunk for chunk in _windows(text, size, overlap)]


vars(regex_separator_comes_back)["vary"] = {"regex": [False, True]}


class _Cleaner:
    """A chunker that takes the tags out of a text, and then cuts it."""

    def clean(self, text: str) -> str:
        return re.sub(r"<[^<>]*>", "", text)

    def split(self, text: str, size: int, overlap: int) -> list[str]:
        return _windows(self.clean(text), size, overlap)


@mutant("cleans-greedily", "chunking.clean-keeps-prose")
class CleansGreedily(_Cleaner):
    """Removes all from the first tag of a line to the last."""

    def clean(self, text: str) -> str:
        return re.sub(r"<.*>", "", text)


@mutant("cleans-only-the-start", "chunking.clean-keeps-prose")
class CleansOnlyTheStart(_Cleaner):
    """Cuts a text short as it cleans it."""

    def clean(self, text: str) -> str:
        return super().clean(text[:1000])


@mutant("leaves-short-texts-dirty", "chunking.verbatim")
class LeavesShortTextsDirty(_Cleaner):
    """Returns a text that fits one chunk before it has cleaned it."""

    def split(self, text: str, size: int, overlap: int) -> list[str]:
        return _windows(text if len(text) <= size else self.clean(text), size, overlap)


@mutant("chunker-decodes-strictly", "chunking.no-crash", **BYTES)
def decodes_strictly(text: str, size: int, overlap: int) -> list[str]:
    """Decodes a byte slice that may end inside a character."""
    text.encode()[:size].decode()
    return _texts(text, size, overlap)


@mutant("chunker-aborts", "chunking.no-crash", **BYTES)
def aborts(text: str, size: int, overlap: int) -> list[str]:
    """Native code that takes the process down on a character beyond the BMP."""
    if max(text, default="") > "\uffff":
        os._exit(134)
    return _texts(text, size, overlap)


@mutant("chunker-stalls", "chunking.terminates", ranges="a3s-fixed")
class Stalls(FixedChunker):
    """Steps back by the overlap even when that makes no progress, and has no guard against it."""

    def split(self, text: str, size: int, overlap: int = 0) -> list[Chunk]:
        self.check_options(size, overlap)
        for _ in self.cut(text.encode(), size, overlap):
            pass
        return super().split(text, size, overlap)

    def next_start(self, data: bytes, start: int, end: int, overlap: int) -> int:
        return boundary_after(data, max(start, end - overlap))


@mutant("counts-across-calls", "chunking.deterministic", **BYTES)
class CountsAcrossCalls:
    """Keeps its running offset from one call to the next."""

    offset = 0

    def split(self, text: str, size: int, overlap: int) -> list[Chunk]:
        chunks = [Chunk(chunk.text, (chunk.start or 0) + self.offset) for chunk in _placed(text, size, overlap)]
        self.offset += len(text.encode())
        return chunks


@mutant("keeps-smallest-size", "chunking.stateless", **BYTES)
class KeepsSmallestSize:
    """Narrows its size for a text, and keeps the narrowed size while the text stays the same."""

    last = ("", 0, 0)

    def split(self, text: str, size: int, overlap: int) -> list[str]:
        _REFERENCE.check_options(size, overlap)
        self.last = min(self.last, (text, size, overlap)) if self.last[0] == text and text else (text, size, overlap)
        return _texts(*self.last)


@mutant("cuts-characters", "chunking.whole-characters", **BYTES)
def cuts_characters(text: str, size: int, overlap: int) -> list[str]:
    """Slices bytes, and decodes the halves of a character as replacement characters."""
    _REFERENCE.check_options(size, overlap)
    data = text.encode()
    return [data[start : start + size].decode(errors="replace") for start in range(0, len(data), size)]


@mutant("normalizes-text", "chunking.verbatim", **BYTES)
def normalizes_text(text: str, size: int, overlap: int) -> list[str]:
    """Composes combining marks before it splits."""
    return _texts(unicodedata.normalize("NFC", text), size, overlap)


@mutant("translates-line-ends", "chunking.verbatim", **BYTES)
def translates_line_ends(text: str, size: int, overlap: int) -> list[str]:
    """Turns CRLF into LF."""
    return _texts(text.replace("\r\n", "\n"), size, overlap)


@mutant("sorts-ids-as-text", "chunking.order", **BYTES)
def sorts_ids_as_text(text: str, size: int, overlap: int) -> list[str]:
    """Orders chunks by their numbers as strings, so that chunk 10 comes before chunk 2."""
    return [chunk for _, chunk in sorted(enumerate(_texts(text, size, overlap)), key=lambda pair: str(pair[0]))]


@mutant("drops-short-tail", "chunking.no-loss", **BYTES)
def drops_short_tail(text: str, size: int, overlap: int) -> list[str]:
    """Drops a last chunk that is under a quarter of the size."""
    chunks = _texts(text, size, overlap)
    return chunks[:-1] if len(chunks) > 1 and len(chunks[-1]) * 4 <= size else chunks


@mutant("drops-duplicates", "chunking.no-loss", **BYTES)
def drops_duplicates(text: str, size: int, overlap: int) -> list[str]:
    """Returns equal chunks only once."""
    return list(dict.fromkeys(_texts(text, size, overlap)))


@mutant("strips-chunks", "chunking.no-loss", **BYTES)
def strips_chunks(text: str, size: int, overlap: int) -> list[str]:
    """Trims whitespace, though it promises to preserve it."""
    return [chunk.strip() for chunk in _texts(text, size, overlap) if chunk.strip()]


@mutant("counts-characters", "chunking.size-bound", **BYTES)
def counts_characters(text: str, size: int, overlap: int) -> list[str]:
    """Counts characters where it promises bytes."""
    _REFERENCE.check_options(size, overlap)
    return [text[start : start + size] for start in range(0, len(text), size)]


@mutant("soft-never-splits-lines", "chunking.size-bound", size="soft")
def soft_never_splits_lines(text: str, size: int, overlap: int) -> list[str]:
    """Leaves a long line whole, though it has spaces to split at."""
    _REFERENCE.check_options(size, overlap)
    return text.splitlines(keepends=True)


@mutant("overlaps-too-much", "chunking.overlap-bound", ranges="a3s-fixed")
class OverlapsTooMuch(FixedChunker):
    """Rounds the next start down to a character, not up."""

    def next_start(self, data: bytes, start: int, end: int, overlap: int) -> int:
        return max(boundary_before(data, max(0, end - overlap)), boundary_after(data, start + 1))


@mutant("overlaps-too-little", "chunking.overlap-exact", ranges="a3s-fixed")
class OverlapsTooLittle(FixedChunker):
    """Shares one byte less than it was asked to."""

    def next_start(self, data: bytes, start: int, end: int, overlap: int) -> int:
        return super().next_start(data, start, end, max(0, overlap - 1))


@mutant("offsets-in-characters", "chunking.offsets-match", **BYTES)
def offsets_in_characters(text: str, size: int, overlap: int) -> list[Chunk]:
    """Gives offsets in characters where it promises bytes."""
    data = text.encode()
    return [Chunk(chunk.text, len(data[: chunk.start].decode())) for chunk in _placed(text, size, overlap)]


@mutant("finds-first-copy", "chunking.offsets-cover", **BYTES)
def finds_first_copy(text: str, size: int, overlap: int) -> list[Chunk]:
    """Finds each chunk's start by searching the text, and so may point at an earlier copy."""
    return [Chunk(chunk, text.encode().find(chunk.encode())) for chunk in _texts(text, size, overlap)]


@mutant("caps-silently", "chunking.count-lower-bound", **BYTES)
def caps_silently(text: str, size: int, overlap: int) -> list[str]:
    """Stops at 128 chunks without a word."""
    return _texts(text, size, overlap)[:128]


@mutant("windows-fall-short", "chunking.count-upper-bound", windows="full", **BYTES)
def windows_fall_short(text: str, size: int, overlap: int) -> list[str]:
    """Promises full windows, but ends them at separators."""
    return _texts(text, size, overlap)


@mutant("packs-a-third", "chunking.packed", packing="greedy", overlap="none")
def packs_a_third(text: str, size: int, overlap: int) -> list[str]:
    """Counts each character three times toward the size."""
    _REFERENCE.check_options(size, overlap)
    return [text[start : start + -(-size // 3)] for start in range(0, len(text), -(-size // 3))]


@mutant("never-joins-lines", "chunking.packed", packing="greedy", **BYTES)
def never_joins_lines(text: str, size: int, overlap: int) -> list[str]:
    """Starts a chunk at each line, however short."""
    _REFERENCE.check_options(size, overlap)
    return [chunk for line in text.splitlines(keepends=True) for chunk in _texts(line, size, overlap)]


@mutant("overlaps-only-once", "chunking.overlap-used", overlap="some")
def overlaps_only_once(text: str, size: int, overlap: int) -> list[str]:
    """Gives an overlap at the first cut, and at no other."""
    return _windows(text, size, overlap)[:1] + _windows(text[size - overlap :] * (len(text) > size), size, 0)


@mutant("ignores-overlap", "chunking.overlap-effect")
def ignores_overlap(text: str, size: int, overlap: int) -> list[str]:
    """Takes an overlap, and never gives one."""
    _REFERENCE.check_options(size, overlap)
    return _windows(text, size, 0)


@mutant("fills-a-tenth", "chunking.size-effect")
def fills_a_tenth(text: str, size: int, overlap: int) -> list[str]:
    """Makes chunks a tenth of the size."""
    _REFERENCE.check_options(size, overlap)
    return _windows(text, size // 10 + 1, overlap // 10)


@mutant("refuses-large-sizes", "chunking.sound-options")
def refuses_large_sizes(text: str, size: int, overlap: int) -> list[str]:
    """Refuses every size over 100."""
    if size > 100:
        raise ValueError("the size is too large")
    return _windows(text, size, overlap)


@mutant("reads-only-the-start", "chunking.no-loss")
def reads_only_the_start(text: str, size: int, overlap: int) -> list[str]:
    """Loses all that follows the first 50,000 characters."""
    return _windows(text[:50_000], size, overlap)


@mutant("ends-with-empty-chunk", "chunking.no-empty-chunk", **BYTES)
def ends_with_empty_chunk(text: str, size: int, overlap: int) -> list[str]:
    """Flushes its buffer once more after a final line feed."""
    return _texts(text, size, overlap) + [""] * text.endswith("\n")


@mutant("repeats-tail", "chunking.no-repeated-chunk", overlap="exact")
def repeats_tail(text: str, size: int, overlap: int) -> list[str]:
    """Goes on stepping after a window has reached the end."""
    _REFERENCE.check_options(size, overlap)
    return [text[start : start + size] for start in range(0, len(text), size - overlap)]


@mutant("clamps-overlap", "chunking.bad-options", **BYTES)
def clamps_overlap(text: str, size: int, overlap: int) -> list[str]:
    """Quietly lowers an overlap that is not below the size."""
    return _texts(text, size, min(overlap, size - 1))


@mutant("cap-off-by-one", "chunking.a3s-refusals", ranges="a3s-recursive")
def cap_off_by_one() -> RecursiveChunker:
    """Refuses a text that needs exactly 128 chunks."""
    return RecursiveChunker(max_chunks=127)


@mutant("pulls-back-too-far", "chunking.a3s-ranges", ranges="a3s-recursive")
class PullsBackTooFar(RecursiveChunker):
    """Takes a separator that ends one byte short of the least length."""

    def pull_back(self, data: bytes, start: int, end: int, least: int) -> int:
        return super().pull_back(data, start, end, least - 1)


@mutant("ends-lines-at-cr", "chunking.a3s-ranges", ranges="a3s-lines")
class EndsLinesAtCr(LineChunker):
    """Takes a lone CR for the end of a line."""

    def line_end(self, data: bytes, start: int) -> int:
        return start + len(data[start : super().line_end(data, start)].splitlines(keepends=True)[0])


@mutant("packs-81-lines", "chunking.a3s-ranges", ranges="a3s-lines")
def packs_81_lines() -> LineChunker:
    """Puts one line too many in a chunk."""
    return LineChunker(max_lines=81)


@mutant("chunker-drifts", "chunking.snapshot", ranges="a3s-recursive", max_chunks=0, min_size=1)
def drifts() -> RecursiveChunker:
    """No longer prefers paragraph breaks."""
    return RecursiveChunker(max_chunks=0, min_size=1, separators=(" ",))


@mutant("counts-words-as-tokens", "chunking.size-bound", size_unit="token")
class CountsWordsAsTokens(TokenChunker):
    """Takes each word for one token."""

    def fits(self, chunk: str, size: int) -> bool:
        return len(chunk.split()) <= size


@mutant("adds-up-token-counts", "chunking.size-bound", size_unit="token")
class AddsUpTokenCounts(TokenChunker):
    """Adds up the counts of a chunk's words, and never counts the joined text."""

    def fits(self, chunk: str, size: int) -> bool:
        return sum(map(self.count_tokens, chunk.split())) <= size


@mutant("trims-after-counting", "chunking.size-bound", size_unit="token")
class TrimsAfterCounting(TokenChunker):
    """Trims a chunk once it is counted, though a word may have more tokens without its space."""

    def split(self, text: str, size: int, overlap: int = 0) -> list[Chunk]:
        trimmed = ((chunk.text or "").strip() for chunk in super().split(text, size, overlap))
        return [Chunk(chunk) for chunk in trimmed if chunk]


@mutant("forgets-special-tokens", "chunking.size-bound", size_unit="token")
class ForgetsSpecialTokens:
    """Leaves no room for the two tokens that the model adds to every text."""

    def split(self, text: str, size: int, overlap: int) -> list[Chunk]:
        return TokenChunker().split(text, size, overlap)

    def count_tokens(self, text: str) -> int:
        return toy_count(text) + 2


@mutant("ignores-overlap-in-tokens", "chunking.overlap-effect", size_unit="token")
class IgnoresOverlapInTokens(TokenChunker):
    """Takes an overlap in tokens, and never gives one."""

    def shared(self, chunk: str, overlap: int) -> int:
        return 0


@mutant("overlaps-a-token-more", "chunking.overlap-bound", size_unit="token")
class OverlapsATokenMore(TokenChunker):
    """Repeats one token more than the overlap, where there is one."""

    def shared(self, chunk: str, overlap: int) -> int:
        return super().shared(chunk, overlap and overlap + 1)
