"""A check: one rule, as a pure function of a case, its trace and the subject's capabilities."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

from conformance.contracts.values import Capabilities, Value

Level = Literal["must", "should"]
Case = TypeVar("Case", bound=Value)
Trace = TypeVar("Trace")
Caps = TypeVar("Caps", bound=Capabilities)
Rule = Callable[[Case, Trace, Caps], None]
# The kind of a violation that names none. Stored with a baseline entry or a snapshot, it stands for any kind.
ANY_KIND = "violation"


class Violation(Exception):
    """The rule does not hold. Its `kind` tells one fault from another, and stays the same while a case shrinks."""

    def __init__(self, message: str, kind: str = ANY_KIND) -> None:
        super().__init__(message)
        self.kind = kind


@dataclass(frozen=True)
class Check(Generic[Case, Trace, Caps]):
    id: str
    rule: str
    level: Level = "must"
    # None for the checks that the engine decides itself: crashes, hangs and snapshots.
    holds: Rule[Case, Trace, Caps] | None = None
    # Situations that must arise before a pass means anything.
    needs: tuple[str, ...] = ()
    # Checks whose failure would explain this one's, which then stays quiet.
    after: tuple["Check[Case, Trace, Caps]", ...] = ()
    # Whether the capabilities promise this rule.
    claimed: Callable[[Caps], bool] = lambda caps: True
    # A situation by which a subject claims the rule without declaring anything, such as giving offsets.
    claimed_by: str | None = None
    # It holds fixed cases to stored values, so no generated case can fail it.
    fixed_only: bool = False
    # For a situation in `needs`, the capability and value by which a subject says that it lacks that feature.
    unless: Mapping[str, tuple[str, object]] = field(default_factory=dict, compare=False)
    # Advice for a subject that fails on most cases, and so may be meant for another contract.
    hint: str = ""

    def needed(self, caps: object) -> tuple[str, ...]:
        waived = {situation for situation, (key, value) in self.unless.items() if getattr(caps, key) == value}
        return tuple(situation for situation in self.needs if situation not in waived)

    def advice(self, caps: object, missing: Sequence[str]) -> list[str]:
        """What a subject can declare if these situations never arose because it lacks a feature."""
        lacking = (self.unless[situation] for situation in missing if situation in self.unless)
        return [f"if it has no such feature, declare --cap {key}={str(value).lower()}" for key, value in lacking]


AnyCheck = Check[Any, Any, Any]


def check(
    id: str,
    *,
    level: Level = "must",
    needs: str | tuple[str, ...] = (),
    after: AnyCheck | tuple[AnyCheck, ...] = (),
    claimed: Callable[[Any], bool] = lambda caps: True,
    claimed_by: str | None = None,
    fixed_only: bool = False,
    unless: Mapping[str, tuple[str, object]] | None = None,
    hint: str = "",
) -> Callable[[Rule[Case, Trace, Caps]], Check[Case, Trace, Caps]]:
    """Make a check of a function. Its docstring is the rule that users read.

    The function raises `Violation` if the rule does not hold, and `Unavailable` if this machine kept it from telling.
    """

    def make(holds: Rule[Case, Trace, Caps]) -> Check[Case, Trace, Caps]:
        rule = " ".join((inspect.getdoc(holds) or "").split())
        situations = (needs,) if isinstance(needs, str) else needs
        earlier = (after,) if isinstance(after, Check) else after
        return Check(id, rule, level, holds, situations, earlier, claimed, claimed_by, fixed_only, unless or {}, hint)

    return make
