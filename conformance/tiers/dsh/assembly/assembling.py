"""Running a plan: real dsh, the subject at pre-step, and a scripted model."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from conformance.contracts.values import JsonObject
from conformance.engine import codec
from conformance.tiers.dsh.asking import Asker, Offer
from conformance.tiers.dsh.assembly.expected import ask
from conformance.tiers.dsh.assembly.transcript import OTHER_WORKSPACE, Arm, Plan, Situation, Transcript, asked_for
from conformance.tiers.dsh.harness.build import Dsh
from conformance.tiers.dsh.harness.home import Plugin
from conformance.tiers.dsh.harness.hook import PreStep
from conformance.tiers.messages import at
from conformance.tiers.outcome import SubjectFailed
from conformance.tiers.route import Route
from conformance.tiers.sanitize import BUNDLE_ROOT, sanitize
from conformance.tiers.scripted import ModelRequest, Reply, ScriptedModel

_RUN_SECONDS = 120
_KEPT = {"session", "turn/start", "user/message", "request/context", "llm/retry", "assistant/message", "turn/end"}
# How the note begins that dsh adds after the prompt, in the user's role.
_RUNTIME_NOTE = "Current runtime context"


def assemble(asker: Asker, dsh: Dsh, plan: Plan, plugin: Path | None = None) -> Transcript:
    """Whatever goes wrong in the subject or in dsh is in the transcript, for `judge`.

    `plugin` is the subject's own module. Without it, the kit's plugin asks the subject.
    """
    with tempfile.TemporaryDirectory(prefix="conformance-") as root, ScriptedModel(partial(answer, plan)) as model:
        folders = {BUNDLE_ROOT: Path(root).resolve() / "app", OTHER_WORKSPACE: Path(root).resolve() / "app-other"}
        for folder in folders.values():
            (folder / ".git").mkdir(parents=True)  # dsh looks for instruction files up to the project's root
        run = partial(_run, asker, dsh, plan, model.route, folders, plugin)
        with ThreadPoolExecutor(2) as pool:
            try:
                arms = tuple(pool.map(run, plan.situations()))
            except KeyboardInterrupt:
                asker.cancelled.set()
                raise
    return Transcript(
        1, "dsh-assembly", "scripted", dsh.version, dsh.commit, plan, arms, plugin.name if plugin else None
    )


def answer(plan: Plan, request: ModelRequest) -> Reply:
    """The tool that the prompt names; else the one that an earlier message names; else the usual one."""
    responses = (plan.lminus_response, plan.lplus_response, *(override.expected for override in plan.overrides))
    texts = [m.text for m in request.messages if m.role == "user" and not m.text.startswith(_RUNTIME_NOTE)]
    return Reply(next(filter(None, (asked_for(text, responses) for text in reversed(texts))), plan.lminus_response))


def _run(
    asker: Asker,
    dsh: Dsh,
    plan: Plan,
    route: Route,
    folders: dict[str, Path],
    plugin: Path | None,
    situation: Situation,
) -> Arm:
    item = replace(plan.item, scope=replace(plan.item.scope, workspace_id=str(folders[BUNDLE_ROOT])))
    offers: list[Offer] = []
    failures: list[str] = []

    def recall(step: PreStep) -> JsonObject | None:
        try:
            offers.append(ask(asker, item, step, adopted=situation.adopted))
        except SubjectFailed as error:
            failures.append(str(error))
            return None
        return offers[-1].message

    root = folders[BUNDLE_ROOT].parent
    mounted = None
    if plugin:
        store = Path(tempfile.mkdtemp(dir=root), "dsh-learning-store.json")
        # No profile is given: a plugin must tell it from dsh, as it does when it is installed.
        mounted = Plugin(plugin, {"storePath": str(store)})
        try:
            offers.append(Offer(asker.write_store(store, item, adopted=situation.adopted), None))
        except SubjectFailed as error:
            failures.append(str(error))
    run = dsh.run(
        situation.prompt,
        workspace=folders[situation.workspace],
        profile=situation.profile,
        route=route,
        recall=mounted or recall,
        timeout=_RUN_SECONDS,
        cancelled=asker.cancelled,
    )
    arm = Arm(
        id=situation.id,
        command=run.command,
        exit_status=run.exit_status,
        stdout=run.stdout,
        duration_ms=run.duration_ms,
        session_file=run.session_file,
        events=tuple(_without_stream(event) for event in run.events or () if event.get("type") in _KEPT),
        stored={key: at(offers[0].stored, key) for key in ("id", "lifecycle")} if offers else None,
        stderr="" if run.exit_status == 0 else run.stderr,
        subject_failure=next(iter(failures), None),
    )
    paths = {str(root): "$SCRATCH"} | ({str(plugin.parent): "$PLUGIN_ROOT"} if plugin else {})
    paths |= {**run.paths, **{str(folder): placeholder for placeholder, folder in folders.items()}}
    return codec.decode(sanitize(codec.encode(arm), paths, route.secrets), Arm, situation.id)


def _without_stream(event: JsonObject) -> JsonObject:
    if event["type"] != "assistant/message":
        return event
    return event | {"data": {key: value for key, value in event["data"].items() if key != "stream"}}
