"""The vectors suite."""

from collections.abc import Iterator, Sequence

from conformance.contracts.values import JsonObject
from conformance.contracts.vectors import VectorCaps, VectorOpener
from conformance.engine.files import shipped
from conformance.engine.habits import Reading
from conformance.engine.suite import Adapted
from conformance.stateful.suite import StatefulSuite
from conformance.suites.signatures import makes_a_vector_store
from conformance.suites.vectors import checks
from conformance.suites.vectors.case import Delete, History, Item, Race, Upsert
from conformance.suites.vectors.model import Collections
from conformance.suites.vectors.shrinking import simpler
from conformance.suites.vectors.story import story


class Vectors(StatefulSuite[History, VectorCaps]):
    name = "vectors"
    contract = VectorOpener
    case_type = History
    caps_type = VectorCaps
    rules = checks.RULES
    examples = 200
    order = 8
    listing = shipped("fixtures") / "vectors.json"
    reference = "conformance.reference.vectors:for_capabilities"
    reference_capabilities = {"": {"threads": True, "scratch": True}}
    mutants = f"{__name__}.mutants"
    presets = f"{__name__}.presets"
    model = Collections
    author = f"{__name__}.strategies:VectorAuthor"
    owner = "collection"
    names = ("id", "ids")
    readings = (
        Reading("metric", ("cosine", "l2", "dot"), checks.top_k),
        Reading("score", ("similarity", "distance"), checks.scores),
    )
    counts = ("count", "first", "k")

    def adapt(self, target: object) -> Adapted | None:
        if not makes_a_vector_store(target):
            return None
        from conformance.suites.vectors.adapting import made_by

        return made_by(target)

    def adapt_factory(self, factory: object, made: object) -> Adapted | None:
        from conformance.suites.vectors.adapting import with_store

        return with_store(factory, made)

    def adapt_preset(self, make: object) -> Adapted | None:
        from conformance.suites.vectors.adapting import made_by_preset

        return made_by_preset(make)

    def set_up(self, subject: VectorOpener, caps: VectorCaps) -> None:
        if set_up_for := getattr(subject, "set_up_for", None):  # a framework's store, from `adapting`
            set_up_for(caps)
        import numpy  # noqa: F401  (it loads off the first case's clock)

    def is_disposable(self, subject: VectorOpener, caps: VectorCaps) -> bool:
        """A framework's adapter reads each store before it writes to it."""
        return caps.scratch or hasattr(subject, "set_up_for")

    def open(self, subject: VectorOpener, case: History) -> object:
        return subject.open_vectors(case.dimension)

    def probe(self, name: str) -> History:
        return History((Upsert((Item(name),), collection=name), Delete((name,), collection=name)))

    def summarize(self, measured: Sequence[tuple[History, JsonObject | None]]) -> JsonObject:
        wanted, found = (sum(each[key] for _, each in measured if each) for key in ("wanted", "found"))
        return {"approximate-search": {"recall": round(found / wanted, 3), "neighbours": wanted}} if wanted else {}

    def simpler(self, case: History, caps: VectorCaps) -> Iterator[History]:
        yield from super().simpler(case, caps)
        yield from simpler(case)

    def is_race(self, case: History) -> bool:
        return any(isinstance(step, Race) for step in case.steps)

    def time_limit(self, case: History, caps: VectorCaps, timeout: float) -> float:
        return timeout * (1 + len(case.steps) // 8 + case.size // 200) + caps.write_delay * (len(case.steps) + 6)

    def story(self, case: History) -> list[str]:
        return story(case)


SUITE = Vectors()
