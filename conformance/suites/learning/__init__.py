"""The learning suite."""

from collections.abc import Iterator

from msgspec.structs import replace

from conformance.contracts.learning import LearningCore
from conformance.contracts.values import Capabilities, Json, JsonObject
from conformance.engine import codec
from conformance.engine.display import show_steps
from conformance.engine.files import shipped
from conformance.engine.suite import Suite, strategy_from
from conformance.suites.learning import delivery_checks, recall_checks, renaming, running, situations, store_checks
from conformance.suites.learning.answers import answers
from conformance.suites.learning.case import Record, Scope, Steps
from conformance.suites.learning.events import Delivered, Recalled, Recorded
from conformance.suites.learning.locales import under_locale
from conformance.suites.learning.trace import Trace


class Learning(Suite[Steps, Trace, Capabilities]):
    name = "learning"
    contract = LearningCore
    case_type = Steps
    caps_type = Capabilities
    rules = (*store_checks.RULES, *recall_checks.RULES, *delivery_checks.RULES)
    examples = 750
    order = 5
    listing = shipped("fixtures") / "learning.json"
    reference = "conformance.reference.learning"
    strategy = strategy_from(f"{__name__}.strategies:step_lists")
    mutants = f"{__name__}.mutants"

    def prepare(self, subject: LearningCore, case: Steps) -> None:
        if case.locale:
            with under_locale(subject, case.locale):
                pass

    def run(self, subject: LearningCore, case: Steps, caps: Capabilities) -> Trace:
        history, renamed, localized = running.run(subject, case, renaming.FILE_NAME), None, None
        if case.renamed:
            renamed = Trace(running.run(subject, renaming.renamed(case), renaming.RENAMED_FILE_NAME))
        if case.locale:
            with under_locale(subject, case.locale) as core:
                localized = Trace(running.run(core, case, renaming.FILE_NAME))
        return Trace(history, renamed, localized)

    def situations(self, case: Steps, trace: Trace, caps: Capabilities) -> Iterator[str]:
        return situations.arisen(case, trace)

    def refusal(self, case: Steps, trace: Trace, caps: Capabilities) -> str | None:
        return next((event.refusal for event in situations.refused(trace) if event.refusal), None)

    def observe(self, case: Steps, trace: Trace, caps: Capabilities) -> JsonObject:
        names = {item["id"]: f"item {event.step.item}" for event in trace.events(Recorded) if (item := event.accepted)}

        def name(item_id: Json) -> str:
            return names.get(str(item_id), "an unknown item")

        steps: dict[str, JsonObject] = {}
        for event in trace.history.events:
            seen = steps.setdefault(f"step {event.number:02}", {})
            if isinstance(event, Recalled):
                seen["recalled"] = "raised" if event.error else [name(item["id"]) for item in event.got]
            elif isinstance(event, Delivered):
                seen["message"] = event.message.get("content")
            else:
                seen["store"] = [f"{name(item['id'])}: {item.get('lifecycle')}" for item in event.after]
        found = trace.history.reconstruction
        items = list(map(name, found["items"])) if isinstance(found.get("items"), list) else None
        return steps | {"log": {"items": items, "lane": found.get("lane"), "scope": found.get("scope")}}

    def measure(self, case: Steps, trace: Trace, caps: Capabilities) -> JsonObject:
        measured: JsonObject = codec.encode(answers(trace.history))
        return measured

    def simpler(self, case: Steps, caps: Capabilities) -> Iterator[Steps]:
        for index, step in enumerate(case.steps):
            if isinstance(step, Record):
                steps = (*case.steps[:index], replace(step, scope=Scope("profile")), *case.steps[index + 1 :])
                yield replace(case, steps=steps)

    def time_limit(self, case: Steps, caps: Capabilities, timeout: float) -> float:
        return timeout * (1 + len(case.steps) // 20)

    def show(self, case: Steps) -> list[str]:
        later = [f"then {case.later_events} other events in the log"] if case.later_events else []
        later += [f"and again, with LC_ALL={case.locale}"] if case.locale else []
        return show_steps(case.steps) + later + ["and again, renamed"] * case.renamed


SUITE = Learning()
