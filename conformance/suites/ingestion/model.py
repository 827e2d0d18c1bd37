"""Plays the syncs, and follows which version of each source the index should hold."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

from conformance.contracts.ingestion import IngestionCaps, PipelineOpener
from conformance.contracts.values import Json
from conformance.engine.calling import Raised, call, pause
from conformance.engine.display import show
from conformance.engine.files import short_hash
from conformance.engine.options import judged, offered
from conformance.stateful.model import REOPENED, Fresh, Model, Undecided
from conformance.stateful.refusals import UNUSUAL, Refused
from conformance.stateful.store import Store
from conformance.stateful.trace import Departure
from conformance.suites.ingestion import checks
from conformance.suites.ingestion.case import Document, Reopen, Sync, Syncs
from conformance.suites.ingestion.chunks import Chunks, Held, difference, read, texts
from conformance.suites.ingestion.embedded import chunk_again, document_again, never_embedded
from conformance.suites.ingestion.embedder import Embedder
from conformance.suites.ingestion.rebuilding import needs_a_failure, unlike_fresh
from conformance.suites.ingestion.sources import KEYS, Sources
from conformance.suites.ingestion.words import letters

# Some pipelines clean up by the time of the last write, in milliseconds.
_TICK = 0.0011
_MOST_REBUILDS, _MOST_SHOWN = 6, 12
_USUAL_ID = re.compile(r"(?=\S)[^\0-\x1f\x7f]{1,200}")


class Opened:
    """The subject's pipeline, with the embedder that it was given."""

    def __init__(self, subject: PipelineOpener) -> None:
        self.kit_embedder = embedder = Embedder()
        self._earlier: list[object] = []
        # A function stays itself when a pipeline copies its settings.
        self._pipeline = call(subject.open_index, lambda texts: embedder.embed(texts))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._pipeline, name)

    def go_on_with(self, reopened: object) -> None:
        """As `Store.renew` does."""
        if type(reopened) is type(self._pipeline):
            self._earlier.append(self._pipeline)
            self._pipeline = reopened


class Ingested(Model[Syncs, IngestionCaps]):
    def __init__(self, store: Store, case: Syncs, caps: IngestionCaps) -> None:
        super().__init__(store, case, caps)
        self.sources, self.appends = Sources(self.embedder), caps.mode == "append"
        # The chunks before this step, and each source's versions that must be there, the latest last.
        self.held: Held = defaultdict(Counter)
        self.due: dict[str, list[Document]] = {}
        # The sources that a failed sync may have left in any state, with the versions that it was given.
        self.unsure: dict[str, list[Document]] = {}
        # What is to be compared with a fresh build: the step, the version, its chunks, and its `_recovery`.
        self.written: list[tuple[int, Document, Chunks, str | None]] = []
        # For each rule that was broken after a failed sync, the `_recovery` of that step.
        self.recoveries: dict[str, str | None] = {}
        self.last_sync, self.has_failed = 0.0, False

    @property
    def opened(self) -> Opened:
        assert isinstance(self.store.target, Opened)
        return self.store.target

    @property
    def embedder(self) -> Embedder:
        return self.opened.kit_embedder

    def look(self) -> Mapping[str, Json]:
        """All that the index holds, since a sync may remove any of it."""
        return {source: _shown(chunks) for source, chunks in sorted(read(self.store).items())}

    def label(self, number: int, step: Sync | Reopen) -> str:
        return f"{number:02} {type(step).__name__.lower()}"

    def do(self, number: int, step: Sync | Reopen) -> Json:
        if isinstance(step, Reopen):
            return self._reopen(number)
        try:
            raised = self.send(step)
        except Refused as refusal:
            self.refused(refusal)
            raise Undecided from None
        embedded, failed = self.embedder.embedded, self.embedder.failed
        self.embedder.arm()
        documents, now = step.by_id(), read(self.store)
        changed = {id: each for id, each in documents.items() if id in self.unsure or not each.same(self._latest(id))}
        absent = [id for id in {**self.due, **self.unsure} if id not in documents and self.caps.mode == "mirror"]
        for id, document in changed.items():
            self.sources.given.setdefault(id, []).append(document)
        self.sources.learn(now)
        self._count(documents, changed, now, raised, bool(failed))
        self._judge_reuse(number, embedded, changed, now, raised)
        if not raised and (text := never_embedded(failed, embedded, documents.values())):
            words = f"step {number} did not raise, though {show(text)} could not be embedded"
            raise Departure(checks.reports_failure, "silent", words)
        for source in dict.fromkeys(chain(changed, absent, self.due, self.held, now)):
            recovery = self._recovery(source, documents.get(source)) if self.has_failed and not failed else None
            if source not in changed and source not in absent and source not in self.unsure:
                found = self._left_alone(source, now[source], raised, bool(changed or absent))
            elif raised or (source not in changed and source not in absent):
                found = self._in_doubt(source, changed.get(source), source in absent, now)
            else:
                found = self._synced(number, source, changed.get(source), now, recovery)
            if departure := next(found, None):
                rule = checks.reports_failure if failed and not raised else departure.rule
                kind = departure.kind if rule is departure.rule else "silent"
                self.recoveries[rule.id] = recovery
                raise Departure(rule, kind, f"after step {number}, {show(source)} {departure}")
        self.held, self.has_failed = now, self.has_failed or raised
        shown = {source: _shown(chunks) for source, chunks in sorted(now.items()) if chunks}
        return {"raised": raised, "chunks": shown if len(shown) <= _MOST_SHOWN else _summary(shown, "sources")}

    def send(self, step: Sync) -> bool:
        """Whether the sync raised because the embedder failed."""
        documents = step.by_id().values()
        given, method = [each.given() for each in documents], "sync"
        if self.store.has("sync_async"):  # a library's adapter
            self.saw(offered("async"))
            self.saw(judged("async"), step.twin)
            method += "_async" * step.twin
        pause(max(0.0, self.last_sync + _TICK - time.monotonic()))
        self.embedder.arm(step.fails, step.once)
        try:
            self.store.ask(method, given, may_refuse=any(map(_is_unusual, step.documents)) and UNUSUAL)
        except (Raised, Refused):
            if not self.embedder.failed:
                raise
            return True
        finally:
            self.last_sync = time.monotonic()
        if given != [each.given() for each in documents]:
            self.note(Departure(checks.arguments, "changed", f"sync changed its documents to {show(given)}"))
        return False

    def conclude(self, fresh: Fresh[Syncs]) -> None:
        for number, document, chunks, recovery in self.written[:_MOST_REBUILDS]:
            self.saw(checks.REBUILT)
            if found := unlike_fresh(fresh, document, chunks):
                words = f"after step {number}, {show(document.id)} {found[1]}, unlike a fresh build"
                self.note(Departure(checks.as_rebuilt, found[0], words))
                self.recoveries[checks.as_rebuilt.id] = recovery
                break
        for rule, recovery in self.recoveries.items():
            if recovery and needs_a_failure(fresh, self.case, rule):
                self.note(Departure(checks.recovers, recovery, str(self.trace.departures.pop(rule))))

    def _latest(self, source: str) -> Document | None:
        return self.due[source][-1] if source in self.due else None

    def _left_alone(self, source: str, chunks: Chunks, raised: bool, others_changed: bool) -> Iterator[Departure]:
        if not (found := difference(chunks, before := self.held[source])):
            return
        if (latest := self._latest(source)) is None:
            yield from self.sources.foreign(source, self.sources.given.get(source, []), chunks)
            yield Departure(checks.isolation, "returned", f"{found[1]}, though it was not in the sync")
        elif self.appends and chunks >= before and self.sources.twins(latest):
            yield from self.sources.foreign(source, self.sources.given[source], chunks)
        elif raised and chunks and chunks < before and self._cleans_early:
            self.unsure[source] = []
        else:
            rule = checks.survives_failure if raised else checks.isolation if others_changed else checks.idempotent
            yield Departure(rule, found[0], f"{found[1]}, though it did not change")

    @property
    def _cleans_early(self) -> bool:
        """An upsert that writes every chunk again cannot be told from one that cleans up after each batch."""
        return self.caps.cleanup == "each_batch" or (self.caps.mode, self.caps.reuse) == ("upsert", "none")

    def _in_doubt(self, source: str, document: Document | None, absent: bool, now: Held) -> Iterator[Departure]:
        """A source that a failed sync was to change, until a sync of it succeeds."""
        tried = self.unsure.setdefault(source, [])
        tried += [document] if document else []
        yield from self.sources.foreign(source, self.sources.given[source], now[source])
        yield from self.sources.wrong_vectors(now[source])
        if self.appends:
            yield from (Departure(checks.survives_failure, "old", str(each)) for each in self._missing(source, now))
        elif absent:
            self.due.pop(source, None)  # it may be gone already
        elif self.caps.on_failure == "keeps_old" and source in self.due:
            lacks = [next(self.sources.missing(each, now[source]), None) for each in (*self.due[source], *tried)]
            if all(lacks):
                yield Departure(checks.keeps_old, "lost", f"{lacks[0]}, and has neither version whole")

    def _synced(
        self, number: int, source: str, document: Document | None, now: Held, recovery: str | None
    ) -> Iterator[Departure]:
        """A source that a successful sync wrote or removed."""
        # A pipeline that is fed chunks never hears of an emptied document.
        emptied = document and self.caps.mode == "upsert" and not letters(document.content)
        if emptied and now[source] and now[source] == self.held[source]:
            return
        self.unsure.pop(source, None)
        yield from self._departures(source, document, now)
        if document and not self.appends and (number or len(now) > 1):
            # An edit has more to show than a first version, and only so many are compared.
            place = 0 if len(self.sources.given[source]) > 1 else len(self.written)
            self.written.insert(place, (number, document, now[source], recovery))

    def _recovery(self, source: str, document: Document | None) -> str:
        """What this sync does to a source, after one that failed."""
        if document is None:
            return "removal"
        if document.same(self._latest(source)):
            return "undo"
        return "retry" if any(map(document.same, self.unsure.get(source, ()))) else "edit"

    def _departures(self, source: str, document: Document | None, now: Held) -> Iterator[Departure]:
        chunks, earlier = now[source], self.due.pop(source, [])
        if document is None:
            if chunks:
                yield Departure(checks.removes, "left", f"still has {show(texts(chunks))}, though it was left out")
            return
        self.due[source] = [*earlier, document] if self.appends else [document]
        if not self.appends:  # first, since an edit that was missed also lacks its new words
            yield from self.sources.foreign(source, [document], chunks)
            yield from self.sources.doubled(document, chunks)
        yield from self._missing(source, now)
        if self.appends:
            yield from self.sources.foreign(source, self.sources.given[source], chunks)
        yield from self.sources.wrong_vectors(chunks)

    def _missing(self, source: str, now: Held) -> Iterator[Departure]:
        for version in self.due.get(source, []):
            for departure in self.sources.missing(version, now[source]):
                # An append may keep one of two equal documents.
                twins = self.sources.twins(version) if self.appends else []
                if all(any(self.sources.missing(version, now[twin])) for twin in twins):
                    yield departure

    def _judge_reuse(
        self, number: int, embedded: list[str], changed: dict[str, Document], now: Held, raised: bool
    ) -> None:
        if self.caps.reuse == "none" or not embedded:
            return
        free = {id for id, due in self.due.items() if self.appends and self.sources.twins(due[-1])} | {*self.unsure}
        free |= {id for id in self.held if self.caps.cleanup == "each_batch" and (self.held[id] | now[id]).total() > 1}
        unchanged = (due[-1] for id, due in self.due.items() if id not in free and id not in changed)
        explained = chain(changed.values(), *(self.sources.given.get(id, []) for id in free))
        kind, text = "document", document_again(embedded, unchanged, explained)
        if not text and self.caps.reuse == "chunks" and not raised and not self.unsure:
            # New metadata may be embedded with the text.
            free |= {id for id, each in changed.items() if not _same_metadata(each, self._latest(id))}
            new = {chunk.text for id in now for chunk in (now[id] if id in free else now[id] - self.held[id])}
            kind, text = "chunk", chunk_again(embedded, {chunk.text for id in now for chunk in now[id]} - new, new)
        if text:
            self.note(Departure(checks.reuse, kind, f"step {number} embedded {show(text)} of an unchanged {kind}"))

    def _reopen(self, number: int) -> Json:
        for method in self.store.reopenings:
            self.embedder.arm()
            self.opened.go_on_with(self.store.ask(method))
            self._judge_reuse(number, [*self.embedder.embedded], {}, self.held, raised=True)
            self.saw(REOPENED, any(self.held.values()))
            now = read(self.store)
            for source in dict.fromkeys(chain(self.held, now)):
                if found := difference(now[source], self.held[source]):
                    raise Departure(checks.persistence, found[0], f"after {method}, {show(source)} {found[1]}")
        return "done" if self.store.reopenings else None

    def _count(
        self, documents: dict[str, Document], changed: dict[str, Document], now: Held, raised: bool, failed: bool
    ) -> None:
        holding = {source for source, chunks in self.held.items() if chunks}
        edited, alone = holding & changed.keys(), holding & documents.keys() - changed.keys()
        self.saw(checks.VECTORS, self.sources.has_vectors)
        self.saw(checks.FAILED, failed)
        self.saw(checks.SKIPPABLE, alone and self.embedder.texts)
        if raised:
            self.saw(checks.FAILED_BESIDE, alone)
            self.saw(checks.FAILED_EDIT, edited)
            return
        self.saw(checks.LONG, any(len(each.content) > 10_000 for each in changed.values()))
        self.saw(checks.EDITED, edited)
        self.saw(checks.LEFT_OUT, holding - documents.keys())
        self.saw(checks.BESIDE, changed and alone)
        self.saw(checks.REPEATED, alone and alone == holding and not changed)
        self.saw(checks.RECOVERED, self.unsure.keys() & documents.keys())


def _is_unusual(document: Document) -> bool:
    """A store may refuse a blank or very long id, a control character, or a key that it keeps for itself."""
    values = "".join(map(str, (document.text, *document.metadata.values())))
    return not _USUAL_ID.fullmatch(document.id) or "\0" in values or not document.metadata.keys() <= {*KEYS}


def _same_metadata(document: Document, other: Document | None) -> bool:
    return other is not None and repr(sorted(document.metadata.items())) == repr(sorted(other.metadata.items()))


def _shown(chunks: Chunks) -> Json:
    held = texts(chunks)
    return held if len(held) <= _MOST_SHOWN and sum(map(len, held)) < 1000 else _summary(held, "chunks")


def _summary(many: Json, what: str) -> str:
    return f"{len(many)} {what}, with the digest {short_hash(many)}"
