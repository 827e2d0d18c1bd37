"""One governed search for each task of a fixture, and an answer that the evidence supports."""

from conformance.tiers.a3s.search.summary import recompute
from conformance.tiers.a3s.search.tier import RECORD, run_search

__all__ = ["RECORD", "recompute", "run_search"]
