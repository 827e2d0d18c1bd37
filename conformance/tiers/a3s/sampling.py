"""Where a retrieval tier's turns come from: a model, a recording or a script. Here they enter the ledger."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from msgspec.structs import replace

from conformance.contracts.values import Json, JsonObject, Value
from conformance.engine import codec
from conformance.engine.errors import UsageError
from conformance.engine.results import Provenance
from conformance.tiers.a3s.script import Script, load_script
from conformance.tiers.a3s.turn import NOT_RECORDED, PAUSED, SUBJECT_FAILED, Turn, replaying, take_turn
from conformance.tiers.a3s.workspace import Workspace
from conformance.tiers.chat import Chat, http_chat
from conformance.tiers.ledger import Ledger, Recorder, recording
from conformance.tiers.modes import Options
from conformance.tiers.outcome import Layer, Outcome, SubjectFailed
from conformance.tiers.route import Route
from conformance.tiers.sanitize import local_paths, sanitize
from conformance.tiers.scripted import MODEL, ScriptedModel

TURN_SECONDS = 240.0


class Plan(Value):
    tier: str
    origin: Literal["recorded", "scripted"]
    model: str
    # One turn is taken for each.
    slots: tuple[str, ...]
    # Whatever else a replay must have in common with the recording, such as a digest of the prompts.
    setup: JsonObject


class Evidence(Value):
    schema_version: Literal[1]
    kind: Literal["retrieval-turns"]
    ledger: Ledger[Plan, Turn]


@dataclass
class Sampler:
    """Gives each slot's turn. What the ledger already holds is replayed, and never asked for again."""

    # As it stood before this run.
    ledger: Ledger[Plan, Turn]
    route: Route | None = None
    recorder: Recorder[Plan, Turn] | None = None
    deadline: float = TURN_SECONDS

    @property
    def model(self) -> str:
        return self.ledger.preregistration.model

    @property
    def provenance(self) -> Provenance:
        if origin(self.recorder.ledger if self.recorder else self.ledger) == "scripted":
            return "scripted"
        return "live" if self.route and not self.ledger.attempts else "recorded"

    @property
    def notes(self) -> list[str]:
        """A provider may put a newer model behind an old id, so only the id and the day together name a model."""
        ledger = self.recorder.ledger if self.recorder else self.ledger
        models = sorted({entry.result.model for entry in ledger.attempts if entry.result and entry.result.model})
        words = f"the {ledger.preregistration.tier} sample is of {', '.join(models)} as served on {ledger.days}"
        if any(said.default_temperature for entry in ledger.attempts if entry.result for said in entry.result.messages):
            words += ", at the server's own temperature"
        return [words] if models and self.provenance != "scripted" else []

    def turn(
        self, slot: str, workspace: Workspace, guidelines: str, prompt: str, tools: tuple[str, ...], rounds: int
    ) -> Turn:
        """Raises SubjectFailed, as the workspace does."""

        def take(model: Chat) -> Turn:
            return take_turn(model, workspace, guidelines, prompt, tools, rounds, self.deadline)

        earlier = self.ledger.results(slot)
        last = next((turn for turn in earlier if not _due([turn])), earlier[-1] if earlier else None)
        if self.route and self.recorder and _due(earlier):
            chat = replaying(last, http_chat(self.route)) if last else http_chat(self.route)
            turn = self.recorder.attempt(slot, lambda: _without_paths(take(chat), workspace))
            if turn.failure == PAUSED:
                raise UsageError(f"{turn.cause} The same command goes on from the model's last message.")
        elif last:
            turn = replace(take(replaying(last)), elapsed_ms=last.elapsed_ms)
        else:
            turn = Turn(failure=NOT_RECORDED, cause="its attempt was interrupted" if earlier else "it was never taken")
        if turn.failure == SUBJECT_FAILED:
            raise SubjectFailed(turn.cause)
        return turn

    def model_layer(self, rule: str, faults: Sequence[str], unanswered: Sequence[str], details: JsonObject) -> Layer:
        """A layer that judges the model. A stand-in can fail it, but never pass it."""
        outcome = Outcome("PASS", "", self.provenance, details=details).unless(faults, unanswered)
        if outcome.verdict == "PASS" and self.provenance == "scripted":
            return Layer(rule, outcome.unless((), ["the wiring holds, but a stand-in qualifies no model"]), True)
        return Layer(rule, outcome)


def _due(results: Sequence[Turn | None]) -> bool:
    """An interrupted attempt counts too, so that killing the run gives no extra attempt."""
    return all(turn and turn.failure == PAUSED for turn in results)


def is_recording(data: Json) -> bool:
    return isinstance(data, dict) and data.get("kind") == "retrieval-turns"


def origin(ledger: Ledger[Plan, Turn]) -> Provenance:
    """The kit's stand-in is known by its name, even behind --record."""
    stand_in = any(entry.result and entry.result.model == MODEL for entry in ledger.attempts)
    return "scripted" if stand_in else ledger.preregistration.origin


def read_ledger(path: Path) -> Ledger[Plan, Turn]:
    ledger = codec.read(path, Evidence).ledger
    if broken := next(ledger.breaks(), None):
        raise UsageError(f"{path}: {broken}")
    return ledger


@contextmanager
def sampling(
    options: Options, tier: str, slots: Sequence[str], setup: JsonObject, own_script: Callable[[], Script]
) -> Iterator[Sampler]:
    """The ledger is finished once every slot was attempted; until then, the same command goes on with it."""
    setup = codec.encode(setup)
    path, route = options.evidence, options.route
    if path and not (route or options.scripted):
        yield Sampler(_matching_ledger(path, tier, slots, setup))
        return
    with ExitStack() as stack:
        if route is None:
            script = load_script(options.script) if options.script else own_script()
            route = stack.enter_context(ScriptedModel(script.answer)).route
        http_chat(route)  # a missing client must not spend an attempt
        model = sanitize(route.model, {}, route.secrets)
        plan = Plan(tier, "recorded" if options.route else "scripted", model, tuple(slots), setup)
        path = path or Path(stack.enter_context(TemporaryDirectory(prefix="conformance-")), "unkept.json")
        recorder = stack.enter_context(recording(path, plan, read_ledger, partial(Evidence, 1, "retrieval-turns")))
        yield Sampler(recorder.ledger, route, recorder, options.deadline or TURN_SECONDS)
        if not any(_due(recorder.ledger.results(slot)) for slot in slots):
            recorder.finish()


def _matching_ledger(path: Path, tier: str, slots: Sequence[str], setup: JsonObject) -> Ledger[Plan, Turn]:
    ledger = read_ledger(path)
    plan = ledger.preregistration
    if plan.tier != tier:
        raise UsageError(f"{path}: it is a recording of {plan.tier}, not of {tier}")
    changed = [key for key in plan.setup | setup if plan.setup.get(key) != setup.get(key)]
    if changed or plan.slots != tuple(slots):
        what = ", ".join(changed or ["tasks"])
        raise UsageError(f"{path}: it differs from this run in {what}; give the options that it was recorded with")
    return ledger


def _without_paths(turn: Turn, workspace: Workspace) -> Turn:
    return replace(turn, cause=sanitize(turn.cause, {str(workspace.root): "$WORKSPACE"} | local_paths()))
