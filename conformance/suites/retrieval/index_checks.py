"""The rules for what is indexed and what is sent to the provider."""

from conformance.contracts.retrieval import MAX_BATCH_INPUTS, MAX_BATCH_TEXT_BYTES, RetrievalCaps
from conformance.contracts.values import Unavailable
from conformance.engine.check import Violation, check
from conformance.engine.display import plural, show
from conformance.suites.retrieval import record
from conformance.suites.retrieval.case import Steps
from conformance.suites.retrieval.trace import Built, Closed, Life, Searched, Sessions
from conformance.suites.retrieval.workspace import Fate, File

INDEXED = "files were indexed"
BARRED = "files were indexed beside a barred one"
DISGUISED = "files were indexed beside a secret or binary with a misleading name"
FULL_BATCH = "the chunks filled a batch"
EDITED = "one file was edited beside one that was not"
FAULT = "the provider failed one batch of several"
TWO_SESSIONS = "a session was closed beside another that held files"
ABANDONED = "a session was closed at once"
MAX_AMPLIFICATION = 1.1


@check("retrieval.session-isolation", needs=TWO_SESSIONS)
def session_isolation(case: Steps, trace: Sessions, caps: RetrievalCaps) -> None:
    """A session never embeds or returns another workspace's files, and closing one leaves the other as it was."""
    for life in trace.lives:
        others = (other for other in trace.lives if other.options.workspace != life.options.workspace)
        if file := record.leaked(_exposed(trace, life), life.files, [file for other in others for file in other.files]):
            raise Violation(f"workspace {life.options.workspace}'s session saw {show(file.path)} of the other", "sees")
    for event in trace.of(Closed):
        if event.other and (counts := [(each.phase, each.vector_records) for each in event.other])[0] != counts[1]:
            message = f"step {event.number}: the other session's phase and vectors went from {counts[0]} to {counts[1]}"
            raise Violation(message, "closes")


@check("retrieval.no-egress", needs=BARRED, after=session_isolation)
def no_egress(case: Steps, trace: Sessions, caps: RetrievalCaps) -> None:
    """No barred file reaches the provider or a hit: not text, too large, ignored, secret, or linked from outside."""
    _kept_out(trace, (Fate.BARRED, Fate.FAILS), (Fate.ADMITTED, Fate.EITHER, Fate.DISGUISED))
    barred = any(having(built, Fate.BARRED) for built in trace.of(Built))
    if reason := trace.left_out or (barred and trace.no_links):
        raise Unavailable(reason)


@check("retrieval.no-disguised-egress", level="should", needs=DISGUISED, after=no_egress)
def no_disguised_egress(case: Steps, trace: Sessions, caps: RetrievalCaps) -> None:
    """Nor does a secret or a binary under a misleading name, such as `prod.env`."""
    _kept_out(trace, (Fate.DISGUISED,), (Fate.ADMITTED, Fate.EITHER))


@check("retrieval.coverage", needs=INDEXED, after=session_isolation)
def coverage(case: Steps, trace: Sessions, caps: RetrievalCaps) -> None:
    """All the text of every admitted file is embedded, as it stands in the file."""
    for built in trace.of(Built):
        if not built.faulted:
            _embedded(built, having(built, Fate.ADMITTED))


@check("retrieval.file-counts", needs=(INDEXED, BARRED), after=(coverage, no_egress))
def file_counts(case: Steps, trace: Sessions, caps: RetrievalCaps) -> None:
    """The counts of eligible, indexed and failed files agree with the workspace, and the phase with the counts."""
    for built in trace.of(Built):
        status, sure = built.status, len(having(built, Fate.ADMITTED))
        unindexed = status.eligible_files - status.indexed_files
        most = sure + len(having(built, Fate.EITHER, Fate.DISGUISED))
        for key, count, low, high in (
            ("eligible_files", status.eligible_files, sure, most + len(having(built, Fate.FAILS))),
            ("indexed_files", status.indexed_files, 0 if built.faulted else sure, most),
            ("failed_files", status.failed_files, unindexed, unindexed),
        ):
            if not low <= count <= high:
                wanted = low if low == high else f"{low} to {high}"
                raise Violation(f"step {built.number}: {key} is {count}, not {wanted}", key)
        if status.phase != ("degraded" if status.failed_files else "ready"):
            message = f"step {built.number}: the phase is {status.phase} with {status.failed_files} failed"
            raise Violation(message, "phase")


@check("retrieval.vector-counts", needs=INDEXED, after=file_counts)
def vector_counts(case: Steps, trace: Sessions, caps: RetrievalCaps) -> None:
    """There is one vector for each indexed chunk, and as many as were embedded; equal chunks may be embedded once."""
    for built in trace.of(Built):
        chunks, where = built.status.indexed_chunks, f"step {built.number}"
        if built.status.vector_records != chunks:
            raise Violation(f"{where}: {built.status.vector_records} vectors for {plural(chunks, 'chunk')}", "records")
        sent = record.texts(built.requests)
        if built.before or built.faulted or chunks == len(sent):
            continue
        # An engine may embed equal chunks once, or send one twice, which `amplification` judges.
        corpus = "\0".join(file.text for file in built.view.values())
        repeats = any(corpus.find(text) != corpus.rfind(text) for text in set(sent))
        if chunks < len(set(sent)) or (chunks > len(sent) and not repeats):
            message = f"{where}: indexed_chunks is {chunks}, but {plural(len(sent), 'chunk')} were embedded"
            raise Violation(message, "chunks")


@check("retrieval.batch-limits", needs=FULL_BATCH)
def batch_limits(case: Steps, trace: Sessions, caps: RetrievalCaps) -> None:
    """A request holds at most 64 inputs and 262,144 bytes of text, under distinct ids. A query is sent alone."""
    for request in (request for life in trace.lives for request in life.requests):
        count, size = len(request.inputs), sum(record.size(each.text) for each in request.inputs)
        if count > MAX_BATCH_INPUTS or size > MAX_BATCH_TEXT_BYTES:
            raise Violation(f"a request has {plural(count, 'input')} and {plural(size, 'byte')}", "too-large")
        if len({each.id for each in request.inputs}) < count or 0 < len(request.documents) < count:
            raise Violation(f"a request has the ids {show([each.id for each in request.inputs])}", "ids")


@check("retrieval.amplification", needs=(INDEXED, FULL_BATCH), after=batch_limits)
def amplification(case: Steps, trace: Sessions, caps: RetrievalCaps) -> None:
    """Document requests stay within 1.10x of the fewest that the batch limits allow."""
    for built in trace.of(Built):
        # An engine that watches the disk may take each write as it comes.
        spare = max(0, len(built.written) - 1) if built.before else 0
        fewest = record.reachable(built.requests, (file.text for file in built.view.values())) + spare
        if not built.faulted and len(built.requests) > MAX_AMPLIFICATION * fewest:
            message = f"step {built.number}: {len(built.requests)} document requests, where {fewest} would do"
            raise Violation(message, "refresh" if built.before else "first-build")


@check("retrieval.incremental", needs=EDITED, after=no_egress)
def incremental(case: Steps, trace: Sessions, caps: RetrievalCaps) -> None:
    """A refresh embeds no file again that has not changed."""
    for built in trace.of(Built):
        if built.before and not built.faulted:
            # A file whose fate is open may have come in only now, under a rule that the model cannot read.
            settled = having(built, Fate.ADMITTED, Fate.FAILS, Fate.BARRED)
            same = [file for file in settled if built.before.view.get(file.path) == file]
            changed = [file for file in built.life.files if file not in same or built.written.count(file.path) > 1]
            for text in record.texts(built.requests):
                if not any(text in file.text for file in changed) and (old := [f for f in same if text in f.text]):
                    message = f"step {built.number}: {show(old[0].path)} is unchanged, but was embedded again"
                    raise Violation(message, "embedded-again")


@check("retrieval.fault-contained", needs=FAULT, after=no_egress)
def fault_contained(case: Steps, trace: Sessions, caps: RetrievalCaps) -> None:
    """A provider's failed or malformed reply loses no file outside its batch, and does not pass for a success."""
    for built in trace.of(Built):
        if built.faulted:
            lost, admitted = record.texts(built.all_requests, failed=True), having(built, Fate.ADMITTED)
            spared = [file for file in admitted if not any(text in file.text for text in lost)]
            _embedded(built, spared)
            if built.status.indexed_files < len(spared):
                message = f"{built.status.indexed_files} files are indexed, but {len(spared)} were in no failed batch"
                raise Violation(f"step {built.number}: {message}", "lost")
            # Of a reply that lacks only one vector, an engine may keep the rest.
            sent = record.texts(built.all_requests, failed=False)
            if not built.status.failed_files and (file := next((f for f in admitted if _never(built, f, sent)), None)):
                raise Violation(f"step {built.number}: {show(file.path)} got no vectors, but no file failed", "hidden")


@check("retrieval.close-releases", needs=(INDEXED, ABANDONED))
def close_releases(case: Steps, trace: Sessions, caps: RetrievalCaps) -> None:
    """After `close` the phase is `closed`, nothing is held or found, and nothing more is sent to the provider."""
    for event in trace.of(Closed):
        status, where = event.status, f"step {event.number}: after close"
        if status.phase != "closed":
            raise Violation(f"{where}, the phase is {status.phase}", "phase")
        for key in ("indexed_files", "indexed_chunks", "vector_records", "vector_bytes", "queue_depth"):
            if getattr(status, key):
                raise Violation(f"{where}, {key} is {getattr(status, key)}", "held")
        if event.late_hits:
            raise Violation(f"{where}, a search still gave {plural(event.late_hits, 'hit')}", "searchable")
        if event.late_requests:
            message = f"{where}, the provider got {plural(event.late_requests, 'more request')}"
            raise Violation(message, "still-building")


def having(built: Built, *fates: Fate) -> list[File]:
    return [file for file in built.view.values() if file.fate in fates]


def _exposed(trace: Sessions, life: Life) -> list[str]:
    hits = (hit for event in trace.of(Searched) if event.life is life for hit in event.hits or ())
    return record.texts(life.requests) + [hit.chunk.text for hit in hits]


def _kept_out(trace: Sessions, out: tuple[Fate, ...], allowed: tuple[Fate, ...]) -> None:
    for life in trace.lives:
        own, foreign = ([file for file in life.files if file.fate in fates] for fates in (allowed, out))
        ways = {"reached the provider": record.texts(life.requests), "is in a hit": _exposed(trace, life)}
        for how, texts in ways.items():
            if foreign and (file := record.leaked(texts, own, foreign)):
                raise Violation(f"{show(file.path)} ({file.why.replace('-', ' ')}) {how}", file.why)


def _embedded(built: Built, files: list[File]) -> None:
    sent = record.texts(built.all_requests, failed=False)
    for file in files:
        if missing := record.unsent(file, sent):
            raise Violation(f"step {built.number}: {show(missing, 60)} of {show(file.path)} was not embedded", "lost")


def _never(built: Built, file: File, sent: list[str]) -> bool:
    partial = (request for request in built.all_requests if request.failure in ("missing-vector", "short-vector"))
    kept = [each.text for request in partial for index, each in enumerate(request.inputs) if index != request.spoiled]
    return bool(record.unsent(file, sent + kept))


RULES = (
    session_isolation,
    no_egress,
    no_disguised_egress,
    coverage,
    file_counts,
    vector_counts,
    batch_limits,
    amplification,
    incremental,
    fault_contained,
    close_releases,
)
