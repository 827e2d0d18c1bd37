"""What a chunker returned for a case, read against the text. The checks share these readings."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

from conformance.contracts.chunking import Chunk, ChunkerCaps, SizeUnit
from conformance.engine.display import show
from conformance.engine.suite import Cleaning
from conformance.suites.batches import Batch
from conformance.suites.chunking import a3s, plain
from conformance.suites.chunking.case import Outcome, Split
from conformance.suites.chunking.counts import Counts
from conformance.suites.chunking.placement import Constraints, misfit
from conformance.suites.chunking.ruler import PYTHON_WORD, Blanks, Ruler, length

_WHATEVER_THE_HABIT = ("accepted", "has_offsets", "texts", "spans", "longest_pieces", "_rulers", "_blanks")


@dataclass(frozen=True)
class Chunks:
    # With the cleaned text, if the chunker has a `clean`.
    case: Split
    caps: ChunkerCaps
    outcome: Outcome
    again: Outcome
    # The outcomes of the case's other call, before and after.
    others: tuple[Outcome, Outcome] | None = None
    # What the chunker is taken to mean by a word.
    word: re.Pattern[str] = PYTHON_WORD
    counts: Counts = field(default_factory=Counts)
    batch: Batch = field(default_factory=Batch)
    cleaning: Cleaning | None = None
    was_dirty: bool = False
    # The kind and message of each loss of plain prose to `clean`. None if the case could not tell.
    losses: tuple[tuple[str, str], ...] | None = None

    @property
    def named(self) -> str:
        """The text, for a message."""
        return f"the cleaned text, {show(self.case.text, 60)}" if self.was_dirty else "the text"

    @cached_property
    def accepted(self) -> bool:
        """Sound options gave chunks, so there is something to hold against the text."""
        return self.outcome.refusal is None and not self.case.bad_options(self.caps)

    @property
    def chunks(self) -> tuple[Chunk, ...]:
        return self.outcome.chunks if self.accepted else ()

    @cached_property
    def has_offsets(self) -> bool:
        return any(chunk.start is not None for chunk in self.chunks)

    @cached_property
    def texts(self) -> list[str]:
        at = self.ruler(self.caps.offset_unit).position if self.has_offsets else None
        return [
            self.case.text[at(chunk.start or 0) : at(chunk.end or 0, end=True)]
            if chunk.text is None and at
            else chunk.text or ""
            for chunk in self.chunks
        ]

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        """Where the offsets put each chunk that is not empty, in code points."""
        ruler = self.ruler(self.caps.offset_unit)
        starts = (ruler.position(chunk.start or 0) for chunk in self.chunks)
        return [(start, start + len(text)) for start, text in zip(starts, self.anchored, strict=True) if text]

    @property
    def anchored(self) -> list[str]:
        """The part of each chunk that its start offset points at."""
        return list(map(self._trimmed, self.texts)) if self.caps.offset_unit == "word" else self.texts

    @property
    def overlap(self) -> int:
        return 0 if self.caps.overlap == "none" else self.case.overlap

    @cached_property
    def a3s_ranges(self) -> list[tuple[int, int]] | str:
        return a3s.expected(self.case, self.caps, self.ruler("byte"))

    def under(self, caps: ChunkerCaps) -> "Chunks":
        """For a habit's capabilities, which leave the units as they are. What does not depend on them is kept."""
        stricter = replace(self, caps=caps)
        vars(stricter).update((name, vars(self)[name]) for name in _WHATEVER_THE_HABIT if name in vars(self))
        return stricter

    def ruler(self, unit: SizeUnit) -> Ruler:
        if unit not in self._rulers:
            self._rulers[unit] = Ruler(self.case.text, unit, self.word)
        return self._rulers[unit]

    def size(self, chunk: str) -> int:
        unit = self.caps.size_unit
        return self.counts.tokens[chunk] if unit == "token" else length(chunk, unit, self.word)

    def bare(self, text: str, unit: SizeUnit) -> int:
        """Its length without special tokens."""
        return self.counts.tokens[text] - self.special if unit == "token" else length(text, unit, self.word)

    @property
    def special(self) -> int:
        """How many tokens are added to every text."""
        return self.counts.tokens.get("", 0)

    @cached_property
    def longest_pieces(self) -> list[str]:
        return plain.longest_pieces(self.case.text) if self.accepted else []

    @cached_property
    def shared(self) -> list[str]:
        return plain.shared_texts(self.texts) if self.longest_pieces and self.overlap else []

    def repeated(self, chunk: str) -> int:
        """How many characters of its start may be overlap."""
        if self.caps.overlap_unit == "token":
            return self.counts.repeats[chunk]
        return Ruler(chunk, self.caps.overlap_unit, self.word).forward(0, self.overlap)

    def covered(self, end: int) -> int:
        """How far the text is accounted for once a chunk has ended here."""
        return self._blanks.skip(end) if self.caps.whitespace == "trimmed" else end

    @cached_property
    def covering(self) -> Constraints:
        return Constraints(latest=lambda _, end: self.covered(end), first=self.covered(0))

    @cached_property
    def bounded(self) -> Constraints:
        if self.caps.overlap_unit == "token":
            return replace(self.covering, earliest=lambda start, end: end - self._reach(self.case.text[start:end]))
        ruler = self.ruler(self.caps.overlap_unit)
        return replace(self.covering, earliest=lambda _, end: ruler.back(end, self.overlap))

    @cached_property
    def exact(self) -> Constraints:
        ruler, size = self.ruler(self.caps.overlap_unit), len(self.case.text)
        # Whitespace is no part of a word, so an overlap in words may begin on either side of it.
        skip = self._blanks.skip if self.caps.overlap_unit == "word" else self.covered

        def latest(start: int, end: int) -> int:
            if (reach := self.covered(end)) == size:
                return size
            return min(reach, skip(max(start + 1, ruler.back(reach, self.overlap))))

        return replace(self.bounded, latest=latest)

    @cached_property
    def sound(self) -> bool:
        """The usual case, in which one placement answers every check."""
        return not self.accepted or self._misfit(replace(self.bounded, ends_advance=True)) is None

    @cached_property
    def gains_replacements(self) -> bool:
        """The chunks hold more U+FFFD than the text, and an overlap does not explain that."""
        copies = -(-self.case.size // (self.case.size - self.overlap))
        gains = sum(text.count("\ufffd") for text in self.texts) > copies * self.case.text.count("\ufffd")
        return gains and not self.sound and self.misfit(self.covering) is not None

    def misfit(self, rules: Constraints) -> int | None:
        """The index of a chunk that no placement under these rules can hold."""
        if (index := self._misfit(rules)) is None or rules.latest is None or rules.ends_advance:
            return index
        # A chunk may lie inside the one before it. That one then sets how far the text is covered.
        outer = [text for before, text in pairwise(["", *self.texts]) if text and not self._nested(text, before)]
        return None if len(outer) < len(self.texts) and misfit(self.case.text, outer, rules) is None else index

    def _nested(self, text: str, before: str) -> bool:
        found = before.rfind(text, 0, -1)
        if self.caps.overlap_unit == "token":
            return found >= 0 and len(before) - found <= self._reach(before)
        return found >= 0 and length(before[found:], self.caps.overlap_unit, self.word) <= self.overlap

    def _reach(self, chunk: str) -> int:
        # A report's picture has no counts.
        return self.counts.reach.get(chunk, len(chunk) if self.overlap else 0)

    def _trimmed(self, text: str) -> str:
        words = list(self.word.finditer(text))
        return text[words[0].start() : words[-1].end()] if words else ""

    def _misfit(self, rules: Constraints) -> int | None:
        filled = [index for index, text in enumerate(self.texts) if text]
        stuck = misfit(self.case.text, [self.texts[index] for index in filled], rules)
        return filled[stuck] if stuck is not None and filled else stuck

    @cached_property
    def _rulers(self) -> dict[SizeUnit, Ruler]:
        return {}

    @cached_property
    def _blanks(self) -> Blanks:
        return Blanks(self.case.text)
