"""LlamaIndex's node parsers. In the plain variants each character is a token, so that no tokenizer is downloaded."""

import logging
from collections.abc import Callable, Mapping
from typing import Any

from conformance.subjects.presets import from_factory
from conformance.subjects.subject import Subject
from conformance.subjects.tokens import refuse_tokenizer, with_own_counter, with_tokenizer

PACKAGES = ("llama-index-core",)
VARIANTS = {"sentence": "SentenceSplitter", "token": "TokenTextSplitter"}
VARIANTS |= {"sentence-hf": "SentenceSplitter", "token-hf": "TokenTextSplitter", "token-tiktoken": "TokenTextSplitter"}
VARIANT_PACKAGES = {"sentence-hf": ("tokenizers",), "token-hf": ("tokenizers",)}


def make_split(kind: str) -> Callable[[str, int, int], object]:
    from llama_index.core import Document, node_parser

    def split(text: str, size: int, overlap: int) -> object:
        splitter = getattr(node_parser, kind)(chunk_size=size, chunk_overlap=overlap, tokenizer=list)
        nodes = splitter.get_nodes_from_documents([Document(text=text)])
        return [{"text": node.text, "start": node.start_char_idx, "end": node.end_char_idx} for node in nodes]

    return split


def make_token_split(tokenizer: Any, kind: str) -> Callable[[str, int, int], object]:
    from llama_index.core import node_parser

    logging.getLogger("llama_index").setLevel(logging.ERROR)  # its warning of a wide character cannot be formatted

    def encode(text: str) -> object:
        return tokenizer.encode(text, add_special_tokens=False).ids

    def split(text: str, size: int, overlap: int) -> object:
        return getattr(node_parser, kind)(chunk_size=size, chunk_overlap=overlap, tokenizer=encode).split_text(text)

    return split


def make_default_split() -> tuple[Callable[[str, int, int], object], Callable[[str], int]]:
    from llama_index.core.node_parser import TokenTextSplitter
    from llama_index.core.utils import get_tokenizer

    logging.getLogger("llama_index").setLevel(logging.ERROR)
    encode = get_tokenizer()  # it comes with the package

    def split(text: str, size: int, overlap: int) -> object:
        return TokenTextSplitter(chunk_size=size, chunk_overlap=overlap).split_text(text)

    return split, lambda text: len(encode(text))


def build(variant: str, *, overrides: Mapping[str, object] = {}) -> Subject:
    if variant.endswith("-hf"):
        return with_tokenizer(overrides, {}, make_token_split, VARIANTS[variant])
    refuse_tokenizer(overrides, f"llama-index:{variant.partition('-')[0]}-hf")
    if variant == "token-tiktoken":
        return with_own_counter("cl100k_base", make_default_split)
    # The defaults hold. The room that it reserves for metadata only makes chunks shorter, or a small size refused.
    return from_factory("chunking", {}, make_split, VARIANTS[variant])
