"""The chunking suite."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from conformance.contracts.chunking import Chunker, ChunkerCaps
from conformance.contracts.values import JsonObject
from conformance.engine import codec
from conformance.engine.check import AnyCheck
from conformance.engine.files import shipped
from conformance.engine.habits import Habit, Reading
from conformance.engine.results import Finding
from conformance.engine.suite import REFUSED, Adapted, Cleaning, Piece, TextSuite
from conformance.suites import batches
from conformance.suites.chunking import a3s, adapting, checks, cleaning, effects, languages, neighbours, running
from conformance.suites.chunking.advice import advice
from conformance.suites.chunking.case import Split
from conformance.suites.chunking.pieces import pieces
from conformance.suites.chunking.ruler import without_blanks
from conformance.suites.chunking.script import script
from conformance.suites.chunking.trace import Chunks

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

# A refusal needs no work, so one that takes longer than this is not prompt.
_REFUSAL_SECONDS = 2.0
_SHOWN_CHUNKS = 200
# On a shorter text, nothing but a hang explains a timeout.
_LEAST_PART = 200


class Chunking(TextSuite[Split, Chunks, ChunkerCaps]):
    name = "chunking"
    contract = Chunker
    case_type = Split
    caps_type = ChunkerCaps
    rules = (*checks.RULES, *effects.RULES, *neighbours.RULES, *batches.rules(name, checks.stateless))
    examples = 2000
    order = 1
    listing = shipped("fixtures") / "chunking.json"
    reference = f"{__name__}.reference:for_capabilities"
    # Each variant has A3S's limits. The plain one lifts them, so that it takes any file and any saved case.
    reference_capabilities = {"": {"ranges": "a3s-recursive", "max_chunks": 0, "min_size": 1}} | {
        variant: {"ranges": f"a3s-{variant}"} for variant in ("lines", "fixed", "recursive")
    }
    reference_capabilities["tokens"] = {"size_unit": "token", "whitespace": "preserved"}
    mutants = f"{__name__}.mutants"
    presets = f"{__name__}.presets"
    habits = (
        Habit("whitespace", "preserved", checks.no_loss, checks.SPLIT),
        Habit("packing", "greedy", neighbours.packed, neighbours.SAME_LEVEL, lambda caps: not caps.a3s),
        Habit("overlap", "some", neighbours.overlap_used, neighbours.ROOM, lambda caps: not caps.a3s),
    )
    # What keeps to a size in bytes does so in the other units too, so the strictest comes first.
    readings = (
        Reading("size_unit", ("byte", "utf16", "codepoint", "word"), checks.size_bound),
        Reading("offset_unit", ("codepoint", "byte", "utf16"), checks.offsets_match),
    )

    def is_method(self, function: object) -> bool:
        return adapting.is_split(function)

    def adapt(self, target: object) -> Adapted | None:
        return adapting.adapt(target)

    def set_up(self, subject: Chunker, caps: ChunkerCaps) -> None:
        if caps.tokens:
            running.counter(subject, caps)

    def strategy(self, caps: ChunkerCaps) -> "SearchStrategy[Split]":
        from conformance.suites.chunking.strategies import splits

        return splits(caps)

    def run(self, subject: Chunker, case: Split, caps: ChunkerCaps) -> Chunks:
        return languages.reading(running.run(subject, case, caps))

    def under(self, trace: Chunks, caps: ChunkerCaps) -> Chunks:
        return trace.under(caps)

    def fixed(self, caps: ChunkerCaps, fixtures: Path | None) -> Mapping[str, Split]:
        cases = super().fixed(caps, fixtures).items()
        return {name: (_in_tokens(case) if caps.size_unit == "token" else case).within(caps) for name, case in cases}

    def from_text(self, text: str, caps: ChunkerCaps, windows: tuple[tuple[int, int], ...]) -> list[Split]:
        usual = (100, 12) if caps.size_unit in ("word", "spaced") else (512, 64)
        return [Split(text, size, overlap).within(caps) for size, overlap in windows or (usual,)]

    def pieces(self, subject: Chunker, case: Split, caps: ChunkerCaps) -> list[Piece]:
        return pieces(subject, case, case.text, caps)

    def as_deployed(self, subject: Chunker, case: Split, caps: ChunkerCaps) -> tuple[list[Piece], Cleaning | None]:
        if not (cleaned := cleaning.cleaning(subject, case, caps)):
            return self.pieces(subject, case, caps), None
        return pieces(
            subject, replace(case, text=cleaned.text), case.text if cleaned.by_split else cleaned.text, caps
        ), cleaned

    def default_window(self, subject: Chunker) -> tuple[int, int] | None:
        return adapting.default_window(subject)

    def situations(self, case: Split, trace: Chunks, caps: ChunkerCaps) -> Iterator[str]:
        case = trace.case
        yield from [checks.HAS_CLEAN] * bool(trace.cleaning) + [checks.CLEANED_PROSE] * (trace.losses is not None)
        if case.bad_options(caps):
            yield checks.BAD_OPTIONS
        if not trace.accepted:
            yield REFUSED
        if trace.has_offsets:
            yield checks.OFFSETS
        yield from trace.batch.situations()
        yield from effects.situations(case, trace)
        if len(trace.texts) < 2:
            return
        yield checks.SPLIT
        yield from neighbours.situations(trace)
        if case.size >= 100:
            yield checks.REAL_SIZE
        if trace.overlap:
            yield checks.OVERLAP
        if trace.others:
            yield checks.OTHER_CALL
        if any(not (text[:1] + text[-1:]).isascii() for text in trace.texts):
            yield checks.WIDE_CUT
        if len(case.text) < 50_000 and (_distinct(without_blanks(case.text)) or _distinct(case.text.split(), least=4)):
            yield checks.UNIQUE

    def observe(self, case: Split, trace: Chunks, caps: ChunkerCaps) -> JsonObject:
        if trace.outcome.refusal:
            return {"refused": True}
        chunks = codec.encode(trace.outcome.chunks[:_SHOWN_CHUNKS])
        for chunk, text in zip(chunks, trace.texts, strict=False):
            chunk["text"] = text
        sizes = {"tokens": list(map(trace.size, trace.texts[:_SHOWN_CHUNKS]))} if caps.size_unit == "token" else {}
        seen: JsonObject = {"count": len(trace.outcome.chunks), "chunks": chunks, **sizes}
        if trace.cleaning and trace.was_dirty:
            seen |= {"cleaned": trace.case.text, "cleanedBy": "split" if trace.cleaning.by_split else "caller"}
        return seen

    def simpler(self, case: Split, caps: ChunkerCaps) -> Iterator[Split]:
        text, size, overlap = case.text, case.size, case.overlap
        if case.other:
            yield Split(case.other.text, case.other.size, case.other.overlap, options=case.options)
        for small in range(1, min(size, 7)):
            yield from (replace(case, size=small, overlap=shared) for shared in range(min(small, overlap) + 1))
        if size < 2:
            return
        if caps.tokens:
            yield from _few_words(case)
        # Whole windows can go without moving any later cut.
        stride = max(1, size - overlap)
        for power in reversed(range((len(text) // stride).bit_length())):
            yield replace(case, text=text[stride << power :])
        halved = re.sub(r"(?s)(.{1,3}?)\1", r"\1", text)
        for thin in (halved, text[::2], re.sub(r"(?s)(\w)\w", r"\1", text)):
            yield replace(case, text=thin, size=size // 2, overlap=overlap // 2)
        for start in range(len(text)) if len(text) <= 120 else ():
            for gone, less, shared in ((1, 1, 0), (1, 1, 1), (2, 1, 0), (2, 1, 1), (2, 2, 1), (1, 0, 1)):
                rest = text[:start] + text[start + gone :]
                yield replace(case, text=rest, size=size - less, overlap=max(0, overlap - shared))

    def advice(self, subject: Chunker, case: Split, check: str, caps: ChunkerCaps) -> str | None:
        return advice(subject, case, check, caps)

    def hang_check(self, case: Split, caps: ChunkerCaps) -> AnyCheck | None:
        if not case.bad_options(caps):
            return None
        return checks.a3s_refusals if caps.a3s else checks.bad_options

    def refusal(self, case: Split, trace: Chunks, caps: ChunkerCaps) -> str | None:
        return None if case.bad_options(caps) else trace.outcome.reason

    def must_refuse(self, case: Split, caps: ChunkerCaps) -> bool:
        return isinstance(a3s.expected(case, caps), str) if caps.a3s else bool(case.bad_options(caps))

    def script(self, case: Split, check: str, caps: ChunkerCaps) -> str | None:
        return script(case, check, caps)

    def picture(self, finding: Finding, capabilities: JsonObject) -> object:
        from conformance.suites.chunking.picture import drawing

        return drawing(finding, capabilities)

    def time_limit(self, case: Split, caps: ChunkerCaps, timeout: float) -> float:
        if case.bad_options(caps):
            return min(timeout, _REFUSAL_SECONDS)
        return timeout * (1 + len(case.text) / 100_000)

    def parts(self, case: Split) -> Iterator[Split]:
        longest = max(len(case.text), len(case.other.text) if case.other else 0)
        for step in range(40, 0, -1):
            if (end := int(longest / 2 ** (step / 2))) >= _LEAST_PART:
                other = case.other and replace(case.other, text=case.other.text[:end])
                yield replace(case, text=case.text[:end], other=other)


def _in_tokens(case: Split) -> Split:
    """A token is about four characters, and the fixed texts must still be split."""
    return replace(case, size=case.size // 4, overlap=case.overlap // 4) if case.size >= 16 else case


def _few_words(case: Split) -> Iterator[Split]:
    """Dropping a letter changes a word's tokens, so a fault that hangs on one word is kept by taking it whole."""
    words = re.findall(r"\s*\S+", case.text)
    for count in (2, 3) if len(words) <= 24 else ():
        for start in range(len(words) - count + 1):
            text = "".join(words[start : start + count])
            yield from (
                replace(case, text=text, size=size, overlap=min(case.overlap, size - 1))
                for size in range(1, min(case.size, 5))
            )


def _distinct(atoms: str | list[str], least: int = 2) -> bool:
    return len(set(atoms)) == len(atoms) >= least


SUITE = Chunking()
