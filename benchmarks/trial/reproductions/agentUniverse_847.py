"""ChromaHierarchicalStore raises on a search that goes down to a second level."""

import os
import tempfile

os.environ["ANONYMIZED_TELEMETRY"] = "False"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

from agentuniverse.agent.action.knowledge.store.chroma_hierarchical_store import ChromaHierarchicalStore
from agentuniverse.agent.action.knowledge.store.document import Document
from agentuniverse.agent.action.knowledge.store.query import Query

leaf = {"hierarchical_level": 1, "hierarchical_parent": "birds"}
with tempfile.TemporaryDirectory() as folder:
    store = ChromaHierarchicalStore(persist_path=folder, similarity_top_k=1)
    store._new_client()
    store.insert_document(
        [
            Document(id="birds", text="Birds", embedding=[1.0, 1.0], metadata={"hierarchical_level": 0}),
            Document(id="heron", text="Heron", embedding=[1.0, 0.0], metadata=leaf),
            Document(id="wren", text="Wren", embedding=[0.0, 1.0], metadata=leaf),
        ]
    )
    for depth, expected in [(1, ["birds"]), (2, ["heron"])]:
        store.search_depth = depth
        try:
            got = [document.id for document in store.query(Query(embeddings=[[0.9, 0.1]]))]
        except Exception as error:
            got = f"{type(error).__name__}: {error}"
        print(f"depth {depth}: got {got}, expected {expected}")
