"""Replaying a sample for a subject: a recorded answer is served only for the delivery that it was given for."""

from dataclasses import replace
from pathlib import Path

from conformance.live.asking import Asker, SubjectFailed
from conformance.live.learning import rules
from conformance.live.learning.evaluation import Layers, evaluate
from conformance.live.learning.reading import find_sample, read_trial
from conformance.live.learning.sample import Message, Plan, adopted
from conformance.live.learning.trial import Taken
from conformance.runner.interruption import INTERRUPTED, unless_interrupted

# A subject is never shown the placeholder that stands in evidence.
_WORKSPACE = "/projects/app"


def replay(asker: Asker | None, path: Path | None = None) -> Layers:
    """Without an asker there is no implementation, so no answer is served."""
    trial = read_trial(path or find_sample())
    served = [_serve(asker, trial.plan, taken, f"session-{number}") for number, taken in enumerate(trial.taken, 1)]
    faults = tuple(fault for _, found in served for fault in found)
    return evaluate(replace(trial, taken=tuple(taken for taken, _ in served), faults=faults))


def _serve(asker: Asker | None, plan: Plan, taken: Taken, session: str) -> tuple[Taken, list[str]]:
    if asker is None:
        return replace(taken, withheld="there is no implementation to ask"), []
    unasked: tuple[Taken, list[str]] = replace(taken, withheld=INTERRUPTED), []
    return unless_interrupted(asker.session, lambda: _ask(asker, plan, taken, session), unasked)


def _ask(asker: Asker, plan: Plan, taken: Taken, session: str) -> tuple[Taken, list[str]]:
    try:
        message = asker.deliver(
            plan.record(_WORKSPACE),
            adopted=adopted(taken.slot),
            prompt=plan.prompt,
            profile=plan.profile,
            workspace=_WORKSPACE,
            session=session,
        )
    except SubjectFailed as error:
        return replace(taken, withheld="the subject failed"), [f"the subject failed: {error}"]
    messages = [] if message is None else [Message.of(message)]
    leaks = list(rules.leaks(plan, taken.slot, messages, _WORKSPACE))
    if wrong := next(iter(leaks), None) or rules.misdelivery(plan, taken.slot, messages):
        taken = replace(taken, withheld=f"no answer is recorded for what the subject did: {wrong}")
    return taken, leaks
