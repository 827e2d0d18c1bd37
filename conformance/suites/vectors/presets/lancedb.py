"""LanceDB in a scratch folder, without an index of vectors, so that its search is exact."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from conformance.engine.options import Space
from conformance.engine.scratch import scratch_folder
from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject
from conformance.suites.vectors.adapters.databases import Database
from conformance.suites.vectors.presets import metrics

PACKAGES = ("lancedb",)
VARIANTS = ("local",)
OLDEST = {"lancedb": "0.42.1"}


def local(metric: str) -> Callable[..., Iterator[Database]]:
    import lancedb

    def make(**options: Any) -> Iterator[Database]:
        with scratch_folder() as folder:
            yield Database([lancedb.connect(folder)], {"metric": metric} | options, lambda: lancedb.connect(folder))

    return make


def build(variant: str, *, overrides: Mapping[str, object]) -> Subject:
    tried = metrics(overrides, "l2")
    options: Space = {"metric": tried, "scalar_index": [None, "BTREE", "BITMAP"]}
    return from_library("vectors", {"scratch": True}, local, tried[0], options=options)
