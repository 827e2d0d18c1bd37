"""Vector stores as they are installed."""

from collections.abc import Mapping

from conformance.contracts.vectors import Metric, VectorCaps
from conformance.register import capabilities, get_suite, overridden


def chosen_metric(overrides: Mapping[str, object], default: Metric) -> Metric:
    """A preset sets its store up with the metric in `--cap metric=`."""
    caps = capabilities(get_suite("vectors"), overridden({"metric": default}, overrides))
    assert isinstance(caps, VectorCaps)
    return caps.metric
