"""A session owns one index, and the thread that builds it."""

import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from conformance.contracts.retrieval import Embed
from conformance.contracts.values import JsonObject
from conformance.reference.listing import Listing
from conformance.reference.retrieval.admission import Admission, Source
from conformance.reference.retrieval.catalog import Cataloguer
from conformance.reference.retrieval.index import Index
from conformance.reference.retrieval.options import Options, parse
from conformance.reference.retrieval.provider import EmbeddingFailed, Provider, join
from conformance.reference.retrieval.request import Request, read_request
from conformance.reference.retrieval.search import Search

_RELEASED = ("queue_depth", "indexed_files", "indexed_chunks", "coverage_bps", "vector_records", "vector_bytes")


class Session:
    """Safe to use from several threads. A subclass may swap any of its parts."""

    listing_type = Listing
    admission_type = Admission
    cataloguer_type = Cataloguer
    index_type = Index
    provider_type = Provider
    search_type = Search

    def __init__(self, root: str, options: JsonObject, embed: Embed) -> None:
        self.root, self.options = Path(root).resolve(), parse(options, Options, "retrieval options")
        if not self.root.is_dir():
            raise ValueError(f"the workspace {root} is not a folder")
        if not callable(embed):
            raise ValueError("embed must be a function")
        self.index, self.provider = self.index_type(self.options), self.provider_type(embed, self.options)
        # Guards the index. It is never held while files are read or the provider works.
        self._lock = threading.Condition()
        self._scanning = threading.Lock()
        self._last_status: JsonObject | None = None
        self._builder: threading.Thread | None = None
        self._crash: Exception | None = None
        with self._lock:
            self._start_builder()

    @property
    def closed(self) -> bool:
        return self._last_status is not None

    def status(self) -> JsonObject:
        with self._lock:
            if self._last_status is not None:
                return self._last_status | dict.fromkeys(_RELEASED, 0) | {"phase": "closed"}
            if self._crash:
                raise RuntimeError("the index builder crashed") from self._crash
            return self.index.status()

    def failures(self) -> dict[str, str]:
        """Each failed file, and why it failed."""
        with self._lock:
            return dict(self.index.failures)

    def wait(self, timeout: float | None = None) -> JsonObject:
        """The status, once each file is indexed or has failed."""
        with self._lock:
            if not self._lock.wait_for(lambda: self.closed or not self._builder, timeout):
                raise TimeoutError(f"the index is still building after {timeout} s")
            return self.status()

    def search(self, request: JsonObject, /) -> JsonObject:
        parsed = self.read(request)
        with self._lock:
            if self.closed and parsed.mode != "semantic":
                raise ValueError("the session is closed")
            search = self.search_type(parsed, self.root, self.index, self.provider, self.status())
        reply = search.run()
        if self.status()["catalog_revision"] != search.status["catalog_revision"]:
            return reply | {"hits": [], "fallback": "revision_changed"}
        return reply

    def read(self, request: JsonObject) -> Request:
        return read_request(request, self.options.limits)

    def refresh(self) -> None:
        """Rereads every file before it returns. What changed or had failed is then embedded in the background."""
        self.scan()
        with self._lock:
            if self.index.waiting and not self._builder:
                self._start_builder()

    def close(self) -> None:
        deadline = time.monotonic() + self.options.limits.shutdown_timeout_ms / 1000
        with self._lock:
            if self.closed:
                return
            self._last_status, builder = self.index.status(), self._builder
            self.index.release()
            self._lock.notify_all()
        self.provider.close(deadline)
        if builder:
            join(builder, deadline)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def scan(self) -> None:
        with self._scanning:
            if self.closed:
                return
            cataloguer = self.cataloguer_type(self.options)
            catalog = cataloguer.catalog(self.sources(), self.index.catalog, self.index.source_revision + 1)
            with self._lock:
                if not self.closed:
                    self.index.update(catalog)

    def sources(self) -> Iterator[Source]:
        admission = self.admission_type(self.root, self.options.limits.max_file_bytes)
        for path in self.listing_type(self.root, admission.is_barred_part).paths():
            if not self.closed and (source := admission.admit(path)):
                yield source

    def embed_next_batch(self) -> bool:
        with self._lock:
            batcher = self.index.batcher
            if not (batch := batcher.take(self.index.is_wanted)):
                # Under the lock that found the queue empty, or a refresh could count on a builder that is leaving.
                self._stop_builder()
                return False
        try:
            rows = self.provider.embed({chunk.id: chunk.text for chunk in batch}, batcher.count_request)
        except EmbeddingFailed as failure:
            with self._lock:
                self.index.reject(batch, str(failure))
        else:
            with self._lock:
                self.index.accept(batch, rows)
        return True

    def _build(self) -> None:
        try:
            if not self.index.source_revision:
                self.scan()
            while self.embed_next_batch():
                pass
        except Exception as error:
            with self._lock:
                self._crash = error
                self._stop_builder()

    def _start_builder(self) -> None:
        self._builder = threading.Thread(target=self._build, name="retrieval-builder", daemon=True)
        self._builder.start()

    def _stop_builder(self) -> None:
        self._builder = None
        self._lock.notify_all()
