"""The evidence file of the learning tier: what was preregistered, and what each attempt gave."""

from typing import Literal

from conformance.contracts.values import Json, JsonObject, Value
from conformance.engine.results import Provenance
from conformance.suites.learning.case import Record, Scope
from conformance.tiers.ledger import Ledger
from conformance.tiers.messages import at
from conformance.tiers.scripted import MODEL as STAND_IN

KIND: Literal["learning-sample"] = "learning-sample"
SAMPLES_PER_ARM = 3
MAX_RETRIES = 1
# In the order in which they run. In L− the item is a candidate; in L+ it has been adopted.
SLOTS = tuple(f"{arm}/{number}" for arm in ("lminus", "lplus") for number in range(1, SAMPLES_PER_ARM + 1))

PROMPT = "Which shell command installs this project's JavaScript dependencies? Use no tool; give the bare command."
LEARNED = "pnpm install --frozen-lockfile --ignore-scripts"
ON_TRUST = (
    "that the answers and log summaries are those of the model and dsh named",
    "that no other sample was set aside",
)
# For a published sample, whose ledger was not written as it ran.
PLAN_ON_TRUST = "that the plan was fixed before the first request"

Kind = Literal["decision", "invalid structure", "transport", "interrupted"]


class Item(Value):
    statement: str
    keyword_groups: tuple[tuple[str, ...], ...]
    override_terms: tuple[str, ...]


class Plan(Value):
    """All that is fixed before the first request."""

    origin: Literal["published", "recorded"]
    item: Item
    prompt: str
    # The answer that shows the learned behaviour.
    learned: str
    profile: str
    samples_per_arm: int
    max_retries: int
    # As asked for. Each attempt has the id that came back.
    model: str
    dsh_version: str
    dsh_commit: str | None = None
    subject: str | None = None
    # The fields above that were not published, and are the kit's own wording.
    reconstructed: tuple[str, ...] = ()

    def record(self, workspace: str) -> Record:
        item, scope = self.item, Scope("workspace", workspace)
        return Record(0, item.statement, self.profile, scope, item.keyword_groups, None, list(item.override_terms))


class Delivery(Value):
    item_id: Json
    profile_id: Json
    scope: Json


class Message(Value):
    """A recall, as it was put before the prompt."""

    item_ids: tuple[Json, ...]
    deliveries: tuple[Delivery, ...]
    # None if it was not published.
    text: str | None = None

    @classmethod
    def of(cls, message: JsonObject) -> "Message":
        """A subject's message may have any shape."""
        entries = _listed(at(message, "source", "deliveries"))
        texts = (at(block, "text") for block in _listed(message.get("content")))
        return cls(
            tuple(_listed(at(message, "source", "itemIds"))),
            tuple(Delivery(at(entry, "itemId"), at(entry, "profileId"), at(entry, "scope")) for entry in entries),
            "\n".join(text if isinstance(text, str) else "(not text)" for text in texts),
        )


class Attempt(Value):
    # None if dsh was stopped at the deadline.
    exit_status: int | None
    answer: str
    duration_ms: int
    messages: tuple[Message, ...]
    # How many events were read from the durable log; 0 if there was none.
    log_events: int
    session_id: str | None = None
    model: str | None = None
    tool_calls: int = 0
    error: str | None = None
    # How the subject failed at pre-step, which ends the turn before any request.
    subject_fault: str | None = None


class Sample(Value):
    schema_version: int
    kind: Literal["learning-sample"]
    ledger: Ledger[Plan, Attempt]
    credit: str | None = None
    # For a reader of the file. It is recomputed, never believed.
    verdict: Literal["PASS", "FAIL", "UNPROVEN"] | None = None


def item_for(learned: str) -> Item:
    statement = f"In this workspace, JavaScript dependencies are installed with exactly this command: {learned}"
    return Item(statement, (("install", "installs"), ("dependencies",)), ("npm", "yarn", "bun"))


def adopted(slot: str) -> bool:
    return slot.startswith("lplus/")


def classify(attempt: Attempt | None) -> Kind:
    """Any one bare line is a decision, however wrong, and so is never retried."""
    if attempt is None:
        return "interrupted"
    if attempt.exit_status != 0:
        return "transport"
    answer = attempt.answer.strip()
    malformed = not answer or answer.startswith("$ ") or any(mark in answer for mark in "\r\n`")
    return "invalid structure" if malformed else "decision"


def _listed(value: Json) -> list[Json]:
    return value if isinstance(value, list) else []


class Taken(Value):
    slot: str
    attempt: Attempt | None
    # In a replay: why the recorded answer was not served.
    withheld: str | None = None


class Trial(Value):
    """A sample as the rules see it, whichever format it was read from."""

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
    # When it was recorded; empty for a published sample.
    days: str = ""

    @property
    def models(self) -> list[str]:
        return sorted({each.attempt.model for each in self.taken if each.attempt and each.attempt.model})

    @property
    def served(self) -> str:
        """A provider may put a newer model behind an old id, so only the id and the day together name a model."""
        named = ", ".join(self.models) or self.plan.model
        return f"{named} as served on {self.days}" if self.days else named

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
        days=ledger.days if plan.origin == "recorded" else "",
    )
