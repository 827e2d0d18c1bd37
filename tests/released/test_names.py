"""The Python names that release 0.1.0 documented are where they were."""

from pkgutil import resolve_name

import pytest

NAMES = {
    "contracts.pool": "ReservablePool",
    "contracts.values": "Unavailable",
    "pytest_plugin": "checks ConformanceWarning",
    "reference.chunking": "LineChunker FixedChunker RecursiveChunker RecursiveChunker.split ChunkingRefused",
    "reference.digest": "digest",
    "reference.learning": "create_learning_store recall_learning build_learning_message "
    "reconstruct_learning_delivery InvalidItem StoreError Store.record Store.adopt Store.get Store.list",
    "reference.memory": "open_memory",
    "reference.pool": "open_pool",
    "reference.retrieval": "open",
    "reference.retrieval.tools": "search edit SEARCH_SCHEMA EDIT_SCHEMA",
    "schemas": "__name__",
    "strategies": "texts corpora scopes prompts override_variants near_misses",
    "subjects.presets": "from_factory from_source",
}
PUBLIC = "Suite TextSuite Value Capabilities optional Wire check Check Violation call ask expect MalformedReply Raised"
PUBLIC += " REFUSED Unavailable mutant Subject from_factory Adapted UsageError show"


@pytest.mark.parametrize("name", PUBLIC.split())
def test_the_package_offers_it(name):
    assert resolve_name(f"conformance:{name}") is not None


@pytest.mark.parametrize("name", [f"{module}:{name}" for module, names in NAMES.items() for name in names.split()])
def test_it_can_be_imported(name):
    assert resolve_name(f"conformance.{name}") is not None
