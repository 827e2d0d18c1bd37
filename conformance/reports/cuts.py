"""The snapshot of a user's files: where each was cut, without its text. And how two of those differ."""

import json
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise, zip_longest
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, to_builtins

from conformance.contracts.values import JsonObject, Value
from conformance.engine.display import plural
from conformance.engine.suite import Piece
from conformance.reports.changes import Shape, in_words

FAILED = "failed: "
_NAMED_FILES = 20
_DRAWN_CHUNKS = 200
_BARS = 16
_SPAN = re.compile(r"(\d+)-(\d+)")
# `START-END:SIZE:DIGEST` for each chunk, as one string: files are many, and nearly all are compared and found equal.
Cuts = Annotated[str, Meta(pattern=rf"^({FAILED}.*|((-?\d+--?\d+|\?):\d+:[0-9a-f]{{8}}( |$))*+)$")]


class Cleaned(Value):
    """What the subject's `clean` did to a file."""

    characters: int
    removed: int
    # `split` cleaned it itself.
    by_split: bool = False


class Deployment(Value):
    # The size and overlap in the subject's signature.
    defaults: tuple[int, int] | None = None


class FileCuts(Value):
    digest: str
    # One for each window.
    chunks: tuple[Cuts, ...]
    cleaned: Cleaned | None = None


class CorpusSnapshot(Value):
    schema_version: Literal[1]
    files: dict[str, FileCuts]
    # None in those of an earlier release, which were cut at the kit's sizes, and not cleaned.
    deployment: Deployment | None = None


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


def snapshot_text(files: Mapping[str, FileCuts], deployment: Deployment | None) -> str:
    """A line for each file, so that a diff names the files that changed."""
    lines = (f"    {json.dumps(name)}: {json.dumps(to_builtins(file))}" for name, file in sorted(files.items()))
    head = f'{{\n  "schemaVersion": 1,\n  "deployment": {json.dumps(to_builtins(deployment))},\n  "files": {{\n'
    return head + ",\n".join(lines) + "\n  }\n}\n"


def changed_defaults(was: Deployment | None, now: Deployment | None) -> list[str]:
    if not (was and now) or was.defaults == now.defaults:
        return []
    if not (was.defaults and now.defaults):
        size, overlap = was.defaults or now.defaults or (0, 0)
        return [
            f"the signature {'now has' if now.defaults else 'lost its'} defaults, size {size} and overlap {overlap}"
        ]
    pairs = zip(("size", "overlap"), was.defaults, now.defaults, strict=True)
    return [f"the default {name} went from {old} to {new}" for name, old, new in pairs if old != new]


def described(
    pairs: Mapping[str, tuple[FileCuts, FileCuts]], causes: Sequence[str] = ()
) -> tuple[list[str], JsonObject]:
    """Lines for a person, and what the HTML report draws. `pairs` has each file whose text is as it was."""
    changed = {name: pair for name, pair in sorted(pairs.items()) if pair[0] != pair[1]}
    before, after = (_sizes(pair[side] for pair in pairs.values()) for side in (0, 1))
    counts = f"{plural(before.total(), 'chunk')} -> {after.total():,}"
    lines = [*causes, *_in_words(changed)]
    lines.append(f"the chunker changed: {len(changed):,} of {plural(len(pairs), 'file')} differ, {counts}")
    drawn = []
    for name, (was, now) in list(changed.items())[:_NAMED_FILES]:
        windows = zip_longest(was.chunks, now.chunks, fillvalue="")
        old, new = next((pair for pair in windows if pair[0] != pair[1]), (was.chunks[0], was.chunks[0]))
        at, words = _first_change(old, new) if old != new else (0, "the same chunks, but it is cleaned otherwise")
        lines.append(f"{name}: {words}")
        start = max(0, at - _DRAWN_CHUNKS // 4)
        sides = ([cut.size for cut in _parsed(cuts)][start : start + _DRAWN_CHUNKS] for cuts in (old, new))
        drawn.append({"name": name, "from": start, "at": at, **dict(zip(("before", "after"), sides, strict=True))})
    if len(changed) > _NAMED_FILES:
        lines.append(f"and {len(changed) - _NAMED_FILES:,} more; the JSON report names them")
    return lines, {"changed": list(changed), "files": drawn, "spread": list(_spread(before, after))}


def _in_words(changed: Mapping[str, tuple[FileCuts, FileCuts]]) -> Iterator[str]:
    failing = {name: now.chunks[0] for name, (was, now) in changed.items() if _failed(now) and not _failed(was)}
    if failing:
        cause = min(failing.values()).removeprefix(FAILED)
        yield f"it now fails on {plural(len(failing), 'file')} ({cause}); `conformance run` shrinks the failure"
    sound = {name: pair for name, pair in changed.items() if not any(map(_failed, pair))}
    # Other cleaning moves all cuts, so it is the one cause to name.
    yield from list(_cleaning(sound)) or in_words(*(_shape(pair[side] for pair in sound.values()) for side in (0, 1)))


def _failed(file: FileCuts) -> bool:
    return any(cuts.startswith(FAILED) for cuts in file.chunks)


def _cleaning(changed: Mapping[str, tuple[FileCuts, FileCuts]]) -> Iterator[str]:
    both = {name: (was.cleaned, now.cleaned) for name, (was, now) in changed.items() if was.cleaned and now.cleaned}
    if changed and not both and any(was.cleaned != now.cleaned for was, now in changed.values()):
        gained = any(now.cleaned for _, now in changed.values())
        yield f"the subject {'now' if gained else 'no longer'} has a clean(text)"
    elif other := {name: (was, now) for name, (was, now) in both.items() if was.removed != now.removed}:
        name = max(other, key=lambda name: abs(other[name][1].removed - other[name][0].removed))
        was, now = other[name]
        more = now.removed - was.removed
        what = "eats text in" if more > now.characters / 10 else f"removes {'more' if more > 0 else 'less'} from"
        most = f"it removes {now.removed:,} of the {now.characters:,} characters of {name}; before, {was.removed:,}"
        yield f"clean {what} {plural(len(other), 'file')}: {most}"
    elif lapsed := sum(was.by_split > now.by_split for was, now in both.values()):
        yield f"split no longer gives what clean leaves of {plural(lapsed, 'file')}; does it still call clean?"


def _shape(files: Iterable[FileCuts]) -> Shape:
    shape = Shape()
    for cuts in (_parsed(window) for file in files for window in file.chunks):
        spans = [found and (int(found[1]), int(found[2])) for found in (_SPAN.fullmatch(cut.place) for cut in cuts)]
        near = ((one, two) for one, two in pairwise(spans) if one and two and one[0] < one[1])
        shape.add([cut.size for cut in cuts], (max(0, one[1] - two[0]) / (one[1] - one[0]) for one, two in near))
    return shape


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
