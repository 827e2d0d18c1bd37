"""LlamaIndex's node parsers. Each character is a token, so that no tokenizer is downloaded."""

from collections.abc import Callable

from conformance.subjects.presets import from_factory
from conformance.subjects.subject import Subject

PACKAGES = ("llama-index-core",)
VARIANTS = {"sentence": "SentenceSplitter", "token": "TokenTextSplitter"}


def make_split(kind: str) -> Callable[[str, int, int], object]:
    from llama_index.core import Document, node_parser

    def split(text: str, size: int, overlap: int) -> object:
        splitter = getattr(node_parser, kind)(chunk_size=size, chunk_overlap=overlap, tokenizer=list)
        nodes = splitter.get_nodes_from_documents([Document(text=text)])
        return [{"text": node.text, "start": node.start_char_idx, "end": node.end_char_idx} for node in nodes]

    return split


def build(variant: str) -> Subject:
    # The defaults hold. The room that it reserves for metadata only makes chunks shorter, or a small size refused.
    return from_factory("chunking", {}, make_split, VARIANTS[variant])
