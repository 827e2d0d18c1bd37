"""Knowledge gives one identity to a text inserted twice with different metadata and upsert off."""

import tempfile

from agno.db.sqlite import SqliteDb
from agno.knowledge.embedder.base import Embedder
from agno.knowledge.knowledge import Knowledge
from agno.vectordb.qdrant import Qdrant


class Flat(Embedder):
    def get_embedding(self, text):
        return [1.0, 0.0]

    def get_embedding_and_usage(self, text):
        return [1.0, 0.0], None


with tempfile.TemporaryDirectory() as folder:
    vectors = Qdrant(collection="trees", location=":memory:", embedder=Flat(dimensions=2))
    knowledge = Knowledge(vector_db=vectors, contents_db=SqliteDb(db_file=f"{folder}/c.db"))
    for park in ("north", "south"):
        knowledge.insert(name="guide", text_content="Prune in winter.", metadata={"park": park}, upsert=False)
    print("got:", sorted(c.metadata["park"] for c in knowledge.get_content()[0]))
    print("got in the index:", [d.meta_data.get("park") for d in knowledge.search("prune")])
    print("expected in both: ['north', 'south']")
