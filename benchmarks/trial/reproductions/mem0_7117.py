"""After a damaged file, the store should raise, or at least give each vector its own record."""

from pathlib import Path
from tempfile import TemporaryDirectory

from mem0.vector_stores.faiss import FAISS

with TemporaryDirectory() as folder:
    FAISS("notes", folder, embedding_model_dims=2).insert([[1, 0]], [{"data": "east"}], ["east"])
    Path(folder, "notes.json").write_text("{")
    store = FAISS("notes", folder, embedding_model_dims=2)
    store.insert([[0, 1]], [{"data": "north"}], ["north"])
    hits = store.search("", [1, 0], top_k=1)
print(hits)
assert [(hit.id, hit.score) for hit in hits] == [("north", 1.0)]
