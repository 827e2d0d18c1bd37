"""One source's chunks, held to the documents themselves. These rules need no fresh build, and so share no fault."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from conformance.engine.display import show
from conformance.stateful.trace import Departure
from conformance.suites.ingestion import checks
from conformance.suites.ingestion.case import Document
from conformance.suites.ingestion.chunks import Chunks, Held, frozen, texts
from conformance.suites.ingestion.embedder import Embedder, mark_of_text
from conformance.suites.ingestion.words import lost, stands_for, traced

# The keys of metadata that are followed. A pipeline may have a use of its own for any other.
KEYS = ("tag", "team", "year")


class Sources:
    """Each method gives departures whose words follow the source's name."""

    def __init__(self, embedder: Embedder) -> None:
        self.embedder = embedder
        # Every version that a sync was given, whether or not it succeeded.
        self.given: dict[str, list[Document]] = {}
        # What the pipeline has been seen to keep. It then has to for all chunks.
        self.keys: set[str] = set()
        self.has_vectors = False

    def learn(self, held: Held) -> None:
        for chunk in (chunk for chunks in held.values() for chunk in chunks):
            self.keys.update(key for key, _ in chunk.metadata if key in KEYS)
            self.has_vectors |= chunk.vector is not None

    def twins(self, document: Document) -> list[str]:
        """The other sources that have had its text."""
        others = ((source, each) for source, versions in self.given.items() for each in versions)
        return [source for source, each in others if source != document.id and each.content == document.content]

    def missing(self, document: Document, chunks: Chunks) -> Iterator[Departure]:
        if word := lost(document.content, texts(chunks)):
            kind, words = ("word", f"lacks the word {show(word)}") if chunks else ("document", "has no chunks")
            yield Departure(checks.complete, kind, words)

    def foreign(self, source: str, versions: Sequence[Document], chunks: Chunks) -> Iterator[Departure]:
        """Text and metadata that none of these versions has."""
        own, earlier = frozenset().union(*(traced(each.content) for each in versions)), self.given.get(source, [])
        tags = [self._followed(frozen(each.metadata)) for each in versions]
        for chunk in chunks:
            if not earlier:
                yield Departure(checks.own_source, "unknown", f"was never synced, but has {show(chunk.text)}")
            elif strange := traced(chunk.text) - own:
                stale = any(strange & traced(each.content) for each in earlier)
                rule, origin = (checks.no_stale, "an earlier") if stale else (checks.own_source, "no")
                yield Departure(rule, "text", f"has {show(chunk.text)}, which is from {origin} version of it")
            elif (tag := self._followed(chunk.metadata)) not in tags:
                stale = any(tag == self._followed(frozen(each.metadata)) for each in earlier)
                shown = "{" + ", ".join(f'"{key}": {value}' for key, value in tag) + "}"
                words = f"has {show(chunk.text)} with the metadata {shown}, not {show(versions[-1].metadata)}"
                yield Departure(checks.no_stale if stale else checks.own_source, "metadata", words)

    def doubled(self, document: Document, chunks: Chunks) -> Iterator[Departure]:
        held = texts(chunks)
        for text in dict.fromkeys(one for one, other in pairwise(held) if one == other):
            if traced(text) and held.count(text) > max(map(document.content.lower().count, traced(text))):
                yield Departure(checks.no_doubles, "chunk", f"has {show(text)} {held.count(text)} times")

    def wrong_vectors(self, chunks: Chunks) -> Iterator[Departure]:
        for text, _, mark in chunks if self.has_vectors else ():
            if (embedded := self.embedder.texts.get(mark or ())) is not None:
                if not stands_for(embedded, text):
                    yield Departure(checks.own_vector, "other", f"has {show(text)} with the vector of {show(embedded)}")
            elif mark != mark_of_text(text):  # a cache may outlive the pipeline
                vector = "no vector" if mark is None else "a vector that embed never gave"
                yield Departure(checks.own_vector, "made-up", f"has {show(text)} with {vector}")

    def _followed(self, metadata: tuple[tuple[str, str], ...]) -> list[tuple[str, str]]:
        return [pair for pair in metadata if pair[0] in self.keys]
