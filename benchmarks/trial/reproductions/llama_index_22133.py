"""IngestionPipeline keeps only the last of the ready-made nodes of one document."""

from llama_index.core import MockEmbedding
from llama_index.core.ingestion import IngestionPipeline
from llama_index.core.schema import NodeRelationship, RelatedNodeInfo, TextNode
from llama_index.core.storage.docstore import SimpleDocumentStore
from llama_index.core.vector_stores import SimpleVectorStore

store = SimpleVectorStore()
pipeline = IngestionPipeline(
    transformations=[MockEmbedding(embed_dim=4)], docstore=SimpleDocumentStore(), vector_store=store
)
source = {NodeRelationship.SOURCE: RelatedNodeInfo(node_id="trees")}
pipeline.run(nodes=[TextNode(id_=t, text=t, relationships=source) for t in ("ash", "elm", "oak")])
print("got:", sorted(store.data.embedding_dict))
print("expected: ['ash', 'elm', 'oak']")
