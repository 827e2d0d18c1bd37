"""Splitters with one fault each. Most rewrite what the reference is given, or what it gives."""

import json
import re
from collections.abc import Callable
from itertools import accumulate, count
from types import SimpleNamespace
from typing import Any

from conformance.contracts.documents import Format, Passage
from conformance.contracts.values import Json
from conformance.engine.mutant import mutant
from conformance.reference.documents import StructureSplitter, split_document
from conformance.reference.documents.packing import Layout, pack
from conformance.suites.documents.calls import Call, Chunk, Library

Chunks = list[Passage]


def fault(name: str, rule: str, *formats: str, **capabilities: object) -> Callable[[Any], Any]:
    return mutant(f"documents-{name}", f"documents.{rule}", formats=list(formats or ["markdown"]), **capabilities)


def with_texts(chunks: Chunks, change: Callable[[str], str]) -> Chunks:
    return [Passage(change(chunk.text), chunk.headings) for chunk in chunks]


def with_paths(chunks: Chunks, change: Callable[[tuple[str, ...]], tuple[str, ...]]) -> Chunks:
    return [Passage(chunk.text, change(chunk.headings)) for chunk in chunks]
