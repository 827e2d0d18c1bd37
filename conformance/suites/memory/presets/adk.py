"""Google ADK's `InMemoryMemoryService`."""

from collections.abc import Callable

from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject

PACKAGES = ("google-adk",)
VARIANTS = ("memory",)
OLDEST = {"google-adk": "1.31.1"}


def in_memory() -> Callable[..., object]:
    from google.adk.memory import InMemoryMemoryService

    return lambda: InMemoryMemoryService()


def build(variant: str) -> Subject:
    return from_library("memory", {"scratch": True}, in_memory)
