"""Generation: a model searches, edits one Rust function, and a hidden test judges the result."""

from conformance.tiers.a3s.generation.fixture import is_fixture, load_fixture
from conformance.tiers.a3s.generation.summary import RECORD, recompute
from conformance.tiers.a3s.generation.tier import run_generation

__all__ = ["RECORD", "is_fixture", "load_fixture", "recompute", "run_generation"]
