from langchain.text_splitter import CharacterTextSplitter


def split(text: str, size: int, overlap: int) -> list[str]:
    return CharacterTextSplitter(separator=". ", chunk_size=size, chunk_overlap=overlap).split_text(text)
