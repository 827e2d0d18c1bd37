"""The assembled transcripts of dsh-learning-bundle. They hold summaries of the logs, so much is taken on trust."""

from collections.abc import Iterator

from msgspec.structs import replace

from conformance.contracts.learning import ACTIVE, CANDIDATE
from conformance.contracts.values import Foreign, JsonObject
from conformance.suites.learning.case import Record, Scope
from conformance.tiers.dsh.asking import Asker
from conformance.tiers.dsh.assembly.expected import Expected, conclude, differs, offer_faults, reconstruction_faults
from conformance.tiers.dsh.assembly.judging import contrast_faults
from conformance.tiers.dsh.assembly.transcript import Situation
from conformance.tiers.dsh.harness.build import normal_version
from conformance.tiers.outcome import Outcome

SCHEMA = "dsh-learning/assembled-transcript-v1"
_ON_TRUST = (
    "injection counts, responses and the reconstruction: the file has no log events",
    "that the message came before the prompt",
    "the dsh version and commit",
    "that the logs were read from outside, and that the CLI and the plugin shared a store",
)


class Run(Foreign, frozen=True, rename="camel"):
    final_response: str
    exit_status: int | None
    learning_injections: int
    session_file: str
    assistant_text: str | None = None
    lifecycle: str | None = None
    profile: str | None = None


class OverrideRun(Run, frozen=True, kw_only=True):
    id: str
    prompt: str
    expected: str


class Arms(Foreign, frozen=True, rename="camel"):
    lminus: Run
    lplus: Run
    other_profile: Run


class Published(Foreign, frozen=True, rename="camel"):
    profile: str
    dsh_version: str
    target: JsonObject
    prompt: str
    recorded_item_id: str
    adopted_item_id: str
    arms: Arms
    logged_source_kind: str
    reconstruct: JsonObject
    explicit_instruction_overrides: tuple[OverrideRun, ...]
    observable_difference: bool
    verification: JsonObject


def judge_published(file: Published, expected: Expected, asker: Asker | None, item: Record | None) -> Outcome:
    version = normal_version(file.dsh_version)
    arms = {s.id: {"injections": r.learning_injections, "response": r.final_response} for s, r in _runs(file, expected)}
    untied = ("that this subject would deliver the same: no item was given",) if asker and not item else ()
    seen = f"{len(arms)} published runs of dsh {version}: the item arrived in L+ alone; no plugin is run now"
    details = {"dshVersion": version, "arms": arms}
    passing = Outcome("PASS", seen, "published", on_trust=(*_ON_TRUST, *untied), details=details)
    return conclude(_faults(file, expected, asker, item), file.dsh_version, expected, passing)


def _runs(file: Published, expected: Expected) -> list[tuple[Situation, Run]]:
    def situation(name: str, response: str, prompt: str = file.prompt, profile: str = expected.profile) -> Situation:
        return Situation(name, prompt, profile, response, expected.workspace_id, name != "lminus", name == "lplus")

    return [
        (situation("lminus", expected.lminus_response), file.arms.lminus),
        (situation("lplus", expected.lplus_response), file.arms.lplus),
        *((situation(f"override:{o.id}", o.expected, o.prompt), o) for o in file.explicit_instruction_overrides),
        (situation("other-profile", expected.lminus_response, profile=expected.other_profile), file.arms.other_profile),
    ]


def _faults(file: Published, expected: Expected, asker: Asker | None, item: Record | None) -> Iterator[str]:
    overrides, item_id = file.explicit_instruction_overrides, file.recorded_item_id
    for key, wanted in {"dshTag": expected.dsh_tag, "dshCommit": expected.dsh_commit}.items():
        if wanted and expected.pins(file.dsh_version):
            yield from differs(f"target.{key}", file.target.get(key), wanted)
    yield from differs("profile", file.profile, expected.profile)
    yield from differs("the other profile", file.arms.other_profile.profile, expected.other_profile)
    yield from differs("loggedSourceKind", file.logged_source_kind, expected.logged_source_kind)
    yield from differs("adoptedItemId", file.adopted_item_id, item_id)
    yield from differs("the lifecycle in L−", file.arms.lminus.lifecycle, CANDIDATE)
    yield from differs("the lifecycle in L+", file.arms.lplus.lifecycle, ACTIVE)
    yield from differs("the number of overrides", len(overrides), expected.override_count)
    yield from contrast_faults(expected, file.prompt, [(o.prompt, o.expected) for o in overrides])
    sessions: dict[str, str] = {}
    for situation, run in _runs(file, expected):
        yield from (f"{situation.id}: {fault}" for fault in _run_faults(situation, run))
        if run.session_file in sessions:
            yield f"{situation.id}: it reuses the session of {sessions[run.session_file]}"
        sessions[run.session_file] = situation.id
    deliveries = [{"itemId": item_id, "profileId": expected.profile, "scope": expected.scope}]
    source = {"lane": expected.lane, "itemIds": [item_id], "deliveries": deliveries}
    for key, value in (source | {"itemCount": 1, "scope": expected.scope}).items():
        yield from differs(f"reconstruct.{key}", file.reconstruct.get(key), value)
    yield from _claim_faults(file)
    if asker:
        source["kind"] = expected.logged_source_kind
        event = {"type": "user/message", "data": {"role": "user", "content": [], "source": source}}
        yield from reconstruction_faults(asker, [event], source)
    if asker and item:
        yield from _subject_faults(file, expected, asker, item)


def _run_faults(situation: Situation, run: Run) -> Iterator[str]:
    yield from differs("exitStatus", run.exit_status, 0)
    yield from differs("learningInjections", run.learning_injections, int(situation.delivers))
    yield from differs("finalResponse", run.final_response, situation.response)
    if run.assistant_text is not None:
        yield from differs("assistantText", run.assistant_text, situation.response)


def _claim_faults(file: Published) -> Iterator[str]:
    """The file's own flags, against the runs, which have passed by now."""
    yield from differs("the stored observableDifference", file.observable_difference, True)
    for key in ("externalLogRead", "manualCliAndPluginSharedStore"):
        yield from differs(f"the stored verification.{key}", file.verification.get(key), True)
    recomputed = {
        "lminusInjectionAbsent": True,
        "lplusInjectionPresent": True,
        "lminusSessionLogPath": file.arms.lminus.session_file,
        "lplusSessionLogPath": file.arms.lplus.session_file,
    }
    for key, value in recomputed.items():
        yield from differs(f"the stored verification.{key}", file.verification.get(key, value), value)


def _subject_faults(file: Published, expected: Expected, asker: Asker, item: Record) -> Iterator[str]:
    """The file lacks the item's wording, but it does say whose it was."""
    item = replace(item, profile_id=expected.profile, scope=Scope("workspace", expected.workspace_id))
    for situation, run in _runs(file, expected):
        faults = offer_faults(asker, item, situation, run.session_file, expected)
        yield from (f"{situation.id}: {fault}" for fault in faults)
