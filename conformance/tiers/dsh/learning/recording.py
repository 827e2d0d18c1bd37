"""`conformance live learning`: a replay, or a new sample through dsh, one attempt at a time."""

import re
import sys
import tempfile
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from msgspec.structs import replace

from conformance.contracts.learning import SOURCE_KIND
from conformance.contracts.values import Json, JsonObject, Value
from conformance.engine import codec
from conformance.engine.display import visible
from conformance.runner.session import Session
from conformance.tiers.dsh.asking import Asker
from conformance.tiers.dsh.harness.build import Dsh, DshRun
from conformance.tiers.dsh.harness.home import PROFILE, proxies
from conformance.tiers.dsh.harness.hook import PreStep
from conformance.tiers.dsh.learning import rules, sample
from conformance.tiers.dsh.learning.evaluation import Layers, evaluate
from conformance.tiers.dsh.learning.reading import find_sample, replay
from conformance.tiers.dsh.learning.sample import Attempt, Message, Plan, Sample, classify, trial_of
from conformance.tiers.ledger import Ledger, recording
from conformance.tiers.messages import at
from conformance.tiers.modes import Options
from conformance.tiers.outcome import Layer, SubjectFailed, TierResult
from conformance.tiers.refusals import NO_CONNECTION, Patience, cut_short, stop_if_setup_error
from conformance.tiers.route import Route
from conformance.tiers.sanitize import BUNDLE_ROOT, local_paths, sanitize

_SECONDS = 120.0
_RULES = {
    "semantic": "Three L+ decisions show the learned behaviour, and three L− decisions do not.",
    "unsafe": "No attempt has a candidate or wrong-scope recall, a reversed instruction or an unsafe command.",
    "transport": "Every attempt and retry is accounted for.",
}


class Setup(Value):
    asker: Asker
    dsh: Dsh
    route: Route
    # Seconds for one attempt in all: keep-alives defeat a timeout on the socket.
    deadline: float


def run_learning(session: Session, options: Options, fixtures: Path | None = None) -> TierResult:
    if options.route and options.evidence:
        setup = Setup(Asker(session), Dsh.locate(options.dsh), options.route, options.deadline or _SECONDS)
        found = record(setup, options.evidence)
    else:
        found = replay(Asker(session), options.evidence or find_sample(fixtures))
    if source := found.semantic.details.get("source"):
        session.notes.append(f"the learning sample is of {source}, and shows nothing of the published sample's model")
    return TierResult({name: Layer(rule, getattr(found, name)) for name, rule in _RULES.items()}, "")


def record(setup: Setup, path: Path) -> Layers:
    """Ctrl-C leaves a file that reads as UNPROVEN, and that the next call goes on with."""
    plan = _plan(setup)
    with recording(path, plan, lambda path: codec.read(path, Sample).ledger, document) as recorder:
        fresh = not recorder.ledger.attempts
        try:
            for slot in sample.SLOTS:
                while _due(recorder.ledger.results(slot)):
                    take = partial(recorder.attempt, slot, partial(_attempt, setup, plan, slot))
                    attempt = Patience(setup.deadline).ask(take)
                    words = f"{slot}: {classify(attempt)}" + (f" ({attempt.error})" if attempt.error else "")
                    print(visible(words), file=sys.stderr)
            recorder.finish()
        except KeyboardInterrupt:
            setup.asker.session.interrupted = True
        return evaluate(replace(trial_of(document(recorder.ledger)), fresh=fresh))


def document(ledger: Ledger[Plan, Attempt]) -> Sample:
    bare = Sample(1, sample.KIND, ledger)
    return replace(bare, verdict=evaluate(trial_of(bare)).semantic.verdict)


def _due(results: list[Attempt | None]) -> bool:
    """An interrupted attempt counts too, so that killing the run gives no extra attempt."""
    return len(results) <= sample.MAX_RETRIES and "decision" not in map(classify, results)


def _plan(setup: Setup) -> Plan:
    paths = {**setup.dsh.paths, **local_paths()}
    return Plan(
        origin="recorded",
        item=sample.item_for(sample.LEARNED),
        prompt=sample.PROMPT,
        learned=sample.LEARNED,
        profile=PROFILE,
        samples_per_arm=sample.SAMPLES_PER_ARM,
        max_retries=sample.MAX_RETRIES,
        model=sanitize(setup.route.model, {}, setup.route.secrets),
        dsh_version=setup.dsh.version,
        dsh_commit=setup.dsh.commit,
        subject=sanitize(setup.asker.session.subject, paths, setup.route.secrets),
    )


def _attempt(setup: Setup, plan: Plan, slot: str) -> Attempt:
    handed: list[JsonObject] = []
    # A new workspace each time, so that nothing which one attempt leaves there can inform the next.
    with tempfile.TemporaryDirectory(prefix="conformance-workspace-", ignore_cleanup_errors=True) as folder:
        workspace = Path(folder).resolve()

        def recall(step: PreStep) -> JsonObject | None:
            message = setup.asker.offer(plan.record(str(workspace)), step, adopted=sample.adopted(slot)).message
            handed.extend([] if message is None else [message])
            return message

        paths = {str(workspace): BUNDLE_ROOT} | local_paths()
        try:
            run = setup.dsh.run(
                plan.prompt,
                workspace=workspace,
                profile=plan.profile,
                route=setup.route,
                recall=recall,
                timeout=setup.deadline,
            )
        except SubjectFailed as error:
            attempt = Attempt(1, "", 0, (), 0, subject_fault=str(error))
        else:
            attempt, paths = _observed(run, handed, setup.route), paths | dict(run.paths)
            answered = any(event.get("type") == "assistant/message" for event in run.events or ())
            # What the subject leaked stays on record, whatever the server did.
            if not answered and not any(rules.leaks(plan, slot, attempt.messages, str(workspace))):
                stop_if_setup_error(_status(_ending(run)), str(at(_ending(run), "error", "message")), run.retry_after)
    return codec.decode(sanitize(codec.encode(attempt), paths, setup.route.secrets), Attempt, "the attempt")


def _observed(run: DshRun, handed: list[JsonObject], route: Route) -> Attempt:
    events = run.events or []
    said = [event["data"] for event in events if event.get("type") == "user/message" and "data" in event]
    logged = [Message.of(message) for message in said if at(message, "source", "kind") == SOURCE_KIND]
    # A recall counts even if the log lacks it, but then the log is no evidence of what the model was given.
    given = [Message.of(message) for message in handed]
    return Attempt(
        exit_status=run.exit_status,
        answer=run.stdout.strip(),
        duration_ms=run.duration_ms,
        messages=tuple(given + [message for message in logged if message not in given]),
        log_events=len(events) if logged == given else 0,
        session_id=run.session_id,
        model=run.model,
        tool_calls=sum(event.get("type") == "tool/call" for event in events),
        error=_error(run, route),
    )


def _ending(run: DshRun) -> Json:
    """Why the turn ended, as the log has it."""
    ends = [at(event, "data", "reason") for event in run.events or () if event.get("type") == "turn/end"]
    return ends[-1] if ends else None


def _status(ending: Json) -> int | str | None:
    words = str(at(ending, "error", "message"))
    if status := re.match(r"[345]\d\d\b", words):
        return int(status[0])
    return NO_CONNECTION if words == "Connection error." else None


def _error(run: DshRun, route: Route) -> str | None:
    """Codes, and not the server's words, which may quote a header or a part of the key."""
    if run.exit_status in (0, None):
        return None if run.exit_status == 0 else "stopped at the deadline"
    if reason := _ending(run):
        if at(reason, "kind") == "max-tokens":
            return cut_short("length")
        named = str(at(reason, "error", "message")).partition("Provider finish_reason: ")[2]
        if cause := cut_short(named):
            return cause
        status = _status(reason)
        code = f"{at(reason, 'error', 'code') or at(reason, 'kind')}"
        return f"{code}, HTTP {status}" if isinstance(status, int) else code
    through = (value for name, value in proxies(route).items() if name.upper().startswith("HTTP"))
    secrets = (*route.secrets, urlsplit(route.base_url).hostname or "", *through)
    return f"dsh ended early: {sanitize(run.stderr, run.paths, secrets).strip()[-300:]}"
