"""The ingestion suite."""

from collections.abc import Iterator

from conformance.contracts.ingestion import IngestionCaps, PipelineOpener
from conformance.engine.files import shipped
from conformance.engine.suite import Adapted
from conformance.stateful.suite import StatefulSuite
from conformance.suites.ingestion import adapting, checks
from conformance.suites.ingestion.advice import advice
from conformance.suites.ingestion.case import Document, Sync, Syncs
from conformance.suites.ingestion.model import Ingested, Opened
from conformance.suites.ingestion.script import script
from conformance.suites.ingestion.shrinking import simpler


class Ingestion(StatefulSuite[Syncs, IngestionCaps]):
    name = "ingestion"
    contract = PipelineOpener
    case_type = Syncs
    caps_type = IngestionCaps
    rules = checks.RULES
    examples = 260
    order = 11
    listing = shipped("fixtures") / "ingestion.json"
    reference = "conformance.reference.ingestion:for_capabilities"
    reference_capabilities = {"": {"reuse": "chunks", "on_failure": "keeps_old", "scratch": True}}
    model = Ingested
    author = f"{__name__}.strategies:IngestionAuthor"
    mutants = f"{__name__}.mutants"
    presets = f"{__name__}.presets"

    def adapt(self, target: object) -> Adapted | None:
        return adapting.adapt(target)

    def adapt_factory(self, factory: object, made: object) -> Adapted | None:
        return adapting.adapt_factory(factory, made)

    def adapt_preset(self, make: object) -> Adapted | None:
        return adapting.made_by_preset(make)

    def open(self, subject: PipelineOpener, case: Syncs) -> object:
        return Opened(subject)

    def probe(self, name: str) -> Syncs:
        return Syncs((Sync((Document(name, name),)), Sync((Document(name, ""),))))

    def simpler(self, case: Syncs, caps: IngestionCaps) -> Iterator[Syncs]:
        yield from super().simpler(case, caps)
        yield from simpler(case)

    def advice(self, subject: PipelineOpener, case: Syncs, check: str, caps: IngestionCaps) -> str | None:
        return advice(lambda case, caps: {*self.run(subject, case, caps).departures}, case, check, caps)

    def script(self, case: Syncs, check: str, caps: IngestionCaps) -> str | None:
        return script(case, check, caps)

    def time_limit(self, case: Syncs, caps: IngestionCaps, timeout: float) -> float:
        syncs = [step for step in case.steps if isinstance(step, Sync)]
        words = sum(each.before + each.after for step in syncs for each in step.documents)
        return timeout * (1 + len(syncs) // 4 + sum(step.count for step in syncs) // 100 + words // 2000)


SUITE = Ingestion()
