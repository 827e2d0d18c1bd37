from langchain.text_splitter import CharacterTextSplitter


def make_splitter(size: int, overlap: int) -> CharacterTextSplitter:
    return CharacterTextSplitter(separator=". ", chunk_size=size, chunk_overlap=overlap)
