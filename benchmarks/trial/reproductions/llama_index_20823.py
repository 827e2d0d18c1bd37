"""One run without a vector store turns upserts off for good, so later edits leave stale vectors."""

from llama_index.core import Document, MockEmbedding
from llama_index.core.ingestion import IngestionPipeline
from llama_index.core.node_parser import SentenceSplitter
from llama_index.core.storage.docstore import SimpleDocumentStore
from llama_index.core.vector_stores import SimpleVectorStore

pipeline = IngestionPipeline(
    transformations=[SentenceSplitter(), MockEmbedding(embed_dim=4)], docstore=SimpleDocumentStore()
)
pipeline.run(documents=[Document(id_="tree", text="ash")])
pipeline.vector_store = store = SimpleVectorStore()
for text in ("elm", "oak"):
    pipeline.run(documents=[Document(id_="tree", text=text)])
print("got:", pipeline.docstore_strategy.value, len(store.data.embedding_dict))
print("expected: upserts 1")
