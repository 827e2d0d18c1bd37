"""Chroma, as a server or in the process."""

import base64
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from conformance.contracts.vectors import OPERATORS
from conformance.engine.errors import UsageError
from conformance.engine.scratch import random_name, scratch_folder
from conformance.subjects.presets import from_factory
from conformance.subjects.subject import Subject
from conformance.suites.vectors.adapters.leftovers import MARK, dead_collections, owner
from conformance.suites.vectors.adapters.servers import chroma_server
from conformance.suites.vectors.presets import chosen_metric

PACKAGES = ("chromadb",)
VARIANTS = ("server", "embedded")
CAPABILITIES = {
    "scratch": True,
    "score": "distance",
    "search": "approximate",
    "upsert": "merge",
    "dialect": "mongo",
    "operators": [each for each in OPERATORS if each != "not"],
}


class Store:
    """`client` holds the open clients, the one in use first. `made` holds the collections to be removed."""

    def __init__(
        self, client: list[Any], connect: Callable[[], Any], restart: Callable[[], None], metric: str, made: set[str]
    ) -> None:
        self.client, self.connect, self.restart = client, connect, restart
        self.made, self.prefix = made, random_name()
        self.settings = {"hnsw:space": {"dot": "ip"}.get(metric, metric)}
        self.collections: dict[str, Any] = {}

    def at(self, collection: str) -> Any:
        if collection not in self.collections:
            self.made.add(name := f"{self.prefix}_{collection}")
            marked = self.settings | {MARK: owner()}
            try:
                opened = self.client[0].get_or_create_collection(name, metadata=marked, embedding_function=None)
            except Exception as error:
                if "name" in str(error):  # to remove a name that it refuses would raise too
                    self.made.remove(name)
                raise
            self.collections[collection] = opened
        return self.collections[collection]

    def upsert(self, collection: str, records: list[Any]) -> None:
        self.at(collection).upsert(**columns(records))

    def add(self, collection: str, records: list[Any]) -> None:
        self.at(collection).add(**columns(records))

    def get(self, collection: str, ids: list[str]) -> list[Any]:
        return rows(self.at(collection).get(ids=ids, include=["documents", "metadatas", "embeddings"]))

    def delete(self, collection: str, ids: list[str]) -> None:
        self.at(collection).delete(ids=ids)

    def search(self, collection: str, vector: list[float], k: int, where: Any) -> list[Any]:
        found = self.at(collection).query(query_embeddings=[vector], n_results=k, where=where)
        return rows({key: found[key][0] for key in ("ids", "documents", "metadatas", "distances")})

    def select(self, collection: str, where: Any) -> list[Any]:
        return rows(self.at(collection).get(where=where))

    def delete_where(self, collection: str, where: Any) -> None:
        self.at(collection).delete(where=where)

    def count(self, collection: str) -> Any:
        return self.at(collection).count()

    def second_client(self) -> None:
        self.collections.clear()
        self.client.insert(0, self.connect())

    def reopen(self) -> None:
        self.collections.clear()
        self.restart()
        self.client[:] = [self.connect()]

    def close(self) -> None:
        remove(self.client[0], self.made, self.prefix)


def columns(records: list[Any]) -> dict[str, Any]:
    names = {"ids": "id", "embeddings": "vector", "documents": "text", "metadatas": "metadata"}
    return {column: [each[key] for each in records] for column, key in names.items()}


def rows(found: Any) -> list[Any]:
    names = {"ids": "id", "embeddings": "vector", "documents": "text", "metadatas": "metadata", "distances": "score"}
    given = {key: found[column] for column, key in names.items() if found.get(column) is not None}
    return [{key: values[index] for key, values in given.items()} for index in range(len(found["ids"]))]


def remove(client: Any, made: set[str], prefix: str = "") -> None:
    from chromadb import errors

    for name in [name for name in made if name.startswith(prefix)]:
        with suppress(getattr(errors, "NotFoundError", ValueError)):  # early releases have no such class
            client.delete_collection(name)
        made.remove(name)


def http_client(url: str) -> Any:
    import chromadb

    parts, headers = urlsplit(url), {}
    login, _, place = parts.netloc.rpartition("@")
    if login:
        headers["Authorization"] = f"Basic {base64.b64encode(unquote(login).encode()).decode()}"
    settings = chromadb.Settings(anonymized_telemetry=False)
    return chromadb.HttpClient(host=parts._replace(netloc=place).geturl(), headers=headers, settings=settings)


def on_server(metric: str, url: str) -> Iterator[Callable[[int], Store]]:
    with ExitStack() as teardown:
        server, made = None, set[str]()
        if not url:
            url, server = teardown.enter_context(chroma_server(Path(teardown.enter_context(scratch_folder()))))

        def restart() -> None:
            if server:
                server.kill_and_restart()

        client = [http_client(url)]
        if not server:
            remove(client[0], dead_collections(client[0]))
            teardown.callback(lambda: remove(client[0], made))
        yield lambda dimension: Store(client, lambda: http_client(url), restart, metric, made)


def embedded(metric: str) -> Iterator[Callable[[int], Store]]:
    # Its settings, in the environment or in `.env`, could send it to the user's server.
    for name in [name for name in os.environ if name.upper().startswith("CHROMA_")]:
        del os.environ[name]
    import chromadb

    def restart() -> None:
        for old in client:  # clients of one path share an engine, until the last is closed
            getattr(old, "close", old.clear_system_cache)()

    def connect() -> Any:
        return chromadb.PersistentClient(folder, chromadb.Settings(anonymized_telemetry=False, _env_file=None))

    with scratch_folder() as folder:
        client = [connect()]
        yield lambda dimension: Store(client, connect, restart, metric, set())


def build(variant: str, *, url: str = "", overrides: Mapping[str, object]) -> Subject:
    metric = chosen_metric(overrides, "l2")
    capabilities = CAPABILITIES | {"metric": metric}
    if url and (variant == "embedded" or not url.startswith(("http://", "https://"))):
        raise UsageError("chroma: url is for the variant `server`, and starts with http:// or https://")
    if variant == "embedded":
        return from_factory("vectors", capabilities, embedded, metric)
    return from_factory("vectors", capabilities, on_server, metric, url)
