"""After a delete, mem0's FAISS store maps new ids to the wrong rows of its index."""

import tempfile

from mem0.vector_stores.faiss import FAISS

with tempfile.TemporaryDirectory() as folder:
    store = FAISS("trees", path=f"{folder}/db", embedding_model_dims=2)
    store.insert([[1, 0], [0, 1]], [{"n": 1}, {"n": 2}], ["oak", "elm"])
    store.delete("oak")
    store.insert([[-1, 0]], [{"n": 3}], ["ash"])
    print("got:", [hit.id for hit in store.search("", [0, 1], limit=5)])
    print("expected: ['elm', 'ash']")
