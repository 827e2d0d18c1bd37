"""Run a list of steps on a retrieval engine, in scratch workspaces."""

import tempfile
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from conformance.contracts.retrieval import RetrievalEngine
from conformance.contracts.values import JsonObject, MalformedReply
from conformance.engine import codec
from conformance.engine.calling import Raised, ask, call, expect, pause
from conformance.engine.refusals import is_refusal
from conformance.stateful.refusals import refusable
from conformance.suites.retrieval import scope
from conformance.suites.retrieval.case import Close, Delete, Fault, Link, Open, Provider, Refresh, Search, Steps, Write
from conformance.suites.retrieval.embedder import Embedder
from conformance.suites.retrieval.replies import Hit, Result, settled, status, without_users_words
from conformance.suites.retrieval.trace import Built, Closed, Life, Searched, Sessions
from conformance.suites.retrieval.workspace import View, Workspace, why_no_links

# While a session is abandoned, the provider is this slow, so that work is still pending when it closes.
_SLOW_SECONDS = 0.005
# A larger workspace is not indexed a second time after each refresh: that would be most of a run's time.
_REBUILT_BYTES = 200_000


def run(engine: RetrievalEngine, case: Steps) -> Sessions:
    trace = Sessions()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, ExitStack() as sessions, refusable():
        trace.no_links = why_no_links(Path(scratch))
        sides = [_Side(engine, case.provider, Workspace(Path(scratch), n), trace, sessions) for n in (0, 1)]
        for number, step in enumerate(case.steps):
            side, other = sides[step.workspace], sides[1 - step.workspace]
            match step:
                case Write() | Link() | Delete():
                    side.change(step)
                case Fault():
                    side.fault = step
                case Open() if not side.session:
                    side.open(number, step, other)
                case Refresh() if side.session:
                    side.refresh(number)
                case Search() if side.session:
                    side.search(number, step)
                case Close() if side.session:
                    side.close(number, other)
        for side, other in (sides, sides[::-1]):
            if side.session:
                side.close(len(case.steps), other)
    return trace


def open_options(provider: Provider, step: Open) -> JsonObject:
    names = {"provider": provider.provider, "model": provider.model, "revision": provider.revision}
    options: JsonObject = {"embedding": names | {"dimension": provider.dimension, "normalization": "unit"}}
    if step.chunking:
        windows = {} if step.chunking.strategy == "lines" else {"overlap_bytes": step.chunking.overlap_bytes}
        options["chunking"] = codec.encode(step.chunking) | windows
    return options | ({"rerank": {"requested_mode": step.rerank}} if step.rerank else {})


def _is_refusal(error: Raised, step: Search, paths: Iterable[str]) -> bool:
    absent = step.path not in (None, ".") and not any(scope.under(step, path) for path in paths)
    return is_refusal(error, malformed=bool(scope.bad(step)), unknown_id=absent)


@dataclass
class _Side:
    """A workspace, and the session that is open on it."""

    engine: RetrievalEngine
    provider: Provider
    workspace: Workspace
    trace: Sessions
    sessions: ExitStack
    session: "_Held | None" = None
    rebuilt: "_Held | None" = None
    fault: Fault | None = None
    built: Built | None = None
    written: list[str] = field(default_factory=list)

    def change(self, step: Write | Link | Delete) -> None:
        if isinstance(step, Delete):
            self.workspace.delete(step.path)
        else:
            self.workspace.put(step)
            self.trace.left_out = self.trace.left_out or self.workspace.left_out
        self.written.append(step.path)
        if self.session:
            self._view()

    def open(self, number: int, step: Open, other: "_Side") -> None:
        self.embedder = Embedder(self.provider, self.fault, _SLOW_SECONDS * step.abandon)
        self.life, self.built, self.fault = Life(step, self.embedder.requests), None, None
        self.trace.lives.append(self.life)
        self._view()
        with self._timed("sessionConstruction"):
            self.session = self._open(self.embedder)
        if step.abandon:
            self.close(number, other)
        else:
            self._settle(number)

    def refresh(self, number: int) -> None:
        assert self.session
        if self.fault:
            self.embedder.arm(self.fault)
            self.fault = None
        ask(self.session.session, "refresh")
        self._settle(number)

    def search(self, number: int, step: Search) -> None:
        view, current = self._view(), not self.written
        sent = len(self.life.requests)
        with self._timed("search"):
            hits = self._search(self.session, step, view)
        again = self._search(self.session, step, view) if current else hits
        if any(request.documents for request in self.life.requests[sent:]) and self.built and self.built.faulted:
            again = hits  # it is trying its failed files again
        rebuilt = self._search(self.rebuilt, step, view) if current and self.rebuilt else None
        self.trace.events.append(
            Searched(number, self.life, step, view, hits, again, rebuilt, self.built if current else None)
        )

    def close(self, number: int, other: "_Side") -> None:
        assert self.session
        held, self.session = self.session, None
        watched = other.session if not other.written else None
        before = status(watched.session) if watched else None
        with self._timed("close"):
            held.close()
        sent, closed = len(self.life.requests), status(held.session)
        ask(held.session, "close")
        pause(4 * self.embedder.delay)
        late, hits = sum(bool(request.documents) for request in self.life.requests[sent:]), 0
        try:
            query = self.provider.axes[0].query if self.provider.axes else "a"
            hits = len(expect(ask(held.session, "search", {"mode": "semantic", "query": query}), Result, "search").hits)
        except Raised as error:
            if not is_refusal(error, malformed=True):  # a closed session owes no answer
                raise
        pair = (before, status(watched.session)) if before and watched else None
        self.trace.events.append(Closed(number, self.life, closed, late, hits, pair))
        self._drop_rebuilt()

    def _open(self, embedder: Embedder) -> "_Held":
        # To a cache or an index that outlives its session, this is a model that it has not met.
        fresh = replace(self.provider, revision=f"{(self.provider.revision or '')[:40]}+{uuid.uuid4().hex[:12]}")
        options = open_options(fresh, self.life.options)
        held = _Held(call(self.engine.open, str(self.workspace.root), options, embedder))
        self.sessions.callback(held.discard)
        return held

    def _settle(self, number: int) -> None:
        assert self.session
        with self._timed("indexReady"):
            now = settled(self.session.session)
        if self.embedder.malformed:
            raise MalformedReply(f"the engine sent the provider a malformed request: {self.embedder.malformed}")
        self._drop_rebuilt()
        sent = [request for request in self.life.requests if request.documents]
        small = sum(len(file.data) for file in self._view().values()) <= _REBUILT_BYTES
        if self.built and small and not any(request.failure for request in sent):
            self.rebuilt = self._open(Embedder(self.provider))
        new = sent[len(self.built.all_requests) :] if self.built else sent
        rebuilt = settled(self.rebuilt.session) if self.rebuilt else None
        self.built = Built(number, self.life, self._view(), now, new, sent, self.built, self.written, rebuilt)
        self.trace.events.append(self.built)
        self.written = []

    def _search(self, held: "_Held | None", step: Search, view: View) -> tuple[Hit, ...] | None:
        assert held
        try:
            with refusable():  # an outage is no refusal
                reply = ask(held.session, "search", step.request())
        except Raised as error:
            unknown = self.provider.axes and all(step.query.strip() != axis.query for axis in self.provider.axes)
            if (scope.plain(step, list(view)) and not unknown) or not _is_refusal(error, step, view):
                raise
            if not scope.bad(step):
                self.trace.refusal = self.trace.refusal or str(error)
            return None
        files = [file for life in self.trace.lives for file in life.files]
        return tuple(without_users_words(hit, view, files) for hit in expect(reply, Result, "search").hits)

    def _view(self) -> View:
        view = self.workspace.view(self.life.options.chunking)
        self.life.files.update(dict.fromkeys(view.values()))
        return view

    def _drop_rebuilt(self) -> None:
        if self.rebuilt:
            self.rebuilt.close()
            self.rebuilt = None

    @contextmanager
    def _timed(self, name: str) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self.life.times.setdefault(name, 1000 * (time.perf_counter() - began))


class _Held:
    """A session that is closed however the case ends."""

    def __init__(self, session: object) -> None:
        self.session, self.closed = session, False

    def close(self) -> None:
        self.closed = True
        ask(self.session, "close")

    def discard(self) -> None:
        if not self.closed:
            with suppress(Exception):
                self.close()
