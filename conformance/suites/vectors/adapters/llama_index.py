"""A LlamaIndex vector store."""

import uuid
from contextlib import suppress
from typing import Any

from conformance.engine.scratch import scratch_folder
from conformance.suites.recognising import Recogniser, is_a, is_exactly
from conformance.suites.vectors.adapters.stores import Stores, implements


def metadata_filters(where: Any) -> Any:
    from llama_index.core.vector_stores import MetadataFilter, MetadataFilters

    def part(where: Any) -> Any:
        if "args" in where:
            return MetadataFilters(filters=[part(each) for each in where["args"]], condition=where["op"])
        operator = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}.get(where["op"], where["op"])
        return MetadataFilter(key=where["key"], operator=operator, value=where["value"])

    return part(where if "args" in where else {"op": "and", "args": [where]})


class LlamaIndexStores(Stores):
    calls = {
        "write": ("async_add",),
        "delete": ("adelete_nodes", "delete by ref_doc_id", "adelete by ref_doc_id"),
        "clear": ("clear", "aclear"),
        "get": ("aget_nodes",),
        "delete_where": ("adelete_nodes",),
        "search": ("aquery",),
    }
    # How many nodes were sent, which no answer can exceed.
    sent = 0

    def offers(self, collection: str, method: str) -> bool:
        store = self.at(collection)
        return super().offers(collection, method) and (method != "aget_nodes" or gives_nodes(store))

    def upsert(self, collection: str, records: list[Any]) -> None:
        """Each node comes from a document of its own, by which it can be deleted."""
        from llama_index.core.schema import NodeRelationship, RelatedNodeInfo, TextNode

        nodes = [
            TextNode(
                id_=each["id"],
                text=each["text"],
                metadata=each["metadata"],
                embedding=each["vector"],
                relationships={NodeRelationship.SOURCE: RelatedNodeInfo(node_id=source_of(each["id"]))},
            )
            for each in records
        ]
        self.sent += len(nodes)
        self.call(collection, "write", "add", nodes)

    def get(self, collection: str, ids: list[str]) -> list[Any]:
        if not ids:  # in this interface, no ids may mean all
            return []
        if gives_nodes(self.at(collection)):
            return [from_node(node) for node in self.call(collection, "get", "get_nodes", node_ids=ids)]
        wanted, hits = set(ids), self.search(collection, [1.0] * self.given["dimension"], self.sent + 1, None)
        return [each | {"score": None} for each in hits if each["id"] in wanted]

    def delete(self, collection: str, ids: list[str]) -> None:
        call = self.chosen.get("delete", "")
        if "clear" in call:
            self.call(collection, "delete", call)
        elif "ref_doc_id" in call or not (call or deletes_nodes(self.at(collection))):
            for name in ids:
                self.call(collection, "delete", "delete", source_of(name))
        elif ids:
            self.call(collection, "delete", "delete_nodes", node_ids=ids)

    def search(self, collection: str, vector: list[float], k: int, where: Any) -> list[Any]:
        from llama_index.core.vector_stores import VectorStoreQuery

        query = VectorStoreQuery(query_embedding=vector, similarity_top_k=k, filters=where and metadata_filters(where))
        found = self.call(collection, "search", "query", query)
        hits = list(map(from_node, found.nodes or ())) or [{"id": name} for name in found.ids or ()]
        scores = found.similarities or [None] * len(hits)
        return [hit | {"score": score} for hit, score in zip(hits, scores, strict=True)]


def gives_nodes(store: Any) -> bool:
    return store.stores_text and implements(store, "get_nodes", "BasePydanticVectorStore")


def deletes_nodes(store: Any) -> bool:
    return implements(store, "delete_nodes", "BasePydanticVectorStore")


class DeletingNodes(LlamaIndexStores):
    def delete_where(self, collection: str, where: Any) -> None:
        self.call(collection, "delete_where", "delete_nodes", filters=metadata_filters(where))


class SelectingNodes(DeletingNodes):
    calls = DeletingNodes.calls | {"select": ("aget_nodes",)}

    def select(self, collection: str, where: Any) -> list[Any]:
        # Some stores require the argument.
        nodes = self.call(collection, "select", "get_nodes", node_ids=None, filters=metadata_filters(where))
        return list(map(from_node, nodes))


def _selects(store: Any) -> bool:
    if not (_is_store(store) and gives_nodes(store)):
        return False
    try:
        store.get_nodes(node_ids=None, filters=metadata_filters({"op": "eq", "key": "tenant", "value": "a"}))
    except Exception as error:  # any other error is for the checks to judge
        return not isinstance(error, NotImplementedError)
    return True


def source_of(name: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_OID, ascii(name)))


def from_node(node: Any) -> dict[str, Any]:
    return {"id": node.node_id, "text": node.get_content(), "metadata": node.metadata}


class Persisted(DeletingNodes):
    def get(self, collection: str, ids: list[str]) -> list[Any]:
        found = []
        for name in ids:
            with suppress(KeyError):
                found.append({"id": name, "vector": self.at(collection).get(name)})
        return found

    def reopen(self) -> None:
        for name, store in self.stores.items():
            with scratch_folder() as folder:
                store.persist(f"{folder}/store.json")
                self.stores[name] = store.from_persist_path(f"{folder}/store.json")


def _documented(store: Any) -> dict[str, object]:
    """The interface does not say what `add` does with a taken id. `SimpleVectorStore` overwrites."""
    overwrites = is_a("llama_index", "SimpleVectorStore")(store)
    return {"upsert": "replace" if overwrites else "none", "payload": store.stores_text}


_is_store = is_a("llama_index", "BasePydanticVectorStore", "SimpleVectorStore")
RECOGNISERS = (
    Recogniser(lambda store: _is_store(store) and not deletes_nodes(store), LlamaIndexStores, _documented),
    Recogniser(is_exactly("llama_index", "SimpleVectorStore"), Persisted, _documented),
    Recogniser(_selects, SelectingNodes, _documented),
    Recogniser(_is_store, DeletingNodes, _documented),
)
