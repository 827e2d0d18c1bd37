"""A subject: the implementation under test, with a part for each contract that it serves."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from conformance.contracts.values import JsonObject
from conformance.engine.options import Space

# In a worker: what the kit and the interpreter had loaded before the subject.
MODULES_BEFORE = frozenset(sys.modules)


def no_teardown() -> None:
    pass


@dataclass(frozen=True)
class Subject:
    parts: Mapping[str, object]
    capabilities: Mapping[str, object] = field(default_factory=dict)
    versions: Mapping[str, str] = field(default_factory=dict)
    # Called before each case, off its clock.
    prepare: Callable[[], None] = lambda: None
    stands_for: str | None = None
    # For each contract of a preset, Python that defines its methods with the library alone. Scripts begin with it.
    sources: Mapping[str, str] = field(default_factory=dict)
    # The teardown. It is called once, when the subject is no longer needed.
    close: Callable[[], object] = no_teardown
    # A preset's options, and what gives the subject with some of them set.
    space: Space = field(default_factory=dict)
    configured: Callable[[JsonObject], "Subject"] | None = None
    # Words to go with any failure: why it may be no fault.
    caveat: str | None = None
