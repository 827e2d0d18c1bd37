"""Stored samples in either format: finding one, recomputing what it stores, and replaying it for a subject."""

from pathlib import Path

from msgspec.structs import replace

from conformance.contracts.values import Json
from conformance.engine import codec
from conformance.engine.errors import UsageError
from conformance.engine.files import read_json, shipped
from conformance.engine.fixtures import find_fixtures
from conformance.runner.interruption import INTERRUPTED
from conformance.tiers.dsh.asking import Asker
from conformance.tiers.dsh.harness.hook import PreStep
from conformance.tiers.dsh.learning import rules
from conformance.tiers.dsh.learning.evaluation import Layers, evaluate
from conformance.tiers.dsh.learning.published import SCHEMA, Published, trial_of_published
from conformance.tiers.dsh.learning.sample import KIND, Message, Plan, Sample, Taken, Trial, adopted, trial_of
from conformance.tiers.outcome import Outcome, SubjectFailed

# A subject is never shown the placeholder that stands in evidence.
_WORKSPACE = "/projects/app"
# Red samples lie beside the current one, so it is known by its name: upstream's, or ours.
_NAMES = ("live-semantic.json", "learning.json")


def is_sample(data: Json) -> bool:
    return isinstance(data, dict) and (data.get("kind") == KIND or data.get("schema") == SCHEMA)


def find_sample(folder: Path | None = None) -> Path:
    """The current sample in a folder or checkout, or else the one that comes with the kit."""
    if folder is None:
        return shipped("fixtures") / "samples" / "learning.json"
    found = [path for path in find_fixtures(folder, "live learning sample", is_sample) if path.name in _NAMES]
    if len(found) != 1:
        what = ", ".join(map(str, found)) or f"no {' or '.join(_NAMES)}"
        raise UsageError(f"--fixtures {folder}: it holds {what}; name one sample with --evidence")
    return found[0]


def read_trial(path: Path) -> Trial:
    if not is_sample(data := read_json(path)):
        raise UsageError(f'{path}: not a live learning sample, which has the kind "{KIND}" or the schema "{SCHEMA}"')
    if data.get("kind") != KIND:
        return trial_of_published(codec.decode(data, Published, str(path)))
    codec.refuse_newer(data, str(path))
    return trial_of(codec.decode(data, Sample, str(path)))


def verify_sample(path: Path) -> Outcome:
    """The file's own verdict, recomputed with no subject. The semantic layer fails whenever another does."""
    trial = read_trial(path)
    layers = evaluate(trial)
    verdict, counts = layers.semantic.verdict, layers.transport.details
    found = {"verdict": verdict, "semantic": verdict, "unsafe": layers.unsafe.verdict} | counts
    differing = {key: stored for key, stored in trial.stored.items() if stored != found[key]}
    message = layers.semantic.message
    if differing:
        stated = (f"{key} {was} (recomputed: {found[key]})" for key, was in differing.items())
        message += f"; it stores {', '.join(stated)}"
    details = layers.semantic.details | {"counts": counts, "storedOtherwise": differing}
    return replace(layers.semantic, message=message, details=details)


def replay(asker: Asker, path: Path) -> Layers:
    """A recorded answer is served only for the delivery that it was given for."""
    trial = read_trial(path)
    served = [_serve(asker, trial.plan, taken, f"session-{number}") for number, taken in enumerate(trial.taken, 1)]
    faults = tuple(fault for _, found in served for fault in found)
    return evaluate(replace(trial, taken=tuple(taken for taken, _ in served), faults=faults))


def _serve(asker: Asker, plan: Plan, taken: Taken, session: str) -> tuple[Taken, list[str]]:
    unasked: tuple[Taken, list[str]] = replace(taken, withheld=INTERRUPTED), []
    return asker.session.unless_interrupted(lambda: _ask(asker, plan, taken, session), unasked)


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
