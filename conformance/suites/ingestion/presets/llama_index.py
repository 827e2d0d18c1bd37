"""LlamaIndex's `IngestionPipeline`, on documents or on nodes, and `VectorStoreIndex.refresh_ref_docs`."""

from collections.abc import Callable
from typing import Any

from conformance.engine.options import Space
from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject

PACKAGES = ("llama-index-core",)
VARIANTS = ("upserts-and-delete", "upserts", "duplicates-only", "nodes", "refresh")
OLDEST = {"llama-index-core": "0.12.20"}
_BATCHES: Space = {"embed_batch_size": [10, 1, 2]}


def splitter() -> Any:
    """Each word is a token, so that no tokenizer is loaded."""
    from llama_index.core.node_parser import TokenTextSplitter

    return TokenTextSplitter(chunk_size=128, chunk_overlap=8, tokenizer=str.split)


def pipelines(strategy: str) -> Callable[..., object]:
    from llama_index.core.ingestion import DocstoreStrategy, IngestionPipeline
    from llama_index.core.storage.docstore import SimpleDocumentStore
    from llama_index.core.vector_stores import SimpleVectorStore

    def make(embed_model: Any, embed_batch_size: int = 10, **more: Any) -> object:
        embed_model.embed_batch_size = embed_batch_size
        return IngestionPipeline(
            transformations=[splitter(), embed_model],
            docstore=SimpleDocumentStore(),
            vector_store=SimpleVectorStore(),
            docstore_strategy=DocstoreStrategy(strategy),
            **more,
        )

    return make


def node_pipelines() -> Callable[..., object]:
    from llama_index.core.ingestion import IngestionPipeline
    from llama_index.core.storage.docstore import SimpleDocumentStore
    from llama_index.core.vector_stores import SimpleVectorStore

    class OfNodes(IngestionPipeline):  # type: ignore[misc]
        """Its caller splits the documents."""

        def run(self, documents: Any) -> Any:
            return super().run(nodes=splitter()(documents))

        async def arun(self, documents: Any) -> Any:
            return await super().arun(nodes=splitter()(documents))

    def make(embed_model: Any, embed_batch_size: int = 10, **more: Any) -> object:
        embed_model.embed_batch_size = embed_batch_size
        stores = {"docstore": SimpleDocumentStore(), "vector_store": SimpleVectorStore()}
        return OfNodes(transformations=[embed_model], **stores, **more)

    return make


def indexes() -> Callable[..., object]:
    from llama_index.core import VectorStoreIndex

    def make(embed_model: Any, embed_batch_size: int = 10, **more: Any) -> object:
        embed_model.embed_batch_size = embed_batch_size
        return VectorStoreIndex([], embed_model=embed_model, transformations=[splitter()], **more)

    return make


def build(variant: str) -> Subject:
    if variant == "refresh":
        options = {**_BATCHES, "insert_batch_size": [2048, 1, 2]}
        return from_library("ingestion", {"scratch": True}, indexes, options=options)
    options = {**_BATCHES, "disable_cache": [False, True]}
    if variant == "nodes":
        return from_library("ingestion", {"scratch": True}, node_pipelines, options=options)
    return from_library("ingestion", {"scratch": True}, pipelines, variant.replace("-", "_"), options=options)
