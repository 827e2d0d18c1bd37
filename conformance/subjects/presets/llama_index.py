"""LlamaIndex's node parsers. Each character is a token, so that no tokenizer is downloaded."""

from conformance.subjects.presets import from_source
from conformance.subjects.subject import Subject

PACKAGES = ("llama-index-core",)
VARIANTS = {"sentence": "SentenceSplitter", "token": "TokenTextSplitter"}

SOURCE = """
from llama_index.core import Document
from llama_index.core.node_parser import {splitter}


def split(text, size, overlap):
    splitter = {splitter}(chunk_size=size, chunk_overlap=overlap, tokenizer=list)
    nodes = splitter.get_nodes_from_documents([Document(text=text)])
    return [dict(text=node.text, start=node.start_char_idx, end=node.end_char_idx) for node in nodes]
"""


def build(variant: str) -> Subject:
    # The defaults hold. The room that it reserves for metadata only makes chunks shorter, or a small size refused.
    return from_source("chunking", SOURCE.format(splitter=VARIANTS[variant]), {})
