"""LangChain's HTMLSemanticPreservingSplitter, splitting on every heading level."""

from langchain_text_splitters import HTMLSemanticPreservingSplitter

LEVELS = [f"h{n}" for n in range(1, 7)]


def split_document(text, format, size):
    splitter = HTMLSemanticPreservingSplitter(headers_to_split_on=[(h, h) for h in LEVELS], max_chunk_size=size)
    return [
        {"text": d.page_content, "headings": [d.metadata[h] for h in LEVELS if h in d.metadata]}
        for d in splitter.split_text(text)
    ]
