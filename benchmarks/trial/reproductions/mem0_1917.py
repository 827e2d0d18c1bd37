"""`update` should replace a memory's text."""

from tempfile import TemporaryDirectory
from uuid import uuid4

from mem0 import Memory

with TemporaryDirectory() as folder:
    store = {"provider": "qdrant", "config": {"path": f"{folder}/vectors", "embedding_model_dims": 2}}
    memory = Memory.from_config({"vector_store": store, "history_db_path": ":memory:"})
    memory.embedding_model.embed = lambda text: [1.0, len(text)]
    memory.vector_store.insert([[1.0, 3.0]], [{"data": "tea", "user_id": "u"}], [key := str(uuid4())])
    try:
        memory.update(key, "coffee")
    except TypeError as error:
        print(error)
        assert "existing_embeddings" in str(error)
    else:
        raise SystemExit("no fault")
