"""What a piece of evidence shows, and where it came from."""

from collections.abc import Iterable, Mapping
from typing import Literal

from msgspec.structs import replace

from conformance.contracts.values import JsonObject, Value
from conformance.engine.results import CheckResult, Provenance


class Outcome(Value):
    verdict: Literal["PASS", "FAIL", "UNPROVEN"]
    # Why it did not pass; or, for a pass, what was seen.
    message: str = ""
    provenance: Provenance | None = None
    # The version that stood in for the one that was asked for.
    substitute: str | None = None
    # What could not be recomputed.
    on_trust: tuple[str, ...] = ()
    # Normalized, so that a snapshot can hold it.
    details: JsonObject = {}

    def unless(self, faults: Iterable[str], doubts: Iterable[str] = ()) -> "Outcome":
        """Any fault makes it a FAIL; otherwise any doubt makes it UNPROVEN."""
        for verdict, reasons in (("FAIL", faults), ("UNPROVEN", doubts)):
            if message := "; ".join(reasons):
                return replace(self, verdict=verdict, message=message)
        return self

    def about(self, place: object) -> "Outcome":
        return replace(self, message=f"{place}: {self.message}")

    def result(self, id: str, rule: str = "") -> CheckResult:
        evidence = {"provenance": self.provenance, "substitute": self.substitute, "on_trust": self.on_trust}
        return replace(CheckResult(id, "must", self.verdict, rule, examples=1, message=self.message), **evidence)


class Layer(Value):
    rule: str
    outcome: Outcome
    # It may stay UNPROVEN without holding the verdict back.
    optional: bool = False

    def result(self, id: str) -> CheckResult:
        return replace(self.outcome.result(id, self.rule), optional=self.optional)


class TierResult(Value):
    # Each layer's check is live.TIER-LAYER, and its outcome's details go into the report.
    layers: dict[str, Layer]
    # The `WSR_*=` line; empty if nothing could be run.
    record: str


def unproven(rules: Mapping[str, str], reason: str) -> TierResult:
    return TierResult({name: Layer(rule, Outcome("UNPROVEN", reason)) for name, rule in rules.items()}, "")


class SubjectFailed(Exception):
    """It crashed, hung or gave a malformed reply."""
