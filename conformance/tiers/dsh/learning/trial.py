"""A sample as the rules see it, whichever format it was read from."""

from dataclasses import dataclass

from conformance.contracts.values import JsonObject
from conformance.engine.results import Provenance
from conformance.tiers.dsh.learning.sample import SLOTS, Attempt, Plan, Sample
from conformance.tiers.scripted import MODEL as STAND_IN

ON_TRUST = (
    "that the answers and log summaries are those of the model and dsh named",
    "that no other sample was set aside",
)
# For a published sample, whose ledger was not written as it ran.
PLAN_ON_TRUST = "that the plan was fixed before the first request"


@dataclass(frozen=True)
class Taken:
    slot: str
    attempt: Attempt | None
    # In a replay: why the recorded answer was not served.
    withheld: str | None = None


@dataclass(frozen=True)
class Trial:
    plan: Plan
    taken: tuple[Taken, ...]
    on_trust: tuple[str, ...]
    # The verdicts and counts that the file stores, under the names that the evaluation gives its own.
    stored: JsonObject
    finished: bool = True
    # Its attempts were all made in this run.
    fresh: bool = False
    # Signs, in the file's own bookkeeping, that an attempt was discarded or replaced.
    tampering: tuple[str, ...] = ()
    # What the file leaves in doubt.
    doubts: tuple[str, ...] = ()
    # What the subject did wrong in a replay.
    faults: tuple[str, ...] = ()

    @property
    def models(self) -> list[str]:
        return sorted({each.attempt.model for each in self.taken if each.attempt and each.attempt.model})

    @property
    def provenance(self) -> Provenance:
        if STAND_IN in (self.plan.model, *self.models):
            return "scripted"
        return "live" if self.fresh else self.plan.origin


def trial_of(sample: Sample) -> Trial:
    ledger, plan = sample.ledger, sample.ledger.preregistration
    tampering = list(ledger.breaks())
    if ledger.finished:
        tampering += [f"{slot} is missing from a finished sample" for slot in SLOTS if not ledger.results(slot)]
    on_trust = list(ON_TRUST)
    if plan.origin == "published":
        on_trust.append(PLAN_ON_TRUST)
    if plan.reconstructed:
        on_trust.append(f"that the model would answer the reconstructed {' and '.join(plan.reconstructed)} alike")
    return Trial(
        plan,
        tuple(Taken(entry.slot, entry.result) for entry in ledger.attempts),
        tuple(on_trust),
        {"verdict": sample.verdict} if sample.verdict else {},
        finished=ledger.finished,
        tampering=tuple(tampering),
    )
