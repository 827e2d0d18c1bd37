"""A LlamaIndex vector store."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from conformance.engine.scratch import scratch_folder
from conformance.suites.recognising import Recogniser, is_a, is_exactly
from conformance.suites.vectors.adapters.stores import Stores


def metadata_filters(where: Any) -> Any:
    from llama_index.core.vector_stores import MetadataFilter, MetadataFilters

    def part(where: Any) -> Any:
        if "args" in where:
            return MetadataFilters(filters=[part(each) for each in where["args"]], condition=where["op"])
        operator = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}.get(where["op"], where["op"])
        return MetadataFilter(key=where["key"], operator=operator, value=where["value"])

    return part(where if "args" in where else {"op": "and", "args": [where]})


class LlamaIndexStores(Stores):
    def __init__(self, make: Callable[..., Any], dimension: int) -> None:
        super().__init__(make, dimension)
        # The last node of each id. For a store that keeps no text, this is what an index's docstore would be.
        self.nodes: dict[str, dict[str, Any]] = defaultdict(dict)

    def upsert(self, collection: str, records: list[Any]) -> None:
        """The interface has no upsert, and does not say what `add` does with a taken id."""
        from llama_index.core.schema import TextNode

        store, known = self.at(collection), self.nodes[collection]
        nodes = {
            each["id"]: TextNode(id_=each["id"], text=each["text"], metadata=each["metadata"], embedding=each["vector"])
            for each in records
        }
        taken = [each["id"] for each in self.get(collection, list(known.keys() & nodes))]
        self.delete(collection, taken)
        try:
            store.add(list(nodes.values()))
        except Exception:
            self.delete(collection, list(nodes))
            if taken:
                store.add([known[name] for name in taken])
            raise
        known.update(nodes)

    def get(self, collection: str, ids: list[str]) -> list[Any]:
        if not ids:  # in this interface, no ids may mean all
            return []
        if self.at(collection).stores_text:
            return [from_node(node) for node in self.at(collection).get_nodes(node_ids=ids)]
        everything, wanted = len(self.nodes[collection]) + 1, set(ids)
        hits = self.search(collection, [1.0] * self.given["dimension"], everything, None)
        return [each | {"score": None} for each in hits if each["id"] in wanted]

    def delete(self, collection: str, ids: list[str]) -> None:
        if ids:
            self.at(collection).delete_nodes(node_ids=ids)

    def delete_where(self, collection: str, where: Any) -> None:
        self.at(collection).delete_nodes(filters=metadata_filters(where))

    def search(self, collection: str, vector: list[float], k: int, where: Any) -> list[Any]:
        from llama_index.core.vector_stores import VectorStoreQuery

        query = VectorStoreQuery(query_embedding=vector, similarity_top_k=k, filters=where and metadata_filters(where))
        found = self.at(collection).query(query)
        nodes = found.nodes or [self.nodes[collection][name] for name in found.ids or ()]
        scores = found.similarities or [None] * len(nodes)
        return [from_node(node) | {"score": score} for node, score in zip(nodes, scores, strict=True)]


def from_node(node: Any) -> dict[str, Any]:
    return {"id": node.node_id, "text": node.get_content(), "metadata": node.metadata}


class Persisted(LlamaIndexStores):
    def reopen(self) -> None:
        for name, store in self.stores.items():
            with scratch_folder() as folder:
                store.persist(f"{folder}/store.json")
                self.stores[name] = store.from_persist_path(f"{folder}/store.json")


RECOGNISERS = (
    Recogniser(is_exactly("llama_index", "SimpleVectorStore"), Persisted),
    Recogniser(is_a("llama_index", "BasePydanticVectorStore"), LlamaIndexStores),
)
