"""What a piece of evidence shows, and where it came from."""

from dataclasses import dataclass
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

    def result(self, id: str, rule: str = "") -> CheckResult:
        evidence = {"provenance": self.provenance, "substitute": self.substitute, "on_trust": self.on_trust}
        return replace(CheckResult(id, "must", self.verdict, rule, examples=1, message=self.message), **evidence)


@dataclass(frozen=True)
class Layer:
    rule: str
    outcome: Outcome
    # It may stay UNPROVEN without holding the verdict back.
    optional: bool = False

    def result(self, id: str) -> CheckResult:
        return replace(self.outcome.result(id, self.rule), optional=self.optional)


@dataclass(frozen=True)
class TierResult:
    # Each layer's check is live.TIER-LAYER, and its outcome's details go into the report.
    layers: dict[str, Layer]
    # The `WSR_*=` line; empty if nothing could be run.
    record: str
