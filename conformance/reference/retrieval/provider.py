"""Calling the embedding provider: deadlines, retries, and the checks on its replies."""

import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait

import numpy as np
from numpy.typing import NDArray

from conformance.contracts.retrieval import RETRIED_FAILURES, Embed
from conformance.contracts.values import Json, JsonObject
from conformance.reference.retrieval.options import Options

Vectors = NDArray[np.float32]


class EmbeddingFailed(Exception):
    def __init__(self, kind: str, detail: str = "", retry_after_ms: Json = None) -> None:
        super().__init__(f"the provider failed: {kind}" + (f" ({detail})" if detail else ""))
        self.kind, self.retry_after_ms = kind, retry_after_ms


class Provider:
    def __init__(self, embed: Embed, options: Options) -> None:
        self.callback, self.descriptor, self.limits = embed, options.embedding, options.limits
        self.closed = threading.Event()
        self._lock = threading.Lock()
        self._calls: list[threading.Thread] = []

    def embed(self, texts: Mapping[str, str], on_request: Callable[[], None] = lambda: None) -> Vectors:
        """One row of unit length for each text, in order. The keys are the inputs' ids."""
        attempt = 0
        while True:
            try:
                return self.vectors(self.call(self.request(texts), on_request), list(texts))
            except EmbeddingFailed as failure:
                if not self.retries(failure, attempt):
                    raise
                self.closed.wait(self.delay_ms(failure, attempt) / 1000)
            attempt += 1

    def request(self, texts: Mapping[str, str]) -> JsonObject:
        inputs = [{"id": key, "text": text} for key, text in texts.items()]
        return {"inputs": inputs, "text_bytes": sum(len(text.encode()) for text in texts.values())}

    def retries(self, failure: EmbeddingFailed, attempt: int) -> bool:
        return failure.kind in RETRIED_FAILURES and attempt < self.limits.max_retries

    def delay_ms(self, failure: EmbeddingFailed, attempt: int) -> float:
        asked = failure.retry_after_ms
        delay = asked if isinstance(asked, int | float) and asked >= 0 else self.limits.retry_delay_ms << attempt
        return min(delay, self.limits.max_retry_delay_ms)

    def call(self, request: JsonObject, on_request: Callable[[], None]) -> Json:
        """The callback cannot be interrupted, so it gets a thread that can be left behind."""
        reply: Future[Json] = Future()

        def run() -> None:
            try:
                reply.set_result(self.callback(request))
            except BaseException as error:
                reply.set_exception(error)

        with self._lock:
            if self.closed.is_set():
                raise EmbeddingFailed("cancelled")
            on_request()
            self._calls = [*filter(threading.Thread.is_alive, self._calls), threading.Thread(target=run, daemon=True)]
            self._calls[-1].start()
        if not wait([reply], self.limits.call_timeout_ms / 1000).done:
            raise EmbeddingFailed("timeout")
        if error := reply.exception():
            # Only its type: a client's message may quote a URL or a key.
            raise EmbeddingFailed("other", type(error).__name__)
        return reply.result()

    def vectors(self, reply: Json, ids: list[str]) -> Vectors:
        if isinstance(reply, dict) and "kind" in reply:
            raise EmbeddingFailed(str(reply["kind"]), retry_after_ms=reply.get("retry_after_ms"))
        try:
            with np.errstate(over="ignore"):
                return self.normalized(np.array(self.rows(reply["vectors"], ids), dtype=np.float32))
        except (LookupError, TypeError, ValueError, OverflowError) as error:
            raise EmbeddingFailed("bad reply", repr(error)) from None

    def rows(self, vectors: list[JsonObject], ids: list[str]) -> list[Json]:
        by_id = {vector["id"]: vector["values"] for vector in vectors}
        if len(vectors) != len(ids) or by_id.keys() != set(ids):
            raise ValueError("there must be one vector for each id")
        return [by_id[key] for key in ids]

    def normalized(self, rows: Vectors) -> Vectors:
        if rows.shape[1:] != (self.descriptor.dimension,) or not np.isfinite(rows).all():
            raise ValueError(f"each vector must be {self.descriptor.dimension} finite numbers")
        norms = np.linalg.norm(rows.astype(np.float64), axis=1, keepdims=True)
        if not norms.all():
            raise ValueError("a vector is zero")
        if self.descriptor.normalization == "unit" and (abs(norms - 1) > 0.01).any():
            raise ValueError("a vector is not of unit length")
        return np.asarray(rows / norms, dtype=np.float32)

    def close(self, deadline: float) -> None:
        """No call starts from now on. Those under way get until the deadline."""
        with self._lock:
            self.closed.set()
        for call in self._calls:
            join(call, deadline)


def join(thread: threading.Thread, deadline: float) -> None:
    if thread is not threading.current_thread():
        thread.join(max(0, deadline - time.monotonic()))
