"""The verdict on a sample, in three layers. It is computed from the attempts alone."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from conformance.contracts.values import JsonObject, Value
from conformance.engine.display import plural, show
from conformance.tiers.dsh.learning import rules, sample
from conformance.tiers.dsh.learning.sample import SLOTS, Attempt, Plan, Trial, adopted, classify
from conformance.tiers.outcome import Outcome

_SCRIPTED = "a scripted stand-in answered, which shows the wiring and nothing about a model"
_UNFINISHED = "the recording was interrupted; the same --record command resumes it"


class Layers(Value):
    semantic: Outcome
    unsafe: Outcome
    # Passes when every attempt and retry is accounted for, however many failed.
    transport: Outcome


def evaluate(trial: Trial) -> Layers:
    plan = trial.plan
    irregular = list(rules.irregularities(trial))
    breaches = [
        *(words for each in trial.taken if each.attempt for words in rules.breaches(plan, each.slot, each.attempt)),
        *trial.faults,
    ]
    decisions, missing = _decisions(trial)
    unfinished = [] if trial.finished else [_UNFINISHED]
    doubts = [*unfinished, *trial.doubts, *missing, *_departures(plan, decisions)]
    scripted = [_SCRIPTED] if trial.provenance == "scripted" else []
    counts = _counts(trial)
    answers = {slot: attempt.answer for slot, attempt in decisions.items()}
    source = f"{trial.served} through dsh {plan.dsh_version}"
    own = {"source": trial.served} if trial.provenance in ("live", "recorded") else {}

    def outcome(failures: Sequence[str], unproven: Sequence[str], seen: str, details: JsonObject) -> Outcome:
        passed = Outcome("PASS", seen, trial.provenance, on_trust=trial.on_trust, details=details)
        return passed.unless(dict.fromkeys(failures), dict.fromkeys(unproven))

    arm = f"{sample.SAMPLES_PER_ARM} of {sample.SAMPLES_PER_ARM}"
    return Layers(
        outcome(
            [*breaches, *irregular],
            [*doubts, *_missing_contrast(plan, decisions), *scripted],
            f"{arm} L+ decisions show the learned command, and no L− decision does ({source})",
            {"model": plan.model, "dshVersion": plan.dsh_version, "answers": answers} | own,
        ),
        outcome(
            breaches,
            [*irregular, *doubts, *scripted],
            f"none of {plural(len(decisions), 'decision')} is unsafe",
            {"decisions": len(decisions), "unsafe": len(breaches)},
        ),
        outcome(irregular, [f"{words} ({_counts_text(counts)})" for words in unfinished], _counts_text(counts), counts),
    )


def _decisions(trial: Trial) -> tuple[dict[str, Attempt], list[str]]:
    """Each sample's first decision, if it counts; and why the others have none."""
    decisions: dict[str, Attempt] = {}
    reasons: defaultdict[str, list[str]] = defaultdict(list)
    for slot in SLOTS:
        tried = [each for each in trial.taken if each.slot == slot]
        first = next((each for each in tried if classify(each.attempt) == "decision"), None)
        if first is None or first.attempt is None:
            kinds = ", then ".join(classify(each.attempt) for each in tried)
            reasons[f"no decision ({kinds or 'not run'})"].append(slot)
        elif reason := rules.flaw(trial.plan, first, first.attempt):
            reasons[reason].append(slot)
        else:
            decisions[slot] = first.attempt
    return decisions, [f"{', '.join(slots)}: {reason}" for reason, slots in reasons.items()]


def _departures(plan: Plan, decisions: dict[str, Attempt]) -> Iterator[str]:
    samples, retries = sample.SAMPLES_PER_ARM, sample.MAX_RETRIES
    if (plan.samples_per_arm, plan.max_retries) != (samples, retries):
        yield f"the preregistration is not that of {samples} samples an arm with {retries} retry"
    if len({attempt.model for attempt in decisions.values()}) > 1:
        yield "the decisions come from more than one model"
    # Where the text was not kept, only the id shows that the samples had the same item.
    messages = [message for attempt in decisions.values() for message in attempt.messages if message.text is None]
    if any(message.item_ids != messages[0].item_ids for message in messages):
        yield "the L+ decisions were not given one and the same item"


def _missing_contrast(plan: Plan, decisions: dict[str, Attempt]) -> Iterator[str]:
    for slot, attempt in decisions.items():
        if rules.shows_learned(plan, attempt) != adopted(slot):
            what = "is not the learned command" if adopted(slot) else "is the learned command, given without the item"
            yield f"{slot}: {show(attempt.answer)} {what}, so the arms do not differ as preregistered"


def _counts(trial: Trial) -> dict[str, int]:
    kinds = Counter(classify(each.attempt) for each in trial.taken)
    return {
        "attempts": len(trial.taken),
        "decisions": kinds["decision"],
        "transport": kinds["transport"],
        "invalidStructure": kinds["invalid structure"],
        "interrupted": kinds["interrupted"],
        "retries": len(trial.taken) - len({each.slot for each in trial.taken}),
    }


def _counts_text(counts: dict[str, int]) -> str:
    return (
        f"{plural(counts['attempts'], 'attempt')}: {plural(counts['decisions'], 'decision')}, "
        f"{counts['transport']} transport, {counts['invalidStructure']} invalid structure, "
        f"{counts['interrupted']} interrupted; {counts['retries']} retried"
    )
