"""The suites. A new one is a folder that defines `SUITE`, with its methods and capabilities here."""

from collections.abc import Mapping
from importlib import import_module

from conformance.contracts.chunking import ChunkerCaps
from conformance.contracts.memory import MemoryCaps
from conformance.contracts.pool import PoolCaps
from conformance.contracts.retrieval import RetrievalCaps
from conformance.contracts.values import Capabilities
from conformance.engine.errors import UsageError, suggest
from conformance.engine.suite import AnySuite

# Each suite, with the methods by which a subject serves its contract.
METHODS = {
    "chunking": ("split",),
    "digest": ("digest",),
    "retrieval": ("open",),
    "pool": ("open_pool",),
    "learning": ("create_learning_store", "recall_learning", "build_learning_message", "reconstruct_learning_delivery"),
    "memory": ("open_memory",),
}
_CAPABILITIES = (ChunkerCaps, RetrievalCaps, MemoryCaps, PoolCaps)


def get_suite(name: str) -> AnySuite:
    if name not in METHODS:
        raise UsageError(f'there is no suite "{name}"; {suggest(name, METHODS)}')
    suite: AnySuite = import_module(f"{__name__}.{name}").SUITE
    return suite


def all_suites() -> list[AnySuite]:
    return [get_suite(name) for name in METHODS]


def capabilities(suite: AnySuite, declared: Mapping[str, object]) -> Capabilities:
    """One suite's share of a subject's capabilities. A key that no suite knows is an error."""
    own = suite.caps_type.__struct_fields__
    known = [key for kind in _CAPABILITIES for key in kind.__struct_fields__]
    if unknown := next((key for key in declared if key not in known), None):
        raise UsageError(f'there is no capability "{unknown}"; {suggest(unknown, known)}')
    caps: Capabilities = suite.capabilities({key: value for key, value in declared.items() if key in own})
    return caps
