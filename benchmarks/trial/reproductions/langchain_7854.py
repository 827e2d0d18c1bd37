"""Only the full stop and its space should separate, and no letter should go."""

from langchain.text_splitter import CharacterTextSplitter

chunks = CharacterTextSplitter(separator=". ", chunk_size=40, chunk_overlap=0).split_text("Boil the water. Add tea")
print(chunks)
assert chunks == ["Boi. th. water. Ad. tea"]
