"""Agno's Knowledge on in-memory Qdrant and SQLite; a document's id is the content's name."""

import tempfile

from agno.db.sqlite import SqliteDb
from agno.knowledge.embedder.base import Embedder
from agno.knowledge.knowledge import Knowledge
from agno.vectordb.qdrant import Qdrant


class Index:
    def __init__(self, embed):
        class Given(Embedder):
            def get_embedding(self, text):
                return list(embed([text])[0])

            def get_embedding_and_usage(self, text):
                return self.get_embedding(text), None

        self.folder = tempfile.TemporaryDirectory()
        self.vectors = Qdrant(collection="docs", location=":memory:", embedder=Given(dimensions=8))
        contents = SqliteDb(db_file=f"{self.folder.name}/c.db")
        self.knowledge = Knowledge(vector_db=self.vectors, contents_db=contents)

    def sync(self, documents):
        for each in documents:
            self.knowledge.insert(name=each["id"], text_content=each["text"], metadata=each["metadata"])

    def chunks(self):
        points, _ = self.vectors.client.scroll("docs", limit=1_000_000)
        return [
            {"source": p.payload["name"], "text": p.payload["content"], "metadata": p.payload["meta_data"]}
            for p in points
        ]


def open_index(embed):
    return Index(embed)
