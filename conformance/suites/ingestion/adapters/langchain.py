"""LangChain's `index` and `aindex`, on an `InMemoryVectorStore`. What is made is their keyword arguments."""

from typing import Any

from conformance.suites.recognising import Recogniser

_MODES = {"full": "mirror", "incremental": "upsert", "scoped_full": "upsert", None: "append"}


class LangChainIndex:
    def __init__(self, make: Any, embed: Any) -> None:
        from langchain_core.embeddings import Embeddings
        from langchain_core.vectorstores import InMemoryVectorStore

        class Given(Embeddings):  # type: ignore[misc]
            def embed_documents(self, texts: list[str]) -> Any:
                return embed(texts)

            def embed_query(self, text: str) -> Any:
                return embed([text])[0]

        self.settings, self.store = make(), InMemoryVectorStore(Given())
        # A record manager on SQL serves only one of the two calls.
        self.engine = getattr(self.settings["record_manager"], "engine", None)
        if self.engine is None:
            self.sync_async = self.through_aindex

    def split(self, documents: list[Any]) -> list[Any]:
        """By paragraph, since `index` takes chunks."""
        from langchain_core.documents import Document

        return [
            Document(page_content=text, metadata={**each["metadata"], "source": each["id"]})
            for each in documents
            for text in each["text"].split("\n\n")
            if text.strip()
        ]

    def sync(self, documents: list[Any]) -> None:
        from langchain_core.indexing import index

        index(self.split(documents), vector_store=self.store, **self.settings)

    async def through_aindex(self, documents: list[Any]) -> None:
        from langchain_core.indexing import aindex

        await aindex(self.split(documents), vector_store=self.store, **self.settings)

    def chunks(self) -> list[Any]:
        return [each | {"source": each["metadata"]["source"]} for each in self.store.store.values()]

    def close(self) -> None:
        if self.engine:
            self.engine.dispose()


def _documented(settings: Any) -> dict[str, object]:
    return {
        "mode": _MODES[settings["cleanup"]],
        "reuse": "none" if settings.get("force_update") else "chunks",
        "cleanup": "each_batch" if settings["cleanup"] == "incremental" else "after_sync",
    }


RECOGNISERS = (Recogniser(lambda made: isinstance(made, dict), LangChainIndex, _documented),)
