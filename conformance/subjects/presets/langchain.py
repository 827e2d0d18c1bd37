"""LangChain's text splitters, with `add_start_index` on."""

from conformance.subjects.presets import from_source
from conformance.subjects.subject import Subject

PACKAGES = ("langchain-text-splitters",)
VARIANTS: dict[str, dict[str, object]] = {
    "recursive": {},
    # `length_function` measures both the size and the overlap.
    "words": {"size_unit": "word"},
    # It splits at blank lines only, and warns of a longer piece instead of cutting it.
    "character": {"size": "soft", "separators": ["\n\n"]},
}

SOURCE = """
import logging

from langchain_text_splitters import {splitter}

logging.getLogger("langchain_text_splitters").setLevel(logging.ERROR)


def split(text, size, overlap):
    splitter = {splitter}(
        chunk_size=size, chunk_overlap=overlap, length_function={length}, add_start_index=True
    )
    parts = splitter.create_documents([text])
    return [dict(text=part.page_content, start=part.metadata["start_index"]) for part in parts]
"""


def build(variant: str) -> Subject:
    splitter = "CharacterTextSplitter" if variant == "character" else "RecursiveCharacterTextSplitter"
    length = "lambda text: len(text.split())" if variant == "words" else "len"
    return from_source("chunking", SOURCE.format(splitter=splitter, length=length), VARIANTS[variant])
