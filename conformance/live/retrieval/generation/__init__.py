"""Generation: a model searches, edits one Rust function, and a hidden test judges the result."""

from conformance.live.retrieval.generation.fixture import is_fixture, load_fixture
from conformance.live.retrieval.generation.summary import RECORD, recompute
from conformance.live.retrieval.generation.tier import run_generation

__all__ = ["RECORD", "is_fixture", "load_fixture", "recompute", "run_generation"]
