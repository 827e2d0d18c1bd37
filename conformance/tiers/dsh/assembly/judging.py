"""The verdict on an assembly, recomputed from its log events."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, pairwise

from msgspec.structs import replace

from conformance.contracts.learning import ACTIVE, CANDIDATE
from conformance.contracts.values import Json, JsonObject
from conformance.engine import codec
from conformance.tiers.dsh.asking import Asker
from conformance.tiers.dsh.assembly.expected import (
    Expected,
    conclude,
    differs,
    message_faults,
    offer_faults,
    reconstruction_faults,
)
from conformance.tiers.dsh.assembly.transcript import Arm, Plan, Situation, Transcript, asked_for
from conformance.tiers.dsh.harness.build import normal_version, tagged_commit
from conformance.tiers.messages import at, text_of
from conformance.tiers.outcome import Outcome


def judge(transcript: Transcript, expected: Expected, asker: Asker | None = None, *, fresh: bool = False) -> Outcome:
    """With an asker, the subject must also do today what the logs show. `fresh` says that dsh has just made it."""
    kind, arms = expected.logged_source_kind, transcript.arms
    details = {
        "dshVersion": normal_version(transcript.dsh_version),
        "assembly": "fresh" if fresh else "replayed",
        "plugin": transcript.plugin,
        "arms": {arm.id: {"injections": len(_messages(arm, kind)), "response": _response(arm)} for arm in arms},
    }
    passing = Outcome("PASS", "the item arrived in L+ alone", "scripted", details=details)
    outcome = conclude(_faults(transcript, expected, asker), transcript.dsh_version, expected, passing)
    return replace(outcome, message=f"{outcome.message} ({_origin(transcript, fresh)})")


def _origin(transcript: Transcript, fresh: bool) -> str:
    runs = f"{len(transcript.arms)} runs of dsh {normal_version(transcript.dsh_version)}"
    when = f"assembled now, in {runs}" if fresh else f"replayed from a stored transcript of {runs}"
    if transcript.plugin is None:
        return f"{when}; the kit's plugin stood in, so the subject's own is untested"
    if fresh:
        return f"{when}, with the subject's plugin {transcript.plugin}"
    return f"{when}; the plugin {transcript.plugin} was mounted then, and is not run now"


def _faults(transcript: Transcript, expected: Expected, asker: Asker | None) -> Iterator[str]:
    plan, version = transcript.plan, transcript.dsh_version
    yield from differs("the stored dshCommit", transcript.dsh_commit, tagged_commit(version))
    if expected.pins(version) and expected.dsh_tag:
        yield from differs("the version", normal_version(version), normal_version(expected.dsh_tag))
    if expected.pins(version) and expected.dsh_commit and transcript.dsh_commit:
        yield from differs("dshCommit", transcript.dsh_commit, expected.dsh_commit)
    yield from _plan_faults(plan, expected)

    planned, ran = Counter(s.id for s in plan.situations()), Counter(arm.id for arm in transcript.arms)
    yield from (f"the arm {name} is missing" for name in planned - ran)
    yield from (f"the arm {name} is one too many" for name in ran - Counter(set(planned)))
    arms = {arm.id: arm for arm in transcript.arms}
    sessions: dict[str, str] = {}
    for situation in plan.situations():
        arm = arms[situation.id]
        faults = chain(_run_faults(arm, situation), _turn_faults(arm, situation, plan, expected))
        yield from (f"{arm.id}: {fault}" for fault in faults)
        if (first := sessions.setdefault(arm.events[0]["id"], arm.id)) != arm.id:
            yield f"{arm.id}: it reuses the session of {first}"
    if asker:
        for situation in plan.situations():
            faults_now = _subject_faults(asker, arms[situation.id], situation, plan, expected)
            yield from (f"{situation.id}: {fault}" for fault in faults_now)


def _plan_faults(plan: Plan, expected: Expected) -> Iterator[str]:
    """The transcript brings its own plan, which must be the one asked for, and one that can show something."""
    yield from differs("the profile", plan.item.profile_id, expected.profile)
    yield from differs("the other profile", plan.other_profile, expected.other_profile)
    yield from differs("the item's scope", codec.encode(plan.item.scope), expected.scope)
    yield from differs("the planned L− response", plan.lminus_response, expected.lminus_response)
    yield from differs("the planned L+ response", plan.lplus_response, expected.lplus_response)
    yield from differs("the number of overrides", len(plan.overrides), expected.override_count)
    yield from contrast_faults(expected, plan.prompt, [(o.prompt, o.expected) for o in plan.overrides])
    for override in plan.overrides:
        text = override.prompt.lower()
        if not all(any(word.lower() in text for word in group) for group in plan.item.keyword_groups):
            yield f"the override {override.id} lacks the item's keywords, so there is nothing for it to override"


def contrast_faults(expected: Expected, prompt: str, overrides: list[tuple[str, str]]) -> Iterator[str]:
    """The arms differ, and each override's answer follows from its prompt."""
    if expected.lminus_response == expected.lplus_response:
        yield "L− and L+ have the same response, so nothing shows that the item was used"
    if expected.profile == expected.other_profile:
        yield "the other profile is the item's own"
    if len({prompt, *(text for text, _ in overrides)}) <= len(overrides):
        yield "an override repeats another arm's prompt"
    for text, response in overrides:
        if response == expected.lplus_response or not asked_for(text, (response,)):
            yield f"the override {text!r} does not ask for {response!r} in place of the learned default"


def _run_faults(arm: Arm, situation: Situation) -> Iterator[str]:
    """dsh ran this situation, once and to its end."""
    if arm.subject_failure:
        yield f"the subject failed: {arm.subject_failure}"
    if arm.exit_status != 0:
        ending = "did not end in time" if arm.exit_status is None else f"exited with status {arm.exit_status}"
        yield f"dsh {ending}: {arm.stderr[-300:] or 'no message'}"
    header = arm.events[0] if arm.events else {}
    if header.get("type") != "session" or not isinstance(header.get("id"), str):
        yield "there is no session log"
    if f"/{header['id']}/" not in (arm.session_file or "").replace("\\", "/"):
        yield "the stored sessionFile is not that of the logged session"
    numbers = [event.get("seq") for event in arm.events[1:]]
    if not all(isinstance(a, int) and isinstance(b, int) and a < b for a, b in pairwise(numbers)):
        yield "the log's events are out of sequence"
    profiles = [value for option, value in pairwise(arm.command) if option == "--profile"]
    yield from differs("the command's profile", profiles, [situation.profile])
    yield from differs("the command's task", arm.command[-1], situation.prompt)
    yield from differs("the logged workspace", header.get("cwd"), situation.workspace)
    prompts = [text_of(at(message, "content")) for message in _messages(arm, "user")]
    yield from differs("the logged prompt", prompts, [situation.prompt])
    yield from differs("the number of retries", len(_data(arm, "llm/retry")), 0)
    yield from differs("the turn's end", [at(end, "reason", "kind") for end in _data(arm, "turn/end")], ["completed"])


def _turn_faults(arm: Arm, situation: Situation, plan: Plan, expected: Expected) -> Iterator[str]:
    """The item arrived where it should, before the prompt, and the answer followed."""
    kind, types = expected.logged_source_kind, [event.get("type") for event in arm.events]
    yield from differs("the item's lifecycle", at(arm.stored, "lifecycle"), ACTIVE if situation.adopted else CANDIDATE)
    kinds = [at(message, "source", "kind") for message in _data(arm, "user/message")]
    before = kinds[: kinds.index("user")]
    if kinds.count(kind) > before.count(kind):
        yield "an injection comes after the prompt"
    if before and not situation.delivers:
        yield f"{'the item' if situation.adopted else 'a candidate'} was injected, where nothing may be"
    if situation.delivers:
        yield from differs("the number of injections", len(before), 1)
        if not isinstance(item_id := at(arm.stored, "id"), str):
            yield "the recorded item has no id"
        yield from message_faults(_data(arm, "user/message")[0], item_id, plan.item, kind, expected.lane)
    yield from differs("the number of answers", types.count("assistant/message"), 1)
    if "user/message" in types[types.index("assistant/message") :]:
        yield "the answer comes before the messages that it should follow"
    yield from differs("the logged response", _response(arm), situation.response)
    yield from differs("the stored stdout", arm.stdout.strip(), situation.response)


def _subject_faults(asker: Asker, arm: Arm, situation: Situation, plan: Plan, expected: Expected) -> Iterator[str]:
    sources: list[JsonObject] = [message["source"] for message in _messages(arm, expected.logged_source_kind)]
    yield from offer_faults(asker, plan.item, situation, arm.events[0]["id"], expected)
    yield from reconstruction_faults(asker, arm.events, next(iter(sources), None))


def _data(arm: Arm, event_type: str) -> list[Json]:
    return [event.get("data") for event in arm.events if event.get("type") == event_type]


def _messages(arm: Arm, kind: str) -> list[Json]:
    return [message for message in _data(arm, "user/message") if at(message, "source", "kind") == kind]


def _response(arm: Arm) -> str | None:
    answers = _data(arm, "assistant/message")
    return text_of(at(answers[-1], "message", "content")).strip() if answers else None
