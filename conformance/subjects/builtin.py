"""The subjects that come with the kit: the reference, and its mutants."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from importlib import import_module

from conformance.contracts.chunking import A3S_SEPARATORS, ChunkerCaps
from conformance.engine.errors import UsageError, suggest
from conformance.reference import chunking
from conformance.subjects.python import adapt
from conformance.subjects.subject import Subject
from conformance.suites import METHODS, capabilities, get_suite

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
    chunker = _chunker(caps)
    return Subject({"chunking": chunker} if variant else _Parts(chunker), declared)


class _Parts(Mapping[str, object]):
    """Each contract's module is imported when it is first needed, which keeps a worker's start short."""

    def __init__(self, chunker: object) -> None:
        self.chunker = chunker

    def __getitem__(self, contract: str) -> object:
        if contract not in METHODS:
            raise KeyError(contract)
        return self.chunker if contract == "chunking" else import_module(f"conformance.reference.{contract}")

    def __iter__(self) -> Iterator[str]:
        return iter(METHODS)

    def __len__(self) -> int:
        return len(METHODS)


def mutant(name: str) -> Subject:
    from conformance.mutants import all_mutants, find_mutant

    if not (found := find_mutant(name)):
        raise UsageError(f'there is no mutant "{name}"; {suggest(name, all_mutants())}')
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
