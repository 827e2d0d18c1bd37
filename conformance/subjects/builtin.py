"""The subjects that come with the kit: the reference, and its mutants."""

from collections.abc import Mapping
from dataclasses import replace

from conformance.contracts.chunking import A3S_SEPARATORS, ChunkerCaps
from conformance.engine.errors import UsageError, suggest
from conformance.reference import chunking, digest, learning, memory, pool, retrieval
from conformance.subjects.python import adapt
from conformance.subjects.subject import Subject
from conformance.suites import capabilities, get_suite

# Each names a chunker with A3S's limits. Plain `reference` lifts them, so that it takes any file and any saved case.
VARIANTS = ("lines", "fixed", "recursive")


def reference(variant: str, overrides: Mapping[str, object]) -> Subject:
    """It follows the A3S settings among the capabilities, so that `--cap max_chunks=N` sets its cap."""
    if variant and variant not in VARIANTS:
        raise UsageError(f'the reference has no variant "{variant}"; {suggest(variant, VARIANTS)}')
    declared: dict[str, object] = {"ranges": f"a3s-{variant or 'recursive'}"}
    if not variant:
        declared |= {"max_chunks": 0, "min_size": 1, "ranking": "a3s", "accounting": "a3s", "scratch": True}
    caps = capabilities(get_suite("chunking"), declared | dict(overrides))
    assert isinstance(caps, ChunkerCaps)
    parts: dict[str, object] = {"chunking": _chunker(caps)}
    if not variant:
        parts |= {"digest": digest, "retrieval": retrieval, "pool": pool, "learning": learning, "memory": memory}
    return Subject(parts, declared)


def mutant(name: str) -> Subject:
    from conformance.mutants import REGISTER

    if name not in REGISTER:
        raise UsageError(f'there is no mutant "{name}"; {suggest(name, REGISTER)}')
    found = REGISTER[name]
    stands_for = "reference" if found.check == get_suite(found.suite).snapshot.id else None
    return replace(adapt(found.target, f"mutant:{name}"), capabilities=found.capabilities, stands_for=stands_for)


def _chunker(caps: ChunkerCaps) -> chunking.ByteChunker:
    if caps.ranges == "a3s-lines":
        return chunking.LineChunker(caps.max_chunks, caps.min_size, caps.max_lines)
    if caps.ranges == "a3s-fixed":
        return chunking.FixedChunker(caps.max_chunks, caps.min_size)
    try:
        return chunking.RecursiveChunker(caps.max_chunks, caps.min_size, caps.separators or A3S_SEPARATORS)
    except chunking.ChunkingRefused as error:
        raise UsageError(f"capabilities: {error}") from None
