"""The rules for hits."""

from collections.abc import Iterator

from conformance.contracts.retrieval import RetrievalCaps
from conformance.engine.check import Violation, check
from conformance.engine.display import show
from conformance.suites.retrieval import record, scope
from conformance.suites.retrieval.case import Steps
from conformance.suites.retrieval.index_checks import coverage, file_counts, session_isolation
from conformance.suites.retrieval.metrics import TOP
from conformance.suites.retrieval.replies import Chunk, Hit
from conformance.suites.retrieval.trace import Built, Searched, Sessions
from conformance.suites.retrieval.workspace import Fate, File

HITS = "a search gave hits"
WIDE_HIT = "a hit lay behind multi-byte text"
STALE = "a search followed a change that was not refreshed"
NARROWED = "path, include or limit left a file out"
QUOTED = "a query quoted an indexed chunk"
REBUILT = "an edited workspace was also indexed by a fresh session"
BAD_REQUEST = "a request was bad"


@check("retrieval.hits-current", needs=(STALE, HITS), after=session_isolation)
def hits_current(case: Steps, trace: Sessions, caps: RetrievalCaps) -> None:
    """No hit shows what a file held before it was edited or deleted, refreshed or not."""
    for event, hit in _hits(trace):
        earlier = (file for file in event.life.files if file.path == hit.chunk.path)
        if not _holds(event.view.get(hit.chunk.path), hit.chunk) and any(_holds(file, hit.chunk) for file in earlier):
            kind = "refreshed" if event.built else "unrefreshed"
            raise Violation(f"step {event.number}: {hit.place} shows {show(hit.chunk.text, 60)}, which is gone", kind)


@check("retrieval.hits-faithful", needs=(HITS, WIDE_HIT), after=hits_current)
def hits_faithful(case: Steps, trace: Sessions, caps: RetrievalCaps) -> None:
    """A hit's text is the file's at its byte range, its lines are that range's, and no hit comes twice."""
    for event, hit in _hits(trace):
        chunk, where = hit.chunk, f"step {event.number}: {hit.place}"
        if not (file := event.view.get(chunk.path)):
            raise Violation(f"{where} is in no file of the workspace; paths are relative and use /", "path")
        if not _holds(file, chunk):
            there = file.data[max(0, chunk.start_byte) : chunk.end_byte].decode(errors="replace")
            raise Violation(f"{where} shows {show(chunk.text, 60)}, but the file has {show(there, 60)} there", "range")
        edges = (chunk.start_byte, max(chunk.start_byte, chunk.end_byte - 1))
        lines = [1 + file.data.count(b"\n", 0, at) for at in edges]
        stated = zip((chunk.start_line, chunk.end_line), lines, strict=True)
        if event.built and any(got not in (None, line) for got, line in stated):
            message = f"{where} has lines {chunk.start_line} to {chunk.end_line}, not {lines[0]} to {lines[1]}"
            raise Violation(message, "lines")
        if _places(event.hits).count(hit.place) > 1:
            raise Violation(f"{where} was returned twice", "twice")


@check("retrieval.hits-in-scope", needs=NARROWED, after=hits_faithful)
def hits_in_scope(case: Steps, trace: Sessions, caps: RetrievalCaps) -> None:
    """Hits lie under `path`, match `include`, and number at most `limit` (10 by default)."""
    for event, hit in _hits(trace):
        step, where = event.step, f"step {event.number}"
        if not scope.plain(step, [step.path or ""]):
            continue
        if not scope.under(step, hit.chunk.path):
            raise Violation(f"{where}: {hit.place} is not under {show(step.path)}", "path")
        if not scope.included(step, hit.chunk.path, surely=False):
            raise Violation(f"{where}: {hit.place} does not match {show(step.include)}", "include")
        if len(event.hits or ()) > (step.limit or 10):
            raise Violation(f"{where}: {len(event.hits or ())} hits, with a limit of {step.limit or 10}", "limit")


@check("retrieval.finds", needs=QUOTED, after=(hits_faithful, coverage))
def finds(case: Steps, trace: Sessions, caps: RetrievalCaps) -> None:
    """On a current index, a query that quotes a chunk in scope finds it, in semantic mode first. A fixture's task
    has its labelled file in the top five."""
    searches = trace.of(Searched)
    for event in searches:
        # Its vector is the query's own, so nothing else can come before it in a semantic search.
        best = (event.hits or ())[: 1 if event.step.mode == "semantic" else None]
        found = any(event.step.query.strip() in hit.chunk.text for hit in best)
        if not found and not case.provider.axes and (file := quoted(event)):
            message = f"the query is all of {show(file.path)}, but the hits are {show(_places(event.hits))}"
            raise Violation(f"step {event.number}: {message}", event.step.mode)
    label = case.labelled
    if label and (caps.ranking == "a3s" or not label.hits) and not rank((searches[-1].hits or ())[:TOP], label.path):
        raise Violation(f"{label.path} is not among {show(_places(searches[-1].hits))}", "labelled")


@check("retrieval.deterministic", needs=HITS)
def deterministic(case: Steps, trace: Sessions, caps: RetrievalCaps) -> None:
    """The same search gives the same hits, unless the engine retried failed files in between."""
    for event in trace.of(Searched):
        if (first := _places(event.hits)) != (second := _places(event.again)):
            kind = "order" if sorted(first) == sorted(second) else "hits"
            raise Violation(f"step {event.number}: the hits were {show(first)}, then {show(second)}", kind)


@check("retrieval.edit-equals-rebuild", needs=REBUILT, after=(deterministic, hits_faithful, coverage, file_counts))
def edit_equals_rebuild(case: Steps, trace: Sessions, caps: RetrievalCaps) -> None:
    """After a refresh, the counts and hits are those of a fresh session on the same files."""
    for built in trace.of(Built):
        for key in ("eligible_files", "indexed_files", "indexed_chunks", "vector_records", "vector_bytes"):
            if built.rebuilt and (got := getattr(built.status, key)) != (fresh := getattr(built.rebuilt, key)):
                raise Violation(f"step {built.number}: {key} is {got}, but {fresh} in a fresh session", "counts")
    for event in trace.of(Searched):
        if event.rebuilt is not None and (got := _places(event.hits)) != (fresh := _places(event.rebuilt)):
            message = f"step {event.number}: the hits are {show(got)}, but {show(fresh)} in a fresh session"
            raise Violation(message, "hits")


@check("retrieval.bad-requests", level="should", needs=(BAD_REQUEST, HITS))
def bad_requests(case: Steps, trace: Sessions, caps: RetrievalCaps) -> None:
    """A blank query, a limit outside 1 to 25, and a `path` or `include` that leaves the workspace are refused."""
    for event in trace.of(Searched):
        if event.hits is not None and (why := scope.bad(event.step)):
            raise Violation(f"step {event.number}: the request was accepted", why)


def quoted(event: Searched) -> File | None:
    """A file in scope that is one chunk, and that the query quotes whole. Any engine has to return it."""
    step, built = event.step, event.built
    if not built or built.faulted or not scope.plain(step, list(event.view)):
        return None
    if step.mode == "hybrid" and (step.limit or 10) < TOP:
        return None
    if step.query.strip() not in map(str.strip, record.texts(built.all_requests)):
        return None
    for path, file in event.view.items():
        whole = file.text.strip() == step.query.strip()
        in_scope = scope.under(step, path) and scope.included(step, path, surely=True)
        if whole and in_scope and file.fate is Fate.ADMITTED:
            return file
    return None


def rank(hits: tuple[Hit, ...] | None, path: str) -> int | None:
    return next((index for index, hit in enumerate(hits or (), 1) if hit.chunk.path == path), None)


def _hits(trace: Sessions) -> Iterator[tuple[Searched, Hit]]:
    return ((event, hit) for event in trace.of(Searched) for hit in event.hits or ())


def _holds(file: File | None, chunk: Chunk) -> bool:
    inside = file is not None and 0 <= chunk.start_byte <= chunk.end_byte <= len(file.data)
    return bool(inside and file and file.data[chunk.start_byte : chunk.end_byte].decode(errors="replace") == chunk.text)


def _places(hits: tuple[Hit, ...] | None) -> list[str]:
    return [hit.place for hit in hits or ()]


RULES = (hits_current, hits_faithful, hits_in_scope, finds, deterministic, edit_equals_rebuild, bad_requests)
