"""Vector stores as they are installed."""

from collections.abc import Mapping
from typing import get_args

from conformance.contracts.vectors import Metric, VectorCaps
from conformance.register import capabilities, get_suite, overridden


def metrics(overrides: Mapping[str, object], default: Metric) -> list[Metric]:
    """Those to try, the default first. With `--cap metric=`, a preset sets its store up with that one alone."""
    caps = (
        capabilities(get_suite("vectors"), overridden({"metric": each}, overrides))
        for each in (default, *get_args(Metric))
    )
    return list(dict.fromkeys(each.metric for each in caps if isinstance(each, VectorCaps)))
