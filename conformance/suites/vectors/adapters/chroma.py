"""A client of Chroma."""

import warnings
from typing import Any

from conformance.contracts.vectors import OPERATORS
from conformance.suites.recognising import Recogniser
from conformance.suites.vectors.adapters.databases import Databases, database_of, in_pages, is_client
from conformance.suites.vectors.adapters.leftovers import MARK, owner
from conformance.suites.vectors.adapters.stores import GivenVectors, columns


class Chroma(Databases):
    calls = {
        "write": ("upsert or add by text", "upsert or add with a failing embedder"),
        "insert": ("add", "add by another client"),
        "overwrite": ("update", "update in parts"),
        "clear": ("delete_collection",),
        "search": ("query by text", "query in a batch"),
        "select": ("get in pages",),
    }

    has_lists = was_cleared = False

    def offers(self, collection: str, method: str) -> bool:
        return bool(self.database.erase) if method == "delete_collection" else super().offers(collection, method)

    def open(self, client: Any, name: str) -> Any:
        metric, size = self.options.get("metric", "l2"), self.options.get("batch_size")
        settings = {"hnsw:space": {"dot": "ip"}.get(metric, metric), MARK: owner()}
        settings |= {"hnsw:batch_size": size, "hnsw:sync_threshold": size} if size else {}
        return client.get_or_create_collection(name, metadata=settings, embedding_function=None)

    def remove(self, name: str) -> None:
        if self.has_lists and not self.was_cleared:
            empty(self.client, name)
        self.client.delete_collection(name)

    def close(self) -> None:
        super().close()
        if self.has_lists and self.was_cleared and self.database.erase:  # for the reason that `empty` gives
            self.database.erase()
            self.database.clients.clear()
            self.change_client()

    @staticmethod
    def names(client: Any) -> list[str]:
        return [each if isinstance(each, str) else each.name for each in client.list_collections()]

    def embedding(self, collection: str, vectors: GivenVectors) -> Any:
        """The collection, with an embedding function."""
        from chromadb import EmbeddingFunction

        class Given(EmbeddingFunction):  # type: ignore[misc, type-arg, unused-ignore]
            def __call__(self, input: Any) -> Any:
                return vectors.embed_documents(input)

        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # it has no stored configuration
            return self.client.get_collection(self.table(collection).name, embedding_function=Given())

    def upsert(self, collection: str, records: list[Any]) -> None:
        table, call = self.table(collection), self.chosen.get("write") or "upsert"
        given = self.arguments(records)
        if call.startswith("upsert "):
            del given["embeddings"]
            with (vectors := GivenVectors(self.dimension)).writing(records, call):
                self.embedding(collection, vectors).upsert(**given)
            return
        if "another" in call:
            table = self.other_client().get_collection(table.name, embedding_function=None)
        if "parts" in call:
            table.update(ids=given["ids"], metadatas=given.pop("metadatas"))
        getattr(table, call.split()[0])(**given)

    def add(self, collection: str, records: list[Any]) -> None:
        if call := self.chosen.get("write", ""):
            with (vectors := GivenVectors(self.dimension)).writing(records, call):
                self.embedding(collection, vectors).add(**self.arguments(records) | {"embeddings": None})
        else:
            self.table(collection).add(**self.arguments(records))

    def get(self, collection: str, ids: list[str]) -> list[Any]:
        return rows(self.table(collection).get(ids=ids, include=["documents", "metadatas", "embeddings"]))

    def delete(self, collection: str, ids: list[str]) -> None:
        if self.chosen.get("delete"):
            self.was_cleared = True
            self.clear(collection)
        else:
            self.table(collection).delete(ids=ids)

    def search(self, collection: str, vector: list[float], k: int, where: Any) -> list[Any]:
        call = self.chosen.get("search", "")
        if "text" in call:
            table = self.embedding(collection, vectors := GivenVectors(self.dimension))
            found = table.query(query_texts=[vectors.text_of(vector)], n_results=k, where=where)
        else:
            batch = [[-each for each in vector]] * bool(call) + [vector]
            found = self.table(collection).query(query_embeddings=batch, n_results=k, where=where)
        return rows({key: found[key][-1] for key in ("ids", "documents", "metadatas", "distances")})

    def select(self, collection: str, where: Any) -> list[Any]:
        if not self.chosen.get("select"):
            return rows(self.table(collection).get(where=where))
        return in_pages(lambda offset, limit: rows(self.table(collection).get(where=where, offset=offset, limit=limit)))

    def delete_where(self, collection: str, where: Any) -> None:
        self.table(collection).delete(where=where)

    def count(self, collection: str) -> Any:
        return self.table(collection).count()

    def arguments(self, records: list[Any]) -> dict[str, Any]:
        self.has_lists |= any(isinstance(value, list) for each in records for value in each["metadata"].values())
        names = ("ids", "embeddings", "documents", "metadatas")
        return dict(zip(names, columns(records, "id", "vector", "text", "metadata"), strict=True))


def empty(client: Any, name: str) -> None:
    """`delete_collection` leaves the lists in metadata to the next records of any collection, which may be a user's."""
    table = client.get_collection(name, embedding_function=None)
    ids = table.get(include=[])["ids"]
    for start in range(0, len(ids), 1000):
        table.delete(ids=ids[start : start + 1000])


def rows(found: Any) -> list[Any]:
    names = {"ids": "id", "embeddings": "vector", "documents": "text", "metadatas": "metadata", "distances": "score"}
    given = {key: found[column] for column, key in names.items() if found.get(column) is not None}
    return [{key: values[index] for key, values in given.items()} for index in range(len(found["ids"]))]


def _documented(made: Any) -> dict[str, object]:
    return {
        "metric": database_of(made).options.get("metric", "l2"),
        "score": "distance",
        "search": "approximate",
        "upsert": "merge",
        "dialect": "mongo",
        "operators": [each for each in OPERATORS if each != "not"],
    }


RECOGNISERS = (Recogniser(is_client("chromadb", "ClientAPI", "API"), Chroma, _documented),)
