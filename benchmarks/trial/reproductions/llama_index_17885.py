"""ChromaVectorStore.get_nodes raises when it is given a filter and no ids."""

import chromadb
from llama_index.core.schema import TextNode
from llama_index.core.vector_stores import MetadataFilter, MetadataFilters
from llama_index.vector_stores.chroma import ChromaVectorStore

store = ChromaVectorStore(chromadb.EphemeralClient().create_collection("trees"))
store.add([TextNode(id_="t1", text="oak", embedding=[1.0, 0.0], metadata={"leaf": "lobed"})])
lobed = MetadataFilters(filters=[MetadataFilter(key="leaf", value="lobed")])
try:
    print("got:", [node.id_ for node in store.get_nodes(None, filters=lobed)])
except ValueError as error:
    print("got:", repr(error))
print("expected: ['t1']")
