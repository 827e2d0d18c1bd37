"""LlamaIndex's node parsers. In the plain variants each character is a token, so that no tokenizer is downloaded."""

import logging
from collections.abc import Callable, Mapping
from typing import Any

from conformance.engine.options import Space
from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject
from conformance.suites.chunking.presets import refuse_tokenizer, with_tokenizer

PACKAGES = ("llama-index-core",)
OLDEST = {"llama-index-core": "0.14.26"}
VARIANTS = {"sentence": "SentenceSplitter", "token": "TokenTextSplitter"}
VARIANTS |= {"sentence-hf": "SentenceSplitter", "token-hf": "TokenTextSplitter", "token-tiktoken": "TokenTextSplitter"}
VARIANT_PACKAGES = {"sentence-hf": ("tokenizers",), "token-hf": ("tokenizers",)}
_OPTIONS: dict[str, Space] = {
    "sentence": {"separator": [" ", "\n"], "paragraph_separator": ["\n\n\n", "\n\n"]},
    "token": {"separator": [" ", "\n\n"], "backup_separators": [["\n"], [], [". "]], "keep_whitespaces": [False, True]},
}


def parsers(kind: str, tokenizer: Any = list) -> Callable[..., object]:
    from llama_index.core import node_parser

    logging.getLogger("llama_index").setLevel(logging.ERROR)  # its warning of a wide character cannot be formatted
    parser = getattr(node_parser, kind)
    return lambda size, overlap, **more: parser(chunk_size=size, chunk_overlap=overlap, tokenizer=tokenizer, **more)


def token_parsers(tokenizer: Any, kind: str) -> Callable[..., object]:
    return parsers(kind, lambda text: tokenizer.encode(text, add_special_tokens=False).ids)


def build(variant: str, *, overrides: Mapping[str, object] = {}) -> Subject:
    options = _OPTIONS[variant.partition("-")[0]]
    if variant.endswith("-hf"):
        return with_tokenizer(overrides, token_parsers, VARIANTS[variant], options=options)
    refuse_tokenizer(overrides, f"llama-index:{variant.partition('-')[0]}-hf")
    if variant == "token-tiktoken":  # its default tokenizer comes with the package
        return from_library("chunking", {"tokenizer": "cl100k_base"}, parsers, VARIANTS[variant], None, options=options)
    return from_library("chunking", {}, parsers, VARIANTS[variant], options=options)
