"""LangChain's text splitters, with `add_start_index` on where they count characters or words."""

import logging
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from conformance.engine.errors import UsageError
from conformance.engine.options import Space
from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject
from conformance.suites.chunking.presets import chosen_tokenizer, refuse_tokenizer, with_tokenizer

PACKAGES = ("langchain-text-splitters",)
OLDEST = {"langchain-text-splitters": "1.2.0"}
VARIANTS = ("recursive", "words", "character", "recursive-hf", "token-tiktoken")
VARIANT_PACKAGES = {"recursive-hf": ("tokenizers",), "token-tiktoken": ("tiktoken",)}
_KEEPING: Space = {"keep_separator": [True, "end", False], "strip_whitespace": [True, False]}
_OPTIONS: dict[str, Space] = {
    "recursive": {
        **_KEEPING,
        "separators": [["\n\n", "\n", " ", ""], ["\n", " ", ""], [" ", ""], [""]],
        "language": [None, "python", "markdown", "js", "html", "latex", "rust"],
        "regex": [None, r"\s+", r"(?<=[.?]) "],
    },
    "character": {
        "separator": ["\n\n", "\n", " "],
        "keep_separator": [False, "start", "end"],
        "strip_whitespace": [True, False],
        "regex": [None, r"\n+", r"(?<=[.?]) "],
    },
}


def splitters(kind: str, options: dict[str, Any]) -> Callable[..., object]:
    import langchain_text_splitters

    logging.getLogger("langchain_text_splitters").setLevel(logging.ERROR)
    splitter = getattr(langchain_text_splitters, kind)

    def make(size: int, overlap: int, language: str | None = None, regex: str | None = None, **more: object) -> object:
        if language and more.get("keep_separator") is False:
            raise ValueError("a language's separators are words of the text, which it would be asked to drop")
        marks = {"separator": regex} if kind == "CharacterTextSplitter" else {"separators": [regex, ""]}
        pattern = {**marks, "is_separator_regex": True} if regex else {}
        new = partial(splitter.from_language, langchain_text_splitters.Language(language)) if language else splitter
        return new(chunk_size=size, chunk_overlap=overlap, **options, **pattern, **more)

    return make


def word_splitters(kind: str) -> Callable[..., object]:
    return splitters(kind, {"length_function": lambda text: len(text.split()), "add_start_index": True})


def token_splitters(tokenizer: Any, kind: str) -> Callable[..., object]:
    # The count of `from_huggingface_tokenizer`, which would need all of `transformers`.
    return splitters(kind, {"length_function": lambda text: len(tokenizer.encode(text, add_special_tokens=False))})


def _windows(encoding: str) -> Subject:
    import tiktoken

    try:
        tiktoken.get_encoding(encoding)
    except (ValueError, OSError) as error:
        way_out = "name one of tiktoken's encodings; offline, set TIKTOKEN_CACHE_DIR to a folder that holds it"
        cause = " ".join(str(error).split())[:300]
        raise UsageError(f'the tokenizer "{encoding}" cannot be loaded ({cause}); {way_out}') from None
    options = {"encoding_name": encoding, "allowed_special": "all"}
    return from_library("chunking", {"tokenizer": encoding}, splitters, "TokenTextSplitter", options)


def build(variant: str, *, overrides: Mapping[str, object] = {}) -> Subject:
    kind = "CharacterTextSplitter" if variant == "character" else "RecursiveCharacterTextSplitter"
    if variant == "recursive-hf":
        return with_tokenizer(overrides, token_splitters, kind, options=_KEEPING)
    if variant == "token-tiktoken":
        return _windows(chosen_tokenizer(overrides, "cl100k_base"))
    refuse_tokenizer(overrides, "langchain:recursive-hf")
    if variant == "words":
        return from_library("chunking", {"size_unit": "word"}, word_splitters, kind, options=_KEEPING)
    return from_library("chunking", {}, splitters, kind, {"add_start_index": True}, options=_OPTIONS[variant])
