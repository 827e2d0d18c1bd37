from langchain_text_splitters import HTMLSemanticPreservingSplitter


def split_document(text: str, format: str, size: int) -> list[str]:
    splitter = HTMLSemanticPreservingSplitter([], max_chunk_size=size, elements_to_preserve=["p"])
    return [part.page_content for part in splitter.split_text(text)]
