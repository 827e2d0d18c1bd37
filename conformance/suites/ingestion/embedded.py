"""What a sync embedded, held to what it had to. Documents share words, so only what no change explains counts."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from conformance.suites.ingestion.case import Document
from conformance.suites.ingestion.words import stands_for, traced


def document_again(embedded: Sequence[str], unchanged: Iterable[Document], changed: Iterable[Document]) -> str | None:
    """An embedded text with a word that only unchanged documents have."""
    old, new = ({word for each in documents for word in traced(each.content)} for documents in (unchanged, changed))
    settled = old - new
    return next((text for text in embedded if not settled.isdisjoint(traced(text))), None)


def chunk_again(embedded: Sequence[str], kept: set[str], new: set[str]) -> str | None:
    """An embedded text that is a kept chunk's, and no new one's."""
    by_words = defaultdict(list)
    for each in kept | new:
        by_words[traced(each)].append(each)
    for text in filter(traced, embedded):
        chunks = [each for each in by_words[traced(text)] if stands_for(text, each)]
        if chunks and new.isdisjoint(chunks):
            return text
    return None


def never_embedded(failed: list[list[str]], embedded: Sequence[str], documents: Collection[Document]) -> str | None:
    """A document's text that was in a failed call, and in none that succeeded."""
    done = set(embedded)
    left = (text for call in failed for text in call if text.strip() and text not in done)
    return next((text for text in left if traced(text) or any(text in each.content for each in documents)), None)
