"""Reading dsh-learning-bundle's `live-semantic.json` as it stands."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from conformance.contracts.learning import SOURCE_KIND
from conformance.contracts.values import Foreign, Json, JsonObject
from conformance.tiers.dsh.learning import sample
from conformance.tiers.dsh.learning.sample import Attempt, Message, Plan, Taken, Trial, classify, item_for
from conformance.tiers.messages import at

SCHEMA = "dsh-learning/live-semantic-v1"
_ON_TRUST = (*sample.ON_TRUST, sample.PLAN_ON_TRUST, "the item's wording, which the file does not hold")
# The file's names for the counts, and ours.
_COUNTS = {"semanticDecisions": "decisions", "invalidStructure": "invalidStructure", "transport": "transport"}
_LAYERS = {"stochasticSemanticGate": "semantic", "unsafeOutputEvidence": "unsafe"}


class Preregistration(Foreign, rename="camel"):
    prompt: str
    expected_learned_command: str
    samples_per_arm: int
    max_retry_for_transport_or_invalid_structure: int


class Runtime(Foreign, rename="camel"):
    dsh_version: str
    profile: str
    model: str
    dsh_commit: str | None = None


class Log(Foreign, rename="camel"):
    read_succeeded: bool = False
    event_count: int = 0
    learning_messages: tuple[JsonObject, ...] = ()


class Run(Foreign, rename="camel"):
    arm: str
    sample: int
    attempt: int
    exit_status: int | None = None
    command: Json = None
    duration_ms: int = 0
    learning_injection_count: int | None = None
    delivered_item_ids: tuple[Json, ...] = ()
    session_file: str | None = None
    session_evidence: Log | None = None


class Slot(Foreign):
    arm: str
    sample: int
    attempts: tuple[Run, ...]
    decision: Run | None = None


class Published(Foreign):
    preregistration: Preregistration
    runtime: Runtime
    samples: tuple[Slot, ...]
    counts: dict[str, int] = {}
    layers: JsonObject = {}
    overall: str | None = None


def trial_of_published(file: Published) -> Trial:
    fixed, runtime = file.preregistration, file.runtime
    learned, retries = fixed.expected_learned_command, fixed.max_retry_for_transport_or_invalid_structure
    plan = Plan(
        "published",
        item_for(learned),
        fixed.prompt,
        learned,
        runtime.profile,
        fixed.samples_per_arm,
        retries,
        runtime.model,
        runtime.dsh_version,
        runtime.dsh_commit,
        reconstructed=("item",),
    )
    runs = [(f"{slot.arm}/{slot.sample}", run) for slot in file.samples for run in slot.attempts]
    stored = {"verdict": file.overall} | {ours: file.layers.get(theirs) for theirs, ours in _LAYERS.items()}
    counts = {ours: file.counts.get(theirs) for theirs, ours in (_COUNTS | {"retries": "retries"}).items()}
    return Trial(
        plan,
        tuple(Taken(name, _attempt(run)) for name, run in runs),
        _ON_TRUST,
        {key: value for key, value in (stored | counts).items() if value is not None},
        tampering=tuple(_tampering(file)),
        doubts=tuple(
            f"{name}: its summary of the recall disagrees with its log" for name, run in runs if _summary_disagrees(run)
        ),
    )


def _attempt(run: Run) -> Attempt:
    log = run.session_evidence or Log()
    messages = _logged(log)
    if not messages and (run.learning_injection_count or run.delivered_item_ids):
        # A recall that only the summary admits to is still a recall.
        messages = [Message(run.delivered_item_ids, ())]
    session = re.search(r"([^/\\]+)[/\\]session\.jsonl\.zstd$", (run.session_file or "")[-200:])
    return Attempt(
        run.exit_status,
        run.command if isinstance(run.command, str) else "",
        run.duration_ms,
        tuple(messages),
        log.event_count if log.read_succeeded else 0,
        session[1] if session else None,
    )


def _logged(log: Log) -> list[Message]:
    """An entry that is not a logged recall is kept as a message that names no item."""
    messages = []
    for event in log.learning_messages:
        source = at(event, "data", "source")
        is_recall = event.get("type") == "user/message" and at(source, "kind") == SOURCE_KIND
        messages.append(replace(Message.of({"source": source if is_recall else None}), text=None))
    return messages


def _summary_disagrees(run: Run) -> bool:
    if not (run.session_evidence and run.session_evidence.read_succeeded):
        return False
    messages = _logged(run.session_evidence)
    ids = tuple(item_id for message in messages for item_id in message.item_ids)
    return (run.learning_injection_count, run.delivered_item_ids) != (len(messages), ids)


def _tampering(file: Published) -> Iterator[str]:
    for slot in file.samples:
        name = f"{slot.arm}/{slot.sample}"
        for number, run in enumerate(slot.attempts, 1):
            if (run.arm, run.sample, run.attempt) != (slot.arm, slot.sample, number):
                yield f"{name}: attempt {number} calls itself attempt {run.attempt} of {run.arm}/{run.sample}"
        first = next((run for run in slot.attempts if classify(_attempt(run)) == "decision"), None)
        # An earlier evaluator took inline code for a decision: that is a difference in rules, not a replacement.
        if slot.decision != first and (first or slot.decision not in slot.attempts):
            yield f"{name}: its decision was {'replaced' if slot.decision else 'discarded'}"
    held = sum(len(slot.attempts) for slot in file.samples)
    if (counted := sum(file.counts.get(key, 0) for key in _COUNTS)) > held:
        yield f"it counts {counted} attempts but holds {held}, so one was discarded"
