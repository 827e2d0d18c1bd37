"""A Hypothesis backend that draws every case afresh.

The default one spends about three cases in four on near copies of the case before. Our strategies build their own
repeats, so for them those copies are wasted. Shrinking is still done by Hypothesis's own backend.
"""

from hypothesis.internal.conjecture.providers import AVAILABLE_PROVIDERS, HypothesisProvider

BACKEND = "conformance-fresh"


class FreshProvider(HypothesisProvider):
    """Hypothesis mutates earlier cases only for the provider that is registered under its own name."""


AVAILABLE_PROVIDERS[BACKEND] = FreshProvider
