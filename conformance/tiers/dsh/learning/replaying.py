"""Replaying a sample for a subject: a recorded answer is served only for the delivery that it was given for."""

from dataclasses import replace
from pathlib import Path

from conformance.runner.interruption import INTERRUPTED, unless_interrupted
from conformance.tiers.dsh.asking import Asker
from conformance.tiers.dsh.harness.hook import PreStep
from conformance.tiers.dsh.learning import rules
from conformance.tiers.dsh.learning.evaluation import Layers, evaluate
from conformance.tiers.dsh.learning.reading import read_trial
from conformance.tiers.dsh.learning.sample import Message, Plan, adopted
from conformance.tiers.dsh.learning.trial import Taken
from conformance.tiers.outcome import SubjectFailed

# A subject is never shown the placeholder that stands in evidence.
_WORKSPACE = "/projects/app"


def replay(asker: Asker, path: Path) -> Layers:
    trial = read_trial(path)
    served = [_serve(asker, trial.plan, taken, f"session-{number}") for number, taken in enumerate(trial.taken, 1)]
    faults = tuple(fault for _, found in served for fault in found)
    return evaluate(replace(trial, taken=tuple(taken for taken, _ in served), faults=faults))


def _serve(asker: Asker, plan: Plan, taken: Taken, session: str) -> tuple[Taken, list[str]]:
    unasked: tuple[Taken, list[str]] = replace(taken, withheld=INTERRUPTED), []
    return unless_interrupted(asker.session, lambda: _ask(asker, plan, taken, session), unasked)


def _ask(asker: Asker, plan: Plan, taken: Taken, session: str) -> tuple[Taken, list[str]]:
    step = PreStep(plan.prompt, plan.profile, _WORKSPACE, session)
    try:
        message = asker.offer(plan.record(_WORKSPACE), step, adopted=adopted(taken.slot)).message
    except SubjectFailed as error:
        return replace(taken, withheld="the subject failed"), [f"the subject failed: {error}"]
    messages = [] if message is None else [Message.of(message)]
    leaks = list(rules.leaks(plan, taken.slot, messages, _WORKSPACE))
    if wrong := next(iter(leaks), None) or rules.misdelivery(plan, taken.slot, messages):
        taken = replace(taken, withheld=f"no answer is recorded for what the subject did: {wrong}")
    return taken, leaks
