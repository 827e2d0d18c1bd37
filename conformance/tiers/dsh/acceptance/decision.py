"""`acceptance`: run the manifest on a subject, and decide."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from conformance.contracts.values import JsonObject
from conformance.engine import codec
from conformance.engine.check import AnyCheck, Check
from conformance.engine.display import plural, show
from conformance.engine.errors import UsageError, suggest
from conformance.engine.results import Provenance, Report, Verdict
from conformance.reports.snapshots import normalized, suite_folder
from conformance.runner.interruption import INTERRUPTED, interruptible
from conformance.runner.locking import Lock
from conformance.runner.session import Session
from conformance.runner.settings import Settings
from conformance.runner.snapshot_keys import Key
from conformance.tiers.dsh.acceptance import gates, manifest
from conformance.tiers.dsh.acceptance.manifest import Case, Preregistration
from conformance.tiers.dsh.acceptance.operations import Operations
from conformance.tiers.dsh.acceptance.scenarios import same
from conformance.tiers.dsh.acceptance.transcripts import Transcripts
from conformance.tiers.dsh.asking import Asker
from conformance.tiers.dsh.harness.build import Dsh
from conformance.tiers.dsh.learning.evaluation import Layers
from conformance.tiers.dsh.learning.reading import find_sample, replay
from conformance.tiers.outcome import Outcome, SubjectFailed

SNAPSHOT: AnyCheck = Check("acceptance.snapshot", "The cases and the decision are those that were locked.")
MISSING = "IMPLEMENTATION_MISSING"
# The subjects that are the user's own code, which may not be written yet.
_OWN_CODE = ("py:", "cmd:", "dsh-core:")


@interruptible
def acceptance(
    settings: Settings,
    *,
    dsh: Dsh | None = None,
    update: bool = False,
    evidence: Path | None = None,
    without_snapshots: Verdict = "NOT_CLAIMED",
    update_snapshots: bool = False,
    plugin: Path | None = None,
) -> Report:
    """With `dsh`, the gate that pins its version is decided by a real assembly, which `update` keeps."""
    fixtures = settings.fixtures_folder
    plan = manifest.load(fixtures)
    session = Session(settings.alone())
    with ExitStack() as stack:
        try:
            asker = Asker(stack.enter_context(session))
        except UsageError as error:
            if not session.identity.contracts and not settings.spec.startswith(_OWN_CODE):
                raise
            return _without_implementation(session, plan, error)
        operations, transcripts = Operations(plan, asker), Transcripts(plan, asker, dsh, update, plugin)
        transcripts.require_gate()
        results = []
        for case in plan.manifest.cases:
            decide = transcripts.outcome if case.operation == "assembled_transcript" else partial(_outcome, operations)
            results.append((case, session.unless_interrupted(partial(decide, case), Outcome("UNPROVEN", INTERRUPTED))))
        sample = replay(asker, evidence or find_sample(fixtures))
    checks = [*gates.gates(results), *gates.layers(results, sample)]
    cases = {case.id: {"status": outcome.verdict, "evidence": outcome.details} for case, outcome in results}
    if session.interrupted:
        return session.conclude(checks, _details(plan, cases))
    # A transcript's details belong to the dsh that made it, not to the subject.
    locked = {case.id: normalized(cases[case.id]) for case, _ in results if not case.result}
    locked["the.decision"] = {check.id: check.verdict for check in checks}
    matrices = [plan.scenarios(case) for case in plan.manifest.cases if case.suite]
    folder = suite_folder("acceptance", {}, codec.encode([plan.manifest, matrices]))
    lock = Lock(session, "acceptance", Key(folder, frozenset(locked)))
    if update_snapshots and all(check.verdict != "FAIL" for check in checks):
        session.notes.append(f"{plural(len(lock.own.update(locked)), 'acceptance snapshot')} written")
    return session.conclude([*checks, lock.result(SNAPSHOT, locked, without_snapshots)], _details(plan, cases))


def _outcome(operations: Operations, case: Case) -> Outcome:
    try:
        evidence = operations.evidence(case)
    except SubjectFailed as error:
        return Outcome("FAIL", f"the subject {error}")
    if unknown := next((key for key in case.expected if key not in evidence), None):
        place = f"{operations.plan.path}: {case.id}: expected"
        raise UsageError(f'{place} has the unknown key "{unknown}"; {suggest(unknown, evidence)}')
    wrong = [
        f"{key} is {show(evidence[key], 60)}, not {show(wanted, 60)}"
        for key, wanted in case.expected.items()
        if not same(evidence[key], wanted)
    ]
    seen = ""
    if case.operation == "common_user_scenarios":
        probes = ((one["id"], probe) for one in evidence["scenarios"] for probe in one["probes"])
        wrong += [f"{name}/{p['id']} gave {show(p['actual'], 60)}" for name, p in probes if p["status"] != "PASS"][:4]
        counts = "{passedScenarioCount}/{scenarioCount} scenarios, {passedProbeCount}/{probeCount} probes"
        seen = counts.format(**evidence)
    provenance: Provenance | None = "scripted" if case.operation == "lminus_lplus" else None
    return Outcome("FAIL" if wrong else "PASS", ", ".join(filter(None, [seen, *wrong])), provenance, details=evidence)


def _without_implementation(session: Session, plan: Preregistration, error: UsageError) -> Report:
    """The baseline result: what the manifest gives before there is anything to test."""
    session.notes += f"no learning implementation: {error}".splitlines()
    missing = Outcome("UNPROVEN", MISSING)
    results = [(case, missing) for case in plan.manifest.cases]
    checks = [*gates.gates(results), *gates.layers(results, Layers(missing, missing, missing))]
    cases = {
        case.id: {"status": "UNPROVEN" if case.layer == "end_to_end_consumer" else "FAIL", "evidence": MISSING}
        for case in plan.manifest.cases
    }
    return session.conclude(
        (check if check.optional else replace(check, message=MISSING) for check in checks), _details(plan, cases)
    )


def _details(plan: Preregistration, cases: JsonObject) -> JsonObject:
    return {"suiteId": plan.manifest.suite_id, "cases": cases}


def snapshot(settings: Settings, update: bool) -> Report:
    report = acceptance(settings, without_snapshots="UNPROVEN", update_snapshots=update)
    failed = tuple(check for check in report.checks if update and check.verdict == "FAIL")
    checks = failed or tuple(check for check in report.checks if check.id == SNAPSHOT.id) or report.checks
    return replace(report, checks=checks, details={})
