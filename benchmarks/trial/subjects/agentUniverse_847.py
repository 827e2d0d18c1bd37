"""agentUniverse's ChromaHierarchicalStore, holding the suite's flat records as one level."""

import os
import tempfile

os.environ["ANONYMIZED_TELEMETRY"] = "False"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

from agentuniverse.agent.action.knowledge.store.chroma_hierarchical_store import ChromaHierarchicalStore
from agentuniverse.agent.action.knowledge.store.document import Document
from agentuniverse.agent.action.knowledge.store.query import Query

LEVEL = "hierarchical_level"


def own(metadata):
    return {key: value for key, value in (metadata or {}).items() if key != LEVEL}


class Vectors:
    def __init__(self):
        self.folder = tempfile.TemporaryDirectory()
        self.stores = {}

    def store(self, collection):
        if collection not in self.stores:
            # search_depth has no usable default.
            store = ChromaHierarchicalStore(persist_path=self.folder.name, collection_name=collection, search_depth=1)
            store._new_client()
            self.stores[collection] = store
        return self.stores[collection]

    def upsert(self, collection, records):
        self.store(collection).upsert_document(
            [
                Document(id=r["id"], text=r["text"], embedding=r["vector"], metadata={**r["metadata"], LEVEL: 0})
                for r in records
            ]
        )

    # The class has no get or delete, so these two use its Chroma collection.
    def get(self, collection, ids):
        found = self.store(collection).collection.get(ids=ids)
        return [
            {"id": id, "text": text, "metadata": own(metadata)}
            for id, text, metadata in zip(found["ids"], found["documents"], found["metadatas"], strict=False)
        ]

    def delete(self, collection, ids):
        self.store(collection).collection.delete(ids=ids)

    def search(self, collection, vector, k, where):
        store = self.store(collection)
        store.similarity_top_k = k
        return [
            {"id": d.id, "text": d.text, "metadata": own(d.metadata)} for d in store.query(Query(embeddings=[vector]))
        ]

    def close(self):
        self.folder.cleanup()


def open_vectors(dimension):
    return Vectors()
