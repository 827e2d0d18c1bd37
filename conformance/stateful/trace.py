"""What a list of steps showed, and the checks that read it."""

from collections import Counter
from typing import Any

from msgspec import Struct, field

from conformance.contracts.values import JsonObject, Unavailable
from conformance.engine.check import AnyCheck, Violation, check


class Departure(Exception):
    """The store answered otherwise than the model allows. The `kind` tells one fault from another."""

    def __init__(self, rule: AnyCheck, kind: str, message: str) -> None:
        super().__init__(message)
        self.rule, self.kind = rule, kind


class Trace(Struct):
    # The first of each rule, by the rule's id.
    departures: dict[str, Departure] = {}
    situations: set[str] = set()
    # What each step gave, as snapshots hold it.
    answers: JsonObject = {}
    # The store's words, the first time that it refused.
    refusal: str | None = None
    # For each rule that this machine kept from being judged, the reason.
    unjudged: dict[str, str] = {}
    # Counts for the report's metrics.
    figures: Counter[str] = field(default_factory=Counter)


def rule(id: str, words: str, **options: Any) -> AnyCheck:
    """A check that fails when the model has noted a `Departure` from it. The options are those of `@check`."""

    def holds(case: object, trace: Trace, caps: object) -> None:
        if departure := trace.departures.get(id):
            raise Violation(str(departure), departure.kind)
        if reason := trace.unjudged.get(id):
            raise Unavailable(reason)

    holds.__doc__ = words
    return check(id, **options)(holds)
