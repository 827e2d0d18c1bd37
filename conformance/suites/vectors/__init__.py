"""The vectors suite."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from conformance.contracts.values import JsonObject
from conformance.contracts.vectors import VectorCaps, VectorOpener
from conformance.engine.files import shipped
from conformance.engine.suite import Adapted, Suite
from conformance.suites.signatures import makes_a_vector_store
from conformance.suites.vectors import checks
from conformance.suites.vectors.case import History
from conformance.suites.vectors.shrinking import simpler
from conformance.suites.vectors.story import story
from conformance.suites.vectors.trace import Trace

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy


class Vectors(Suite[History, Trace, VectorCaps]):
    name = "vectors"
    contract = VectorOpener
    case_type = History
    caps_type = VectorCaps
    rules = checks.RULES
    examples = 200
    order = 8
    listing = shipped("fixtures") / "vectors.json"
    reference = "conformance.reference.vectors:for_capabilities"
    reference_capabilities = {"": {"threads": True}}
    mutants = f"{__name__}.mutants"
    presets = f"{__name__}.presets"

    def strategy(self, caps: VectorCaps) -> "SearchStrategy[History]":
        from conformance.suites.vectors.strategies import histories

        return histories(caps)

    def adapt(self, target: object) -> Adapted | None:
        if not makes_a_vector_store(target):
            return None
        from conformance.suites.vectors.adapting import made_by

        return made_by(target)

    def adapt_factory(self, factory: object, made: object) -> Adapted | None:
        from conformance.suites.vectors.adapting import with_store

        return with_store(factory, made)

    def set_up(self, subject: VectorOpener, caps: VectorCaps) -> None:
        if set_up_for := getattr(subject, "set_up_for", None):  # a framework's store, from `adapting`
            set_up_for(caps)
        import conformance.suites.vectors.running  # noqa: F401  (NumPy loads off the first case's clock)

    def run(self, subject: VectorOpener, case: History, caps: VectorCaps) -> Trace:
        from conformance.suites.vectors.running import run

        return run(subject, case, caps)

    def situations(self, case: History, trace: Trace, caps: VectorCaps) -> Iterable[str]:
        return trace.situations

    def refusal(self, case: History, trace: Trace, caps: VectorCaps) -> str | None:
        return trace.refusal

    def observe(self, case: History, trace: Trace, caps: VectorCaps) -> JsonObject:
        return dict(trace.answers)

    def measure(self, case: History, trace: Trace, caps: VectorCaps) -> JsonObject | None:
        return {"wanted": trace.wanted, "found": trace.found}

    def summarize(self, measured: Sequence[tuple[History, JsonObject | None]]) -> JsonObject:
        wanted, found = (sum(each[key] for _, each in measured if each) for key in ("wanted", "found"))
        return {"approximate-search": {"recall": round(found / wanted, 3), "neighbours": wanted}} if wanted else {}

    def simpler(self, case: History, caps: VectorCaps) -> Iterable[History]:
        return simpler(case)

    def time_limit(self, case: History, caps: VectorCaps, timeout: float) -> float:
        return timeout * (1 + len(case.steps) // 8 + case.size // 200) + caps.write_delay * (len(case.steps) + 6)

    def show(self, case: History) -> list[str]:
        return story(case)


SUITE = Vectors()
