"""The snapshot of a user's files: where each was cut, without its text. And how two of those differ."""

import json
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta

from conformance.contracts.values import JsonObject, Value
from conformance.engine.display import plural
from conformance.engine.suite import Piece

FAILED = "failed: "
_NAMED_FILES = 20
_DRAWN_CHUNKS = 200
_BARS = 16
# `START-END:SIZE:DIGEST` for each chunk, as one string: files are many, and nearly all are compared and found equal.
Cuts = Annotated[str, Meta(pattern=rf"^({FAILED}.*|((-?\d+--?\d+|\?):\d+:[0-9a-f]{{8}}( |$))*+)$")]


class FileCuts(Value):
    digest: str
    # One for each window.
    chunks: tuple[Cuts, ...]


class CorpusSnapshot(Value):
    schema_version: Literal[1]
    files: dict[str, FileCuts]


class Cut(NamedTuple):
    place: str
    size: int
    digest: str


def cuts_of(pieces: Iterable[Piece]) -> str:
    cuts = []
    for piece in pieces:
        place = "?" if piece.start is None or piece.end is None else f"{piece.start}-{piece.end}"
        cuts.append(f"{place}:{len(piece.text)}:{zlib.crc32(piece.text.encode('utf-8', 'surrogatepass')):08x}")
    return " ".join(cuts)


def snapshot_text(files: Mapping[str, FileCuts]) -> str:
    """A line for each file, so that a diff names the files that changed."""
    lines = (
        f"    {json.dumps(name)}: {json.dumps({'digest': file.digest, 'chunks': file.chunks})}"
        for name, file in sorted(files.items())
    )
    return '{\n  "schemaVersion": 1,\n  "files": {\n' + ",\n".join(lines) + "\n  }\n}\n"


def described(pairs: Mapping[str, tuple[FileCuts, FileCuts]]) -> tuple[list[str], JsonObject]:
    """Lines for a person, and what the HTML report draws. `pairs` has each file whose text is as it was."""
    changed = {name: pair for name, pair in sorted(pairs.items()) if pair[0] != pair[1]}
    before, after = (_sizes(pair[side] for pair in pairs.values()) for side in (0, 1))
    counts = f"{plural(before.total(), 'chunk')} -> {after.total():,}"
    lines = [f"the chunker changed: {len(changed):,} of {plural(len(pairs), 'file')} differ, {counts}"]
    drawn = []
    for name, (was, now) in list(changed.items())[:_NAMED_FILES]:
        old, new = next(pair for pair in zip_longest(was.chunks, now.chunks, fillvalue="") if pair[0] != pair[1])
        at, words = _first_change(old, new)
        lines.append(f"{name}: {words}")
        start = max(0, at - _DRAWN_CHUNKS // 4)
        sides = ([cut.size for cut in _parsed(cuts)][start : start + _DRAWN_CHUNKS] for cuts in (old, new))
        drawn.append({"name": name, "from": start, "at": at, **dict(zip(("before", "after"), sides, strict=True))})
    if len(changed) > _NAMED_FILES:
        lines.append(f"and {len(changed) - _NAMED_FILES:,} more; the JSON report names them")
    return lines, {"changed": list(changed), "files": drawn, "spread": list(_spread(before, after))}


def _parsed(cuts: str) -> list[Cut]:
    fields = () if cuts.startswith(FAILED) else (each.split(":") for each in cuts.split())
    return [Cut(place, int(size), digest) for place, size, digest in fields]


def _first_change(old: str, new: str) -> tuple[int, str]:
    was, now = _parsed(old), _parsed(new)
    counts = " -> ".join(
        text if text.startswith(FAILED) else plural(len(cuts), "chunk") for text, cuts in ((old, was), (new, now))
    )
    if old.startswith(FAILED) or new.startswith(FAILED):
        return 0, counts
    at, (first, second) = next(
        ((at, pair) for at, pair in enumerate(zip_longest(was, now)) if pair[0] != pair[1]), (0, (None, None))
    )
    if first and second and first[:2] == second[:2]:
        return at, f"{counts}; chunk {at}, {_place(first)}, has another text"
    return at, f"{counts}; chunk {at} was {_place(first)}, and is {_place(second)}"


def _place(cut: Cut | None) -> str:
    return (
        "absent" if cut is None else f"{plural(cut.size, 'character')} long" if cut.place == "?" else f"at {cut.place}"
    )


def _sizes(files: Iterable[FileCuts]) -> Counter[int]:
    return Counter(cut.size for file in files for cuts in file.chunks for cut in _parsed(cuts))


def _spread(before: Counter[int], after: Counter[int]) -> Iterator[Sequence[int]]:
    """For each range of sizes: its least and greatest, and how many chunks it held before and after."""
    step = max([0, *before, *after]) // _BARS + 1
    for low in range(0, max([0, *before, *after]) + 1, step):
        counts = (sum(count for size, count in side.items() if low <= size < low + step) for side in (before, after))
        yield [low, low + step - 1, *counts]
