"""RecursiveJsonSplitter mixes the data of an earlier call into the next result."""

from langchain_text_splitters import RecursiveJsonSplitter

splitter = RecursiveJsonSplitter(max_chunk_size=200)
splitter.split_json({"tree": "oak"})
print("got:", splitter.split_json({"bird": "wren"}))
print("expected:", [{"bird": "wren"}])
