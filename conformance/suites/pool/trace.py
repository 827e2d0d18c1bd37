"""What was seen of a pool, and the aggregate of its samples."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from conformance.contracts.pool import Health
from conformance.contracts.values import Json, Value
from conformance.suites.pool import leaks
from conformance.suites.pool.fixture import Limits

COUNTERS = ("admitted", "released", "cancelled", "rejected")


class Sample(Value):
    when: str
    json: Json
    # The snapshot as the contract types it, or else why it is not one.
    parsed: Health | str
    # The slots that the case held, apart from those of a load's threads, and its calls of `reserve` so far.
    held: int = 0
    attempts: int = 0

    @property
    def health(self) -> Health:
        """For checks that come after the schema's."""
        assert isinstance(self.parsed, Health)
        return self.parsed


class Attempt(Value):
    step: int
    held: int
    granted: bool


@dataclass
class LoadResult:
    """One load step."""

    step: int
    held: int
    threads: int
    # The slots given when all threads asked at once, and the most that the threads held at any time.
    granted: int = 0
    peak: int = 0
    # Each with the slots that its own thread held.
    samples: list[tuple[Sample, int]] = field(default_factory=list)


@dataclass
class Trace:
    origin: str
    secrets: dict[str, str]
    refusal: str | None = None
    reservable: bool = False
    connections: int = 0
    # Taken while nothing else was going on. The last ones are of the idle pool, past the sample limit.
    samples: list[Sample] = field(default_factory=list)
    attempts: list[Attempt] = field(default_factory=list)
    loads: list[LoadResult] = field(default_factory=list)
    # Of pools whose routes differ only in something that is no part of the identity.
    twins: dict[str, Sample] = field(default_factory=dict)

    def own_samples(self) -> Iterator[Sample]:
        yield from self.samples
        yield from (sample for load in self.loads for sample, _ in load.samples)

    def all_samples(self) -> Iterator[Sample]:
        yield from self.own_samples()
        yield from self.twins.values()

    @cached_property
    def strings(self) -> list[tuple[str, str, bool]]:
        """The keys and strings of all samples, each once."""
        return list(dict.fromkeys(found for sample in self.all_samples() for found in leaks.strings(sample.json)))


def aggregate(samples: list[Sample], limits: Limits) -> dict[str, int]:
    """The fixture's fields, over the samples within its limit: their count, and the greatest value of each other."""
    seen = [sample.health for sample in samples[: limits.sample_limit]]
    schedulers = [health.scheduler for health in seen if health.scheduler]
    sources = {"maxSchedulerActive": "active", "maxSchedulerPending": "pending"} | {name: name for name in COUNTERS}
    values = {key: max((getattr(one, name) for one in schedulers), default=0) for key, name in sources.items()}
    values |= {"sampleCount": len(seen), "maxLocalReserved": max(health.local_reserved for health in seen)}
    return {key: values[key] for key in limits.aggregate_fields}
