"""LlamaIndex's `IngestionPipeline`, and a `VectorStoreIndex` that is refreshed."""

import inspect
from typing import Any

from conformance.engine.errors import UsageError
from conformance.engine.scratch import scratch_folder
from conformance.suites.ingestion.embedder import DIMENSION
from conformance.suites.recognising import Recogniser, is_a

_MODES = {"upserts_and_delete": "mirror", "upserts": "upsert", "duplicates_only": "append"}
_is_embedding = is_a("llama_index", "BaseEmbedding")
_CLASSES: list[Any] = []


def embedding(embed: Any, **settings: Any) -> Any:
    from llama_index.core.bridge.pydantic import PrivateAttr
    from llama_index.core.embeddings import BaseEmbedding

    if not _CLASSES:  # defining one takes longer than a case

        class Given(BaseEmbedding):  # type: ignore[misc]
            _embed: Any = PrivateAttr()

            def _get_text_embeddings(self, texts: list[str]) -> Any:
                return self._embed(texts)

            async def _aget_text_embeddings(self, texts: list[str]) -> Any:
                return self._embed(texts)

            def _get_text_embedding(self, text: str) -> Any:
                return self._embed([text])[0]

            async def _aget_query_embedding(self, query: str) -> Any:
                return self._embed([query])[0]

            _get_query_embedding = _get_text_embedding

        _CLASSES.append(Given)
    made = _CLASSES[0](**settings)
    made._embed = embed
    return made


def to_documents(documents: list[Any]) -> list[Any]:
    from llama_index.core import Document

    return [Document(id_=each["id"], text=each["text"], metadata=dict(each["metadata"])) for each in documents]


def found_in(store: Any, most: int, node_of: Any) -> list[Any]:
    """`node_of` gives a node by its id, for a store that keeps no text."""
    from llama_index.core.vector_stores import SimpleVectorStore, VectorStoreQuery

    if isinstance(store, SimpleVectorStore) and not store.stores_text:
        pairs = [(node_of(id), vector) for id, vector in store.data.embedding_dict.items()]
    else:
        found = store.query(VectorStoreQuery(query_embedding=[1.0] * DIMENSION, similarity_top_k=most))
        pairs = [(node, None) for node in found.nodes or map(node_of, found.ids or ())]
    return [
        {"source": node.ref_doc_id or "", "text": node.get_content(), "metadata": node.metadata, "vector": vector}
        if node
        else {"source": "", "text": "(a vector without a node)"}
        for node, vector in pairs
    ]


class LlamaIndexPipeline:
    def __init__(self, make: Any, embed: Any) -> None:
        self.make, self.embed = make, embed
        self.pipeline = self.made()
        # A store that keeps no text leaves it to the caller to keep the nodes that a run returns.
        self.nodes: dict[str, Any] = {}
        parts = (self.pipeline.docstore, self.pipeline.cache.cache)
        if all(each is None or type(each).__name__.startswith("Simple") for each in parts):
            self.reopen = self.save_and_load

    def made(self) -> Any:
        """With the given embedder in place of the pipeline's own, which is never called."""
        pipeline = self.make(embedding(self.embed)) if needs_embedding(self.make) else self.make()
        pipeline.transformations = [
            embedding(self.embed, embed_batch_size=each.embed_batch_size) if _is_foreign(each) else each
            for each in pipeline.transformations
        ]
        return pipeline

    def sync(self, documents: list[Any]) -> None:
        self.nodes |= {node.node_id: node for node in self.pipeline.run(documents=to_documents(documents))}

    async def sync_async(self, documents: list[Any]) -> None:
        self.nodes |= {node.node_id: node for node in await self.pipeline.arun(documents=to_documents(documents))}

    def chunks(self) -> list[Any]:
        return found_in(self.pipeline.vector_store, 2 * len(self.nodes) + 10, self.nodes.get)

    def save_and_load(self) -> None:
        """`persist` does not cover the vector store, so that stays as it is."""
        old, self.pipeline = self.pipeline, self.made()
        self.pipeline.vector_store = old.vector_store
        with scratch_folder() as folder:
            old.persist(str(folder))
            self.pipeline.load(str(folder))


class LlamaIndexRefreshed:
    def __init__(self, make: Any, embed: Any) -> None:
        self.index = make(embedding(embed))
        if hasattr(self.index, "arefresh_ref_docs"):
            self.sync_async = self.through_arefresh

    def sync(self, documents: list[Any]) -> None:
        self.index.refresh_ref_docs(to_documents(documents))

    async def through_arefresh(self, documents: list[Any]) -> None:
        await self.index.arefresh_ref_docs(to_documents(documents))

    def chunks(self) -> list[Any]:
        return found_in(self.index.vector_store, 0, lambda id: self.index.docstore.get_document(id, raise_error=False))


def needs_embedding(make: Any) -> bool:
    return any(name.startswith("embed") for name in inspect.signature(make).parameters)


def _is_foreign(step: Any) -> bool:
    return any(each.__name__ == "BaseEmbedding" for each in type(step).__mro__) and type(step) not in _CLASSES


def _documented(pipeline: Any) -> dict[str, object]:
    if pipeline.vector_store is None or not any(map(_is_embedding, pipeline.transformations)):
        raise UsageError("the pipeline needs a vector_store, and an embedding among its transformations")
    if pipeline.documents or pipeline.readers:
        raise UsageError("the kit supplies the documents, so make the pipeline without documents or readers")
    if pipeline.docstore is not None and pipeline.docstore.get_all_document_hashes():
        raise UsageError("its docstore is not empty, and the cases would delete from it; give each pipeline a new one")
    if pipeline.docstore is None:
        return {"mode": "append", "reuse": "none"}
    return {"mode": _MODES[pipeline.docstore_strategy.value]}


PIPELINE = Recogniser(is_a("llama_index", "IngestionPipeline"), LlamaIndexPipeline, _documented)
RECOGNISERS = (
    PIPELINE,
    Recogniser(is_a("llama_index", "VectorStoreIndex"), LlamaIndexRefreshed, lambda index: {"mode": "upsert"}),
)
