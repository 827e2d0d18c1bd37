"""Scoped memories with one fault each."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import TypeVar

from conformance.engine.mutant import mutant
from conformance.reference.memory import Memory

Kind = TypeVar("Kind", bound=type[Memory])


def store(name: str, check: str, **capabilities: object) -> Callable[[Kind], Kind]:
    def register(kind: Kind) -> Kind:
        subject = SimpleNamespace(open_memory=kind, __doc__=kind.__doc__)
        mutant(f"memory-{name}", f"memory.{check}", scratch=True, **capabilities)(subject)
        return kind

    return register
