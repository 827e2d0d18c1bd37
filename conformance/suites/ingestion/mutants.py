"""Ingestion pipelines with one fault each."""

import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from types import SimpleNamespace

from conformance.contracts.values import JsonObject
from conformance.engine.mutant import mutant
from conformance.reference.ingestion import Index

Documents = Sequence[JsonObject]
Vectors = dict[str, list[float]]


def pipeline(name: str, check: str, **capabilities: object) -> Callable[[type[Index]], type[Index]]:
    def register(kind: type[Index]) -> type[Index]:
        subject = SimpleNamespace(open_index=kind, __doc__=kind.__doc__)
        mutant(f"ingestion-{name}", f"ingestion.{check}", scratch=True, **capabilities)(subject)
        return kind

    return register


@pipeline("ascii-ids", "no-crash")
class AsciiIds(Index):
    """Encodes each id as ASCII."""

    def fingerprint(self, document: JsonObject) -> str:
        return str(document["id"]).encode("ascii").hex() + super().fingerprint(document)


@pipeline("retries-for-ever", "terminates")
class RetriesForEver(Index):
    """Tries a failed batch again without a limit."""

    def embedded(self, batch: list[str]) -> list[list[float]]:
        while True:
            with suppress(RuntimeError):
                return super().embedded(batch)


@pipeline("first-chunks-only", "complete")
class FirstChunksOnly(Index):
    """Keeps the first 32 chunks of a document."""

    def split(self, text: str) -> list[str]:
        return super().split(text)[:32]


@pipeline("skips-copies", "complete")
class SkipsCopies(Index):
    """Skips a new document that equals one of another source."""

    def changed(self, documents: Documents) -> list[JsonObject]:
        seen = set(self.fingerprints.values())
        return [
            each for each in super().changed(documents) if each["id"] in self.held or self.fingerprint(each) not in seen
        ]


@pipeline("shares-chunks", "own-source")
class SharesChunks(Index):
    """Takes the metadata of any chunk that has the same text."""

    def made(self, document: JsonObject, vectors: Vectors) -> list[JsonObject]:
        others = {chunk["text"]: chunk["metadata"] for chunk in self.chunks() if chunk["source"] != document["id"]}
        new = super().made(document, vectors)
        return [chunk | {"metadata": others.get(chunk["text"], chunk["metadata"])} for chunk in new]


@pipeline("overwrites-by-position", "no-stale")
class OverwritesByPosition(Index):
    """Overwrites a source's chunks by number, so a shorter version leaves the old tail."""

    def made(self, document: JsonObject, vectors: Vectors) -> list[JsonObject]:
        new = super().made(document, vectors)
        return new + self.held.get(document["id"], [])[len(new) :]


@pipeline("fingerprints-text", "no-stale")
class FingerprintsText(Index):
    """Does not notice new metadata."""

    def fingerprint(self, document: JsonObject) -> str:
        return json.dumps(document["text"])


@pipeline("fingerprints-start", "no-stale")
class FingerprintsStart(Index):
    """Notices an edit only in a document's first 4,096 characters, or if its length changes."""

    def fingerprint(self, document: JsonObject) -> str:
        return super().fingerprint(document | {"text": document["text"][:4096]}) + str(len(document["text"]))


@pipeline("ignores-empty-sync", "removes")
class IgnoresEmptySync(Index):
    """Returns at once if it is given no document."""

    def absent(self, documents: Documents) -> list[str]:
        return super().absent(documents) if documents else []


@pipeline("removes-one-page", "removes")
class RemovesOnePage(Index):
    """Removes at most 20 sources in a sync."""

    def absent(self, documents: Documents) -> list[str]:
        return super().absent(documents)[:20]


@pipeline("writes-last-twice", "no-doubles")
class WritesLastTwice(Index):
    """Flushes a document's last chunk again."""

    def split(self, text: str) -> list[str]:
        return (chunks := super().split(text)) + chunks[1:][-1:]


@pipeline("sorts-batch", "own-vector")
class SortsBatch(Index):
    """Sorts a batch by length, and does not put the vectors back in order."""

    def embedded(self, batch: list[str]) -> list[list[float]]:
        return super().embedded(sorted(batch, key=len))


@pipeline("removes-when-idle", "idempotent")
class RemovesWhenIdle(Index):
    """Takes a sync in which nothing changed for an empty one."""

    def sync(self, documents: Documents) -> None:
        super().sync(documents if self.changed(documents) else [])


@pipeline("removes-by-prefix", "isolation")
class RemovesByPrefix(Index):
    """Before it writes a source, it removes each whose id starts with that one's."""

    def write(self, document: JsonObject, vectors: Vectors) -> None:
        for source in [each for each in self.held if each.startswith(document["id"])]:
            self.remove(source)
        super().write(document, vectors)


@pipeline("fingerprints-loosely", "as-rebuilt")
class FingerprintsLoosely(Index):
    """Does not notice an edit of case or spacing."""

    def fingerprint(self, document: JsonObject) -> str:
        return super().fingerprint(document | {"text": document["text"].lower().split()})


@pipeline("forgets-on-reopen", "reuse")
class ForgetsOnReopen(Index):
    """Does not save its fingerprints, and looks up no vector."""

    def known(self) -> Vectors:
        return {}

    def dumps(self) -> str:
        return json.dumps([self.held, {}])


@pipeline("embeds-whole-document", "reuse", reuse="chunks")
class EmbedsWholeDocument(Index):
    """Embeds each chunk of an edited document, though it promises to reuse them."""

    def known(self) -> Vectors:
        return {}


@pipeline("swallows-failure", "reports-failure")
class SwallowsFailure(Index):
    """Returns as usual when the embedder fails."""

    def sync(self, documents: Documents) -> None:
        with suppress(RuntimeError):
            super().sync(documents)


@pipeline("clears-on-failure", "survives-failure")
class ClearsOnFailure(Index):
    """Rolls a failed sync back by emptying the index."""

    def vectors(self, texts: Iterable[str]) -> Vectors:
        try:
            return super().vectors(texts)
        except RuntimeError:
            self.held.clear()
            self.fingerprints.clear()
            raise


@pipeline("deletes-first", "keeps-old", on_failure="keeps_old")
class DeletesFirst(Index):
    """Removes an edited source before it embeds the new version."""

    def sync(self, documents: Documents) -> None:
        for document in self.changed(documents):
            self.remove(document["id"])
        super().sync(documents)


@pipeline("keeps-fingerprint", "recovers")
class KeepsFingerprint(Index):
    """Deletes an edited source's chunks first, and keeps their fingerprint until the new ones are written."""

    def sync(self, documents: Documents) -> None:
        for document in self.changed(documents):
            self.held[document["id"]] = []
        super().sync(documents)


@pipeline("fingerprints-no-keys", "no-stale")
class FingerprintsNoKeys(Index):
    """Notices new values in the metadata, but not new keys."""

    def fingerprint(self, document: JsonObject) -> str:
        return json.dumps([document["text"], *document["metadata"].values()])


@pipeline("saves-no-metadata", "persistence")
class SavesNoMetadata(Index):
    """Saves its chunks without their metadata."""

    def dumps(self) -> str:
        bare: JsonObject = {"metadata": {}}
        held = {source: [chunk | bare for chunk in chunks] for source, chunks in self.held.items()}
        return json.dumps([held, self.fingerprints])


@pipeline("marks-documents", "arguments")
class MarksDocuments(Index):
    """Notes the fingerprint in the caller's document."""

    def write(self, document: JsonObject, vectors: Vectors) -> None:
        super().write(document, vectors)
        document["fingerprint"] = self.fingerprint(document)


@pipeline("splits-by-line", "snapshot", reuse="chunks", on_failure="keeps_old")
class SplitsByLine(Index):
    """Cuts at each line, which is lawful but changes the chunks."""

    def split(self, text: str) -> list[str]:
        return super().split(text.replace("\n", "\n\n"))
