from langchain_text_splitters import HTMLSemanticPreservingSplitter

HEADERS = [("h1", "h1"), ("h2", "h2")]


def split_document(text: str, format: str, size: int) -> list[dict[str, object]]:
    splitter = HTMLSemanticPreservingSplitter(HEADERS, max_chunk_size=size, elements_to_preserve=["table", "ul"])
    return [{"text": part.page_content, "headings": list(part.metadata.values())} for part in splitter.split_text(text)]
