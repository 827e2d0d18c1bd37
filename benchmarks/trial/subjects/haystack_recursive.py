from haystack import Document
from haystack.components.preprocessors import RecursiveDocumentSplitter

# Its default separators, but for "sentence", which downloads a model.
SEPARATORS = ["\n\n", "\n", " "]


def split(text: str, size: int, overlap: int) -> list[dict[str, object]]:
    splitter = RecursiveDocumentSplitter(
        split_length=size, split_overlap=overlap, split_unit="char", separators=SEPARATORS
    )
    splitter.warm_up()
    parts = splitter.run([Document(content=text)])["documents"]
    return [{"text": part.content, "start": part.meta["split_idx_start"]} for part in parts]
