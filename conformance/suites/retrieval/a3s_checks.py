"""A3S Code's exact accounting and ranking, for engines that declare them."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise

from conformance.contracts.retrieval import MAX_BATCH_INPUTS, MAX_BATCH_TEXT_BYTES, RETRIED_FAILURES, RetrievalCaps
from conformance.engine.check import Violation, check
from conformance.engine.display import show
from conformance.suites.retrieval import admission, record
from conformance.suites.retrieval.case import Steps
from conformance.suites.retrieval.embedder import vector
from conformance.suites.retrieval.index_checks import EDITED, FULL_BATCH, amplification, having, vector_counts
from conformance.suites.retrieval.replies import Hit
from conformance.suites.retrieval.search_checks import hits_faithful
from conformance.suites.retrieval.trace import Built, Searched, Sessions
from conformance.suites.retrieval.workspace import Fate, File

RETRIED = "the provider failed in a way that is retried"
COUNTED = "the exact counts for an index were known"
RANKED = "a current and whole index gave several hits"
GOLDEN = "a task had exact expected hits"
_ATTEMPTS = 3
_TOLERANCE = 1e-5
_ID_BYTES = 71
# What `vector_bytes` adds for each file and each chunk, beyond paths, ids and vectors.
_OVERHEAD = {"a3s": (104, 48), "a3s-8.6": (0, 0)}


def _accounting(caps: RetrievalCaps) -> bool:
    return caps.accounting != "any"


def _ranking(caps: RetrievalCaps) -> bool:
    return caps.ranking != "any"


def _published_ranking(caps: RetrievalCaps) -> bool:
    """Later releases score words another way, which moves hits that are close."""
    return caps.ranking == "a3s"


@check(
    "retrieval.a3s-accounting",
    needs=(EDITED, FULL_BATCH, COUNTED),
    after=(vector_counts, amplification),
    claimed=_accounting,
)
def a3s_accounting(case: Steps, trace: Sessions, caps: RetrievalCaps) -> None:
    """With `accounting=a3s`, the chunks, `vector_bytes`, `coverage_bps`, revisions and flush counters are A3S's."""
    for built in filter(exactly_known, trace.of(Built)):
        for key, got, wanted in _ledger(built, case.provider.dimension, caps):
            if got != wanted:
                raise Violation(f"step {built.number}: {key} is {show(got)}, not {show(wanted)}", key)


@check("retrieval.a3s-retries", needs=RETRIED, claimed=_accounting)
def a3s_retries(case: Steps, trace: Sessions, caps: RetrievalCaps) -> None:
    """With `accounting=a3s`, a batch is retried twice after `timeout`, `rate_limited` or `unavailable`, else never."""
    for built in trace.of(Built):
        for _, same in groupby(built.requests, lambda request: request.inputs):
            failures = [request.failure for request in same]
            wanted = _attempts(failures, _catalog_revisions(built))
            if failures[0] and len(failures) != wanted:
                message = f"a batch that failed with {failures[0]} was sent {len(failures)} times, not {wanted}"
                raise Violation(f"step {built.number}: {message}", "too-few" if len(failures) < wanted else "too-many")


@check("retrieval.a3s-ranking", needs=RANKED, after=hits_faithful, claimed=_ranking)
def a3s_ranking(case: Steps, trace: Sessions, caps: RetrievalCaps) -> None:
    """With `ranking=a3s`, scores follow from the cosine and RRF formulas, and the order from the scores."""
    for event in trace.of(Searched):
        if event.built and not event.built.faulted:
            for kind, words in (_semantic if event.step.mode == "semantic" else _hybrid)(case, event):
                raise Violation(f"step {event.number}: {words}", kind)


@check(
    "retrieval.a3s-golden",
    needs=GOLDEN,
    after=a3s_ranking,
    claimed=_published_ranking,
    claimed_by=GOLDEN,
    fixed_only=True,
)
def a3s_golden(case: Steps, trace: Sessions, caps: RetrievalCaps) -> None:
    """With `ranking=a3s`, a fixture's tasks give exactly their expected hits and scores."""
    if not (label := case.labelled) or not label.hits:
        return
    hits = trace.of(Searched)[-1].hits or ()
    got = [f"{hit.chunk.path}:{hit.chunk.start_byte}" for hit in hits]
    wanted = [f"{golden.path}:{golden.start_byte}" for golden in label.hits]
    if got != wanted:
        raise Violation(f"the hits are {show(got)}, not {show(wanted)}", "hits")
    for hit, golden in zip(hits, label.hits, strict=True):
        if _differs(hit.fused_score, golden.fused_score) or _differs(hit.rerank_score, golden.rerank_score):
            scores = f"{hit.fused_score} and {hit.rerank_score}, not {golden.fused_score} and {golden.rerank_score}"
            raise Violation(f"{hit.place} has the fused and rerank scores {scores}", "scores")


def _catalog_revisions(built: Built) -> int:
    earlier = built.before.status.catalog_revision if built.before else 0
    return max(1, (built.status.catalog_revision or 0) - (earlier or 0))


def _attempts(failures: list[str | None], revisions: int) -> int:
    """How often a batch is due to be sent. Each catalog revision may queue its files again, which is no retry."""
    sent = 0
    for _ in range(revisions):
        outcomes = enumerate(failures[sent : sent + _ATTEMPTS], 1)
        sent += next((count for count, failure in outcomes if failure not in RETRIED_FAILURES), _ATTEMPTS)
        if sent >= len(failures):
            break
    return sent


def exactly_known(built: Built) -> bool:
    unsure = any(file.why != "refused" for file in having(built, Fate.EITHER, Fate.DISGUISED))
    # An engine may leave a suspect file out before it learns that the file would fail.
    suspect = any(admission.suspect(file.path, file.data) for file in having(built, Fate.EITHER, Fate.FAILS))
    return not (built.faulted or unsure or suspect)


def _ledger(built: Built, dimension: int, caps: RetrievalCaps) -> Iterator[tuple[str, object, object]]:
    status, indexed = built.status, having(built, Fate.ADMITTED)
    eligible = len(having(built, Fate.ADMITTED, Fate.EITHER, Fate.FAILS))
    filled = _with_vectors(built)
    chunks = [file.text[start:end] for file in sorted(filled, key=lambda f: f.path) for start, end in file.ranges or ()]
    yield "eligible_files", status.eligible_files, eligible
    yield "indexed_files", status.indexed_files, len(indexed)
    yield "indexed_chunks", status.indexed_chunks, len(chunks)
    yield "coverage_bps", status.coverage_bps, 10_000 * len(indexed) // eligible if eligible else 10_000
    per_file, per_chunk = _OVERHEAD[caps.accounting]
    file_bytes = sum(per_file + len(file.path.encode()) for file in filled)
    yield "vector_bytes", status.vector_bytes, file_bytes + len(chunks) * (per_chunk + _ID_BYTES + 4 * dimension)
    if before := built.before:
        if exactly_known(before) and len(built.written) == 1 and (moved := filled ^ _with_vectors(before)):
            due = (before.status.source_revision or 0) + 1
            if caps.accounting == "a3s-8.6":  # a scan that overlaps the change sees half of it, and is a revision too
                due = max(due, status.source_revision or 0)
            yield "source_revision", status.source_revision, due
            yield "vector_revision", status.vector_revision, (before.status.vector_revision or 0) + len(moved)
        return
    yield "source_revision", status.source_revision, 1
    yield "vector_revision", status.vector_revision, len(filled)
    yield "the embedded chunks", record.texts(built.requests), chunks
    sizes = list(map(record.size, chunks))
    flushes = record.pack(sizes)
    counters = flushes | {
        "document_inputs": len(sizes),
        "document_text_bytes": sum(sizes),
        "document_batches": sum(flushes.values()),
        "document_provider_requests": len(built.requests),
        "batch_limit_lower_bound": max(-(-len(sizes) // MAX_BATCH_INPUTS), -(-sum(sizes) // MAX_BATCH_TEXT_BYTES)),
    }
    yield from ((f"batching.{key}", (status.batching or {}).get(key), count) for key, count in counters.items())


def _with_vectors(built: Built) -> set[File]:
    return {file for file in having(built, Fate.ADMITTED) if file.ranges}


def _cosine(case: Steps, event: Searched, hit: Hit) -> float:
    query = vector(case.provider, event.step.query, query=True)
    text = vector(case.provider, hit.chunk.text, query=False)
    return sum(a * b for a, b in zip(query, text, strict=False))


def _semantic(case: Steps, event: Searched) -> Iterator[tuple[str, str]]:
    for hit in event.hits or ():
        if _differs(hit.score, cosine := _cosine(case, event, hit)):
            yield "cosine", f"{hit.place} has the score {hit.score}; its cosine is {cosine:.6f}"
    keys = [(-(hit.score or 0), hit.chunk.path, hit.chunk.id or "") for hit in event.hits or ()]
    if keys != sorted(keys):
        yield "semantic-order", f"the hits are not ordered by score, path and chunk id: {show(keys)}"


def _hybrid(case: Steps, event: Searched) -> Iterator[tuple[str, str]]:
    hits, query = event.hits or (), event.step.query.strip()
    reranked = event.life.options.rerank == "deterministic"
    identifier = re.fullmatch(r"[A-Za-z_]\w*", query, re.ASCII)
    for hit in hits:
        channels = {each.channel for each in hit.channels}
        if _differs(hit.fused_score, fused := sum(1 / (60 + each.rank) for each in hit.channels)):
            yield "fusion", f"{hit.place} has the fused score {hit.fused_score}; its ranks give {fused:.6f}"
        if "semantic" in channels and ((cosine := _cosine(case, event, hit)) == 0 or cosine < -_TOLERANCE):
            yield "semantic-floor", f"{hit.place} is in the semantic channel, though its cosine is not above 0"
        named = bool(identifier and re.search(rf"\b{query}\b", hit.chunk.text, re.ASCII))
        if hit.exact_identifier != (named and "exact" in channels):
            yield "exact-identifier", f"{hit.place} has exact_identifier {hit.exact_identifier}"
        if not reranked and _differs(hit.rerank_score, fused):
            yield "rerank", f"{hit.place} has the rerank score {hit.rerank_score} without a reranker"
    if hits and (most := Counter(hit.chunk.path for hit in hits).most_common(1)[0])[1] > 2:
        yield "per-file", f"{most[0]} has {most[1]} hits; the limit is 2 a file"
    for first, second in pairwise(hits):
        keys = [
            (not h.exact_identifier, -(h.rerank_score or 0), h.chunk.path, h.chunk.start_byte) for h in (first, second)
        ]
        if keys[0][: 2 if reranked else 4] > keys[1][: 2 if reranked else 4]:
            yield "hybrid-order", f"{first.place} comes before {second.place}, against their scores and paths"


def _differs(got: float | None, wanted: float) -> bool:
    return got is None or abs(got - wanted) > _TOLERANCE


RULES = (a3s_accounting, a3s_retries, a3s_ranking, a3s_golden)
