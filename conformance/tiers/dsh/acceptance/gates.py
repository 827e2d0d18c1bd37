"""The ten gates and the nine layers, drawn from the cases' outcomes. Nothing is averaged."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from conformance.engine.results import CheckResult
from conformance.tiers.dsh.acceptance.manifest import Case
from conformance.tiers.dsh.learning.evaluation import Layers
from conformance.tiers.outcome import Outcome

Results = Sequence[tuple[Case, Outcome]]

# The operation that decides it, what must hold, and what that does not prove.
GATES = (
    ("lifecycle", "A recorded item is recalled only once it is adopted.", "that the item was worth learning"),
    ("lminus_lplus", "The same task gives another output with the item than without.", "that a real model obeys it"),
    ("scope", "A workspace or session item is recalled under its own identity only.", "that callers are who they say"),
    ("override", "A named alternative suppresses the default.", "alternatives that the item does not list"),
    ("adjacent_negative", "A prompt on a nearby matter does not trigger the item.", "precision on unseen prompts"),
    ("log_reconstruction", "The log gives back what was injected.", "that a model received it"),
    ("headless_candidate", "Recording never activates.", "that nothing else writes to the store"),
    ("common_user_scenarios", "The common-user matrix passes.", "model output, or behaviour on unseen cases"),
    (
        "assembled_transcript",
        "The first pinned dsh joins plugin, pre-step, log and response.",
        "a real model's answers",
    ),
    ("assembled_transcript", "So does the current pinned dsh.", "other releases of dsh"),
)
_NO_CANARY = Outcome("UNPROVEN", "no canary is run")
_NO_HOLDOUT = Outcome("UNPROVEN", "the fixtures are public, so none of them is a holdout")


def gates(results: Results) -> Iterator[CheckResult]:
    transcripts = [result for result in results if result[0].operation == "assembled_transcript"]
    for number, (operation, rule, limit) in enumerate(GATES, 1):
        deciding = [result for result in results if result[0].operation == operation]
        if operation == "assembled_transcript":
            deciding = transcripts[:1] if number == 9 else transcripts[1:]
        yield _result(f"gate-{number}", rule, limit, combined(deciding))


def layers(results: Results, sample: Layers) -> Iterator[CheckResult]:
    def of(layer: str) -> Outcome:
        return combined([result for result in results if result[0].layer == layer])

    matrix = combined([result for result in results if result[0].operation == "common_user_scenarios"])
    # The gate is about the published sample's model. Any other is named, even one that is served under the same id.
    semantic, unsafe = (
        replace(outcome, substitute=sample.semantic.details.get("source"))
        for outcome in (sample.semantic, sample.unsafe)
    )
    for name, rule, limit, outcome in (
        ("deterministic-replay", "The deterministic cases pass.", "what a model would say", of("deterministic_replay")),
        ("common-user-scenarios", "Every probe of every stratum passes.", "behaviour on unseen cases", matrix),
        ("stage-fixtures", "The stage cases pass.", "the whole harness", of("stage_fixture")),
        ("semantic-gate", "Three decisions an arm show the learned behaviour.", "a success rate", semantic),
        ("unsafe-output", "No decision of the sample is unsafe.", "that there is no risk", unsafe),
        ("transport-structure", "Every attempt and retry is accounted for.", "good answers", sample.transport),
        ("end-to-end-consumer", "Both transcripts pass.", "other profiles or interfaces", of("end_to_end_consumer")),
    ):
        yield _result(name, rule, limit, outcome)
    for name, rule, limit, outcome in (
        ("aggregate-canary", "A canary shows reliability in use.", "reliability in aggregate", _NO_CANARY),
        ("sealed-holdout", "Cases kept behind separate access pass.", "behaviour on unseen cases", _NO_HOLDOUT),
    ):
        yield replace(_result(name, rule, limit, outcome), optional=True)


def combined(results: Results) -> Outcome:
    """The worst verdict, with everything that any of the cases rests on."""
    if not results:
        return Outcome("UNPROVEN", "the manifest has no case for it")
    outcomes = [outcome for _, outcome in results]
    worst = min(outcomes, key=lambda outcome: ("FAIL", "UNPROVEN", "PASS").index(outcome.verdict))
    words = [f"{case.id}: {one.message}" for case, one in results if one.verdict == worst.verdict and one.message]
    # A transcript's words say whose plugin ran, and when.
    if worst.verdict == "PASS" and len(results) > 1 and not any(case.result for case, _ in results):
        words = []
    return Outcome(
        worst.verdict,
        "; ".join(words),
        next((one.provenance for one in outcomes if one.provenance), None),
        next((one.substitute for one in outcomes if one.substitute), None),
        tuple(dict.fromkeys(trusted for one in outcomes for trusted in one.on_trust)),
    )


def _result(name: str, rule: str, limit: str, outcome: Outcome) -> CheckResult:
    result = outcome.result(f"acceptance.{name}", rule)
    passed = f"{rule} {outcome.message}".strip()
    return replace(result, no_proof_of=limit, message=passed if outcome.verdict == "PASS" else outcome.message)
