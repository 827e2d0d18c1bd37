"""What a maintainer who lacks the kit needs to repeat a finding."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from conformance.contracts.values import Value
from conformance.engine.judge import Bench
from conformance.engine.supervisor import Supervisor
from conformance.engine.worker import Identity


@dataclass(frozen=True)
class Reproduction:
    snippet: str | None = None
    # The JSON-RPC lines to send to a stdio subject.
    messages: tuple[str, ...] = ()
    versions: Mapping[str, str] = field(default_factory=dict)


def reproduce(
    supervisor: Supervisor | None, identity: Identity, bench: Bench, case: Value, check_id: str, limit: float
) -> Reproduction:
    """Without a supervisor, nothing is run."""
    source, script = identity.sources.get(bench.suite.name), bench.suite.script(case, check_id, bench.caps)
    snippet = f"{source.strip()}\n\n\n{script.strip()}\n" if source and script else None
    return Reproduction(snippet, (), identity.versions)
