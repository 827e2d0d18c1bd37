"""The memory suite."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from conformance.contracts.memory import MemoryCaps, MemoryOpener
from conformance.engine.files import shipped
from conformance.engine.habits import Habit
from conformance.engine.shrink import reworded
from conformance.engine.suite import Adapted
from conformance.stateful.suite import StatefulSuite
from conformance.suites.memory import adapting, checks
from conformance.suites.memory.case import Delete, Fill, ListWhere, Put, Search, SearchWhere, Steps
from conformance.suites.memory.model import Memories


class Memory(StatefulSuite[Steps, MemoryCaps]):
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
    model = Memories
    author = f"{__name__}.strategies:MemoryAuthor"
    owner = "scope"
    names = ("key", "claims")
    closes = False
    habits = (Habit("list_order", "written", checks.list_order, checks.LISTED_SEVERAL),)
    mutants = f"{__name__}.mutants"
    presets = f"{__name__}.presets"

    def adapt(self, target: object) -> Adapted | None:
        return adapting.adapt(target)

    def adapt_factory(self, factory: object, made: object) -> Adapted | None:
        return adapting.adapt_factory(factory, made)

    def adapt_preset(self, make: object) -> Adapted | None:
        return adapting.made_by(make)

    def open(self, subject: MemoryOpener, case: Steps) -> object:
        return subject.open_memory()

    def probe(self, name: str) -> Steps:
        return Steps((Put(name, 0, name), Delete(name, 0)))

    def fixed(self, caps: MemoryCaps, fixtures: Path | None) -> Mapping[str, Steps]:
        cases = dict(super().fixed(caps, fixtures))
        if caps.finds == "words":
            cases["one-word"] = Steps((Put("ada", 0, "k", text="we use {} daily"), Search("ada", 0)))
        if caps.filter_values == "any":
            puts = (Put("ada", item, f"k{item}", notes=(item + 2,)) for item in range(2))
            cases["filter-by-number"] = Steps((*puts, ListWhere("ada", value=2), SearchWhere("ada", 0, value=2)))
        return cases

    def simpler(self, case: Steps, caps: MemoryCaps) -> Iterator[Steps]:
        yield from super().simpler(case, caps)
        for letter in "ab":
            yield from reworded(case, lambda text, letter=letter: text or letter)  # type: ignore[misc]

    def time_limit(self, case: Steps, caps: MemoryCaps, timeout: float) -> float:
        return timeout * (1 + sum(step.count for step in case.steps if isinstance(step, Fill)) // 20)


SUITE = Memory()
