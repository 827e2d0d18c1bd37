"""LangChain's text splitters, with `add_start_index` on."""

import logging
from types import SimpleNamespace

from conformance.contracts.chunking import Chunk
from conformance.subjects.subject import Subject

PACKAGES = ("langchain-text-splitters",)
VARIANTS: dict[str, dict[str, object]] = {
    "recursive": {},
    "words": {"size_unit": "word"},
    # It splits at blank lines only, and warns of a longer piece instead of cutting it.
    "character": {"size": "soft", "separators": ["\n\n"]},
}


def build(variant: str) -> Subject:
    from langchain_text_splitters import CharacterTextSplitter, RecursiveCharacterTextSplitter

    logging.getLogger("langchain_text_splitters").setLevel(logging.ERROR)
    kind = CharacterTextSplitter if variant == "character" else RecursiveCharacterTextSplitter
    length = (lambda text: len(text.split())) if variant == "words" else len

    def split(text: str, size: int, overlap: int) -> list[Chunk]:
        splitter = kind(chunk_size=size, chunk_overlap=overlap, length_function=length, add_start_index=True)
        return [Chunk(part.page_content, part.metadata["start_index"]) for part in splitter.create_documents([text])]

    return Subject({"chunking": SimpleNamespace(split=split)}, VARIANTS[variant])
