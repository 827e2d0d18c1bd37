"""What a splitter gave for a document, and the readings of it that the checks share."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from conformance.contracts.documents import Passage
from conformance.engine.display import show
from conformance.suites.batches import Batch
from conformance.suites.documents.case import Document
from conformance.suites.documents.data import Pair, Place, leaves
from conformance.suites.documents.finding import Found
from conformance.suites.documents.outline import Outline


@dataclass(frozen=True)
class Passages:
    case: Document
    outline: Outline
    measure: Callable[[str], int]
    chunks: tuple[Passage, ...] = ()
    # The same call's, after a document that had the foreign words.
    again: tuple[Passage, ...] = ()
    foreign: frozenset[str] = frozenset()
    refusal: str | None = None
    batch: Batch = field(default_factory=Batch)

    @property
    def has_words(self) -> bool:
        return self.refusal is None and self.case.format != "json"

    @property
    def has_pairs(self) -> bool:
        return self.refusal is None and self.case.format == "json"

    @cached_property
    def found(self) -> Found:
        return Found(self.outline, self.chunks if self.has_words else ())

    @cached_property
    def wanted_leaves(self) -> list[tuple[Pair, Place]]:
        return list(leaves(json.loads(self.outline.text), self.outline.caps)) if self.has_pairs else []

    @cached_property
    def given_leaves(self) -> list[list[tuple[Pair, Place]] | None]:
        """For each chunk; None for one that is not JSON."""
        return [self._leaves(chunk.text) for chunk in self.chunks] if self.has_pairs else []

    def _leaves(self, text: str) -> list[tuple[Pair, Place]] | None:
        try:
            return list(leaves(json.loads(text), self.outline.caps))
        except (ValueError, RecursionError):
            return None

    def chunk(self, number: int) -> str:
        """For a message."""
        return f"chunk {number} is {shown(self.chunks[number])}"

    def listed(self) -> str:
        if len(self.chunks) > 4:
            return f"there are {len(self.chunks):,} chunks"
        return f"the chunks are {', '.join(map(shown, self.chunks))}" if self.chunks else "there are no chunks"


def shown(chunk: Passage) -> str:
    return show(chunk.text, 120) + (f" under {show(chunk.headings, 100)}" if chunk.headings else "")
