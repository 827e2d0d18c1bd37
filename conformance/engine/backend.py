"""A Hypothesis backend that draws every case afresh.

The default one spends about three cases in four on near copies of the case before. Our strategies build their own
repeats, so for them those copies are wasted. Shrinking is still done by Hypothesis's own backend.
"""

from typing import Any

from hypothesis.internal.conjecture.providers import AVAILABLE_PROVIDERS, HypothesisProvider

BACKEND = "conformance-fresh"


class FreshProvider(HypothesisProvider):
    """Hypothesis mutates earlier cases only for the provider that is registered under its own name."""

    def draw_integer(self, min_value: int | None = None, max_value: int | None = None, **hints: Any) -> int:
        """Nearly every draw is an index into a list of choices. An even one is right for that, and much quicker."""
        if min_value is None or max_value is None or hints.get("weights") or not self._random:
            return super().draw_integer(min_value, max_value, **hints)
        return self._random.randint(min_value, max_value)

    def _maybe_draw_constant(self, *_: Any, **__: Any) -> None:
        """Hypothesis takes constants from what the worker has imported so far, so a seed would not fix the cases."""


AVAILABLE_PROVIDERS[BACKEND] = FreshProvider
