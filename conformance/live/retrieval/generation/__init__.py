"""Generation: a model searches, edits one Rust function, and a hidden test judges the result."""

from conformance.live.retrieval.generation.fixture import Fixture, is_fixture, load_fixture
from conformance.live.retrieval.generation.summary import recompute
from conformance.live.retrieval.generation.tier import run_generation

__all__ = ["Fixture", "is_fixture", "load_fixture", "recompute", "run_generation"]
