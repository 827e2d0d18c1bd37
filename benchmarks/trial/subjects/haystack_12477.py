from haystack import Document
from haystack.components.preprocessors import MarkdownHeaderSplitter


def split_document(text: str, format: str, size: int) -> list[dict[str, object]]:
    splitter = MarkdownHeaderSplitter(keep_headers=False, secondary_split="word", split_length=size)
    splitter.warm_up()
    chunks = []
    for part in splitter.run([Document(content=text)])["documents"]:
        own = [part.meta["header"]] if part.meta.get("header") else []
        chunks.append({"text": part.content, "headings": part.meta.get("parent_headers", []) + own})
    return chunks
