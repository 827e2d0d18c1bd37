"""The local mode of Qdrant's client, which is a Python rewrite of the server."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from conformance.engine.options import Space
from conformance.engine.scratch import scratch_folder
from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject
from conformance.suites.vectors.adapters.databases import Database
from conformance.suites.vectors.presets import metrics

PACKAGES = ("qdrant-client",)
VARIANTS = ("local",)
OLDEST = {"qdrant-client": "1.19.0"}


def local(metric: str) -> Callable[..., Iterator[Database]]:
    from qdrant_client import QdrantClient

    def make(**options: Any) -> Iterator[Database]:
        with scratch_folder() as folder:
            clients = [QdrantClient(path=folder)]
            yield Database(
                clients, {"metric": metric} | options, lambda: QdrantClient(path=folder), lambda: clients[0].close()
            )
            for each in clients:
                each.close()

    return make


def build(variant: str, *, overrides: Mapping[str, object]) -> Subject:
    tried = metrics(overrides, "cosine")
    options: Space = {"metric": tried, "vector_name": [None, "dense"], "batch_size": [64, 2]}
    return from_library("vectors", {"scratch": True}, local, tried[0], options=options)
