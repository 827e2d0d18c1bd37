from chonkie import WordChunker


def split(text: str, size: int, overlap: int) -> list[str]:
    return WordChunker("word", chunk_size=size, chunk_overlap=overlap, return_type="texts").chunk(text)
