"""Splitters with one fault each. Most rewrite what the reference is given, or what it gives."""

from collections.abc import Callable
from typing import Any

from conformance.contracts.documents import Passage
from conformance.engine.mutant import mutant

Chunks = list[Passage]


def fault(name: str, rule: str, *formats: str, **capabilities: object) -> Callable[[Any], Any]:
    return mutant(f"documents-{name}", f"documents.{rule}", formats=list(formats or ["markdown"]), **capabilities)


def with_texts(chunks: Chunks, change: Callable[[str], str]) -> Chunks:
    return [Passage(change(chunk.text), chunk.headings) for chunk in chunks]


def with_paths(chunks: Chunks, change: Callable[[tuple[str, ...]], tuple[str, ...]]) -> Chunks:
    return [Passage(chunk.text, change(chunk.headings)) for chunk in chunks]
