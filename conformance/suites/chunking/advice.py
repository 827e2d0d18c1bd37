"""Which one capability makes a failure lawful. A shrunk case is too small to show a habit, so prose is split too."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

import msgspec

from conformance.contracts.chunking import Chunker, ChunkerCaps
from conformance.contracts.values import MalformedReply, Unavailable
from conformance.engine import codec
from conformance.engine.calling import Raised
from conformance.engine.check import AnyCheck, Violation
from conformance.suites.chunking import checks, effects
from conformance.suites.chunking.case import Split
from conformance.suites.chunking.running import run
from conformance.suites.chunking.trace import Chunks

# What will do for each of these checks, if the chunker has no habit that explains more.
_WAIVERS = {
    effects.sound_options.id: "options=some",
    effects.size_effect.id: "packing=any",
    effects.overlap_effect.id: "overlap=at_most",
}
_RULES = (checks.size_bound, checks.overlap_bound, checks.offsets_match, *effects.RULES)
# The first that fits is named, so those that waive least come first.
_HABITS = (
    *("special_tokens=false", "size_unit=token", "size_unit=word", "size_unit=spaced", "overlap_unit=word"),
    *("offset_unit=byte", "offset_unit=utf16", "offset_unit=word", "overlap=none", "size=soft", "overlap=at_most"),
    *("pieces=word", "pieces=sentence", "pieces=line", "pieces=paragraph", "packing=any"),
)
_LONG_WORD = "café" * 20
_NESTED = f"The tide turns. Pilots wait\nfor the signal. Nobody sails 🚢 alone.\nFog ends it.\n\nSee {_LONG_WORD} now."
_NESTED_CASES = [Split(_NESTED, size, overlap) for size, overlap in ((4, 0), (24, 8), (64, 0))]
_PROSE = (
    *_NESTED_CASES,
    *(Split(mark.join(f"Pier {at} ends" for at in range(90)), 240, 120) for mark in (" ", ". ", ".\n", ".\n\n")),
)
# Where such a piece may end in that prose, which has none that is longer than the size.
_ENDS = {"word": r"\.?\s", "sentence": r"\.\s", "line": r"\.?\n", "paragraph": r"\.?\n\n"}


def advice(chunker: Chunker, case: Split, check: str, caps: ChunkerCaps) -> str | None:
    if caps.a3s or check not in (rule.id for rule in _RULES):
        return None
    # Refusing some options is a habit apart, which must not hide another.
    rules = [rule for rule in _RULES if rule is not effects.sound_options or rule.id == check]
    too_long = check == checks.size_bound.id
    with suppress(Raised, MalformedReply, Unavailable):
        # A fault that prose does not show is no habit.
        for habit, relaxed in () if _keeps(rules, chunker, _PROSE, caps) else _relaxed(chunker, caps, too_long):
            if _keeps(rules, chunker, (case, *_PROSE), relaxed):
                return habit
    return _WAIVERS.get(check)


def _relaxed(chunker: Chunker, caps: ChunkerCaps, too_long: bool) -> Iterator[tuple[str, ChunkerCaps]]:
    declared, traces = codec.encode(caps), [run(chunker, case.within(caps), caps) for case in _PROSE]
    if caps.overlap_unit == caps.size_unit:
        declared.pop("overlap_unit", None)
    for habit in _HABITS:
        key, value = habit.split("=")
        if key in declared or (value == "token" and not hasattr(chunker, "count_tokens")):
            continue
        # Any chunker would pass as one that has no overlap, since it is then never asked for one.
        if value == "none" and any(len(shared) > 1 for trace in traces for shared in trace.shared):
            continue
        # A chunker that cuts a word has no habit of keeping pieces whole that could excuse its size.
        if too_long and key in ("size", "pieces") and not any(_LONG_WORD in "\0".join(at.texts) for at in traces):
            continue
        if key == "pieces" and not all(_cuts_only_at(_ENDS[value], trace) for trace in traces[len(_NESTED_CASES) :]):
            continue
        with suppress(msgspec.ValidationError):
            yield habit, msgspec.convert(ChunkerCaps.implied({**declared, key: value}), ChunkerCaps, strict=False)


def _cuts_only_at(end: str, trace: Chunks) -> bool:
    text = trace.case.text
    if not re.search(end, text):  # one long piece, which it may have to cut
        return True
    bodies = (re.escape(chunk.strip().removesuffix(".")) for chunk in trace.texts)
    return all(re.search(rf"{body}(?:{end}|\Z)", text) for body in bodies)


def _keeps(rules: Sequence[AnyCheck], chunker: Chunker, cases: Iterable[Split], caps: ChunkerCaps) -> bool:
    try:
        for case in (each.within(caps) for each in cases):
            trace = run(chunker, case, caps)
            for rule in rules:
                if rule.holds and rule.claimed(caps):
                    rule.holds(case, trace, caps)
    except (Violation, Unavailable):
        return False
    return True
