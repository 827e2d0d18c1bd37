"""The memory suite."""

from collections.abc import Iterator

from msgspec.structs import replace

from conformance.contracts.memory import MemoryCaps, MemoryOpener
from conformance.contracts.values import JsonObject
from conformance.engine.display import show_steps
from conformance.engine.errors import UsageError
from conformance.engine.files import shipped
from conformance.engine.suite import REFUSED, Suite, strategy_from
from conformance.suites.memory import checks, running
from conformance.suites.memory.case import Fill, Steps, Write
from conformance.suites.memory.model import Breach, Model
from conformance.suites.memory.running import Item
from conformance.suites.memory.script import script


class Memory(Suite[Steps, Model, MemoryCaps]):
    name = "memory"
    contract = MemoryOpener
    case_type = Steps
    caps_type = MemoryCaps
    rules = checks.RULES
    examples = 800
    order = 6
    listing = shipped("fixtures") / "memory.json"
    reference = "conformance.reference.memory"
    reference_capabilities = {"": {"scratch": True}}
    strategy = strategy_from(f"{__name__}.strategies:step_lists")
    mutants = f"{__name__}.mutants"
    presets = f"{__name__}.presets"

    def adapt(self, target: object) -> None:
        opener = hasattr(target, "open_memory") or getattr(target, "__name__", None) == "open_memory"
        if not opener and all(callable(getattr(target, method, None)) for method in ("put", "get")):
            raise UsageError("it looks like a memory store: name a function open_memory() that returns one")

    def run(self, subject: MemoryOpener, case: Steps, caps: MemoryCaps) -> Model:
        model = Model(running.run(subject, case, caps), caps)
        if model.departure and (model.departure.breach, model.departure.kind) == (Breach.MOVE, "copy"):
            # An item that shows in the other scope without the metadata too was not moved by it.
            steps = (replace(step, claims=None) if isinstance(step, Write) else step for step in case.steps)
            plain = Model(running.run(subject, Steps(tuple(steps)), caps), caps).departure
            if plain and plain.breach is Breach.READ:
                model.departure = replace(model.departure, breach=Breach.READ, kind="list")
        return model

    def situations(self, case: Steps, trace: Model, caps: MemoryCaps) -> Iterator[str]:
        yield from (breach.value for breach in trace.situations)
        yield from [checks.REOPENS] * trace.history.reopens
        if trace.history.refusal and all(event.refusal for event in trace.history.events):
            yield REFUSED

    def refusal(self, case: Steps, trace: Model, caps: MemoryCaps) -> str | None:
        return trace.history.refusal

    def unavailable(self, case: Steps, trace: Model, caps: MemoryCaps) -> str | None:
        return trace.history.no_search

    def observe(self, case: Steps, trace: Model, caps: MemoryCaps) -> JsonObject:
        seen = {
            f"step {event.number:02}": {
                name or "get": _texts(items) for name, items in (event.listed or event.found).items()
            }
            for event in trace.history.events
        }
        return {"refusedScopes": sorted(trace.history.refused_scopes), **seen}

    def script(self, case: Steps, check: str, caps: MemoryCaps) -> str | None:
        recorded = (self.terminates.id, checks.search_finds.id, checks.as_rebuilt.id, checks.list_order.id)
        return None if check in recorded else script(case, caps)

    def time_limit(self, case: Steps, caps: MemoryCaps, timeout: float) -> float:
        return timeout * (1 + sum(step.count for step in case.steps if isinstance(step, Fill)) // 20)

    def show(self, case: Steps) -> list[str]:
        return show_steps(case.steps)


def _texts(items: tuple[Item, ...]) -> list[str] | str:
    return sorted(item.text for item in items) if len(items) <= 5 else f"{len(items)} items"


SUITE = Memory()
