"""The pool suite."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from conformance.contracts.pool import Health, PoolCaps, PoolOpener
from conformance.contracts.values import JsonObject
from conformance.engine import codec
from conformance.engine.display import show_fields, show_steps
from conformance.engine.files import shipped
from conformance.engine.suite import REFUSED, FixedCases, Suite
from conformance.suites.pool import health_checks as health
from conformance.suites.pool import route_checks as routes
from conformance.suites.pool import running
from conformance.suites.pool.case import Load, PoolCase, Script
from conformance.suites.pool.fixture import load_fixtures
from conformance.suites.pool.route import DEFAULT_PORTS, WHITE_SPACE
from conformance.suites.pool.trace import Trace, aggregate

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy


class Pool(Suite[PoolCase, Trace, PoolCaps]):
    name = "pool"
    contract = PoolOpener
    case_type = PoolCase
    caps_type = PoolCaps
    rules = (
        *(routes.no_request, routes.opens, routes.url_credentials, routes.names),
        *(health.schema, health.identity_stable, health.identity, health.bounds),
        *(health.conservation, health.reservations, health.under_load, health.scheduler),
        *(health.sample_limit, health.bounded_aggregate),
        *(routes.forbidden_keys, routes.no_leak, routes.discreet_refusal),
    )
    examples = 300
    order = 4
    listing: Path = shipped("fixtures") / "pool.json"
    reference = "conformance.reference.pool"
    mutants = f"{__name__}.mutants"
    reads_fixtures = True

    def strategy(self, caps: PoolCaps) -> "SearchStrategy[PoolCase]":
        from conformance.suites.pool.strategies import cases

        return cases(load_fixtures(None)[0].limits, caps)

    def fixed(self, caps: PoolCaps, fixtures: Path | None) -> Mapping[str, PoolCase]:
        return self.read_cases(self.listing, fixtures)

    def read_cases(self, path: Path, fixtures: Path | None = None) -> dict[str, PoolCase]:
        scripts = codec.read(path, FixedCases[Script]).cases
        distinct = dict.fromkeys(fixture.limits for fixture in load_fixtures(fixtures))
        return {
            f"{name}-{number}" if number > 1 else name: script.under(limits)
            for number, limits in enumerate(distinct, 1)
            for name, script in scripts.items()
        }

    def run(self, subject: PoolOpener, case: PoolCase, caps: PoolCaps) -> Trace:
        return running.run(subject, case)

    def situations(self, case: PoolCase, trace: Trace, caps: PoolCaps) -> Iterator[str]:
        route, port = case.route, case.route.part("port")
        arisen = {
            routes.VALID: route.valid,
            REFUSED: route.valid and trace.refusal is not None,
            # With both faults, either may be what was refused.
            routes.LOGIN: bool(route.part("login")) and not route.bad_name,
            routes.BAD_NAME: bool(route.bad_name) and not route.part("login"),
            routes.DECLINED: trace.refusal is not None,
            routes.LISTENED: case.loopback and bool(trace.samples),
            health.OPENED: bool(trace.samples),
            health.RESERVABLE: trace.reservable,
        }
        if seen := [sample.parsed for sample in trace.samples if isinstance(sample.parsed, Health)]:
            size, default = seen[0].local_max_concurrency, DEFAULT_PORTS[route.part("scheme").lower()]
            arisen |= {
                health.SCHEDULER: any(one.scheduler for one in seen),
                health.FULL: any(attempt.held >= size for attempt in trace.attempts),
                health.CONTENDED: any(0 < size - load.held < load.threads for load in trace.loads),
                health.PADDED: any(name != name.strip(WHITE_SPACE) for name in route.names),
                health.NON_ASCII: not all(name.strip(WHITE_SPACE).isascii() for name in route.names),
                health.DEFAULT_PORT: port == default and not case.loopback,
                health.OTHER_PORT: port not in ("", default),
                health.UPPER_CASE: not (route.part("host").islower() or case.loopback),
            }
        return (situation for situation, arose in arisen.items() if arose)

    def refusal(self, case: PoolCase, trace: Trace, caps: PoolCaps) -> str | None:
        return trace.refusal[:300] if trace.refusal and case.route.valid else None

    def observe(self, case: PoolCase, trace: Trace, caps: PoolCaps) -> JsonObject:
        observed: JsonObject = {"refused": trace.refusal is not None}
        if case.loopback:
            observed["connections"] = trace.connections
        if not trace.samples or any(isinstance(sample.parsed, str) for sample in trace.samples):
            return observed
        pool = trace.samples[0].health.pool
        observed |= {"maxConcurrency": pool.max_concurrency, "granted": [one.granted for one in trace.attempts]}
        if not case.loopback:  # the listener's port is part of the identity
            observed["digest"] = pool.identity.digest
        if trace.loads:  # the counters depend on how the threads met
            return observed | {"grantedAtOnce": [load.granted for load in trace.loads]}
        return observed | {"aggregate": aggregate(trace.samples, case.limits)}

    def is_race(self, case: PoolCase) -> bool:
        return any(isinstance(step, Load) for step in case.steps)

    def show(self, case: PoolCase) -> list[str]:
        listener = ["the URL's origin is replaced by a loopback listener's"] if case.loopback else []
        return [show_fields(case.route), *listener, *show_steps(case.steps)]


SUITE = Pool()
