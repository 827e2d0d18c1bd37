from langchain_core.embeddings import Embeddings
from turbovec.langchain import TurboQuantVectorStore


def make_store(embedding: Embeddings) -> TurboQuantVectorStore:
    return TurboQuantVectorStore(embedding)
