"""LangChain's text splitters, with `add_start_index` on where they count characters or words."""

import logging
from collections.abc import Callable, Mapping
from typing import Any

from conformance.engine.errors import UsageError
from conformance.subjects.presets import from_factory
from conformance.subjects.subject import Subject
from conformance.subjects.tokens import chosen_tokenizer, refuse_tokenizer, with_own_counter, with_tokenizer

PACKAGES = ("langchain-text-splitters",)
VARIANTS: dict[str, dict[str, object]] = {
    "recursive": {},
    # `length_function` measures both the size and the overlap.
    "words": {"size_unit": "word"},
    # It splits at its separator only, and warns of a longer piece instead of cutting it.
    "character": {"size": "soft", "separators": ["\n\n"]},
    "recursive-hf": {},
    "token-tiktoken": {},
}
VARIANT_PACKAGES = {"recursive-hf": ("tokenizers",), "token-tiktoken": ("tiktoken",)}


def make_split(kind: str, words: bool, options: dict[str, str]) -> Callable[[str, int, int], object]:
    import langchain_text_splitters

    logging.getLogger("langchain_text_splitters").setLevel(logging.ERROR)
    length = (lambda text: len(text.split())) if words else len

    def split(text: str, size: int, overlap: int) -> object:
        splitter = getattr(langchain_text_splitters, kind)(
            chunk_size=size, chunk_overlap=overlap, length_function=length, add_start_index=True, **options
        )
        parts = splitter.create_documents([text])
        return [{"text": part.page_content, "start": part.metadata["start_index"]} for part in parts]

    return split


def make_token_split(tokenizer: Any) -> Callable[[str, int, int], object]:
    from langchain_text_splitters import RecursiveCharacterTextSplitter

    logging.getLogger("langchain_text_splitters").setLevel(logging.ERROR)

    # The count of `from_huggingface_tokenizer`, which would need all of `transformers`.
    def length(text: str) -> int:
        return len(tokenizer.encode(text, add_special_tokens=False))

    return lambda text, size, overlap: RecursiveCharacterTextSplitter(
        chunk_size=size, chunk_overlap=overlap, length_function=length
    ).split_text(text)


def make_windows(encoding: str) -> tuple[Callable[[str, int, int], object], Callable[[str], int]]:
    import tiktoken
    from langchain_text_splitters import TokenTextSplitter

    tokenizer = tiktoken.get_encoding(encoding)

    def split(text: str, size: int, overlap: int) -> object:
        splitter = TokenTextSplitter(encoding, allowed_special="all", chunk_size=size, chunk_overlap=overlap)
        return splitter.split_text(text)

    return split, lambda text: len(tokenizer.encode(text, allowed_special="all"))


def _windows(encoding: str) -> Subject:
    try:
        return with_own_counter(encoding, make_windows, encoding)
    except (ValueError, OSError) as error:
        way_out = "name one of tiktoken's encodings; offline, set TIKTOKEN_CACHE_DIR to a folder that holds it"
        cause = " ".join(str(error).split())[:300]
        raise UsageError(f'the tokenizer "{encoding}" cannot be loaded ({cause}); {way_out}') from None


def build(variant: str, *, separator: str | None = None, overrides: Mapping[str, object] = {}) -> Subject:
    if separator is None and variant == "recursive-hf":
        return with_tokenizer(overrides, {}, make_token_split)
    if separator is None and variant == "token-tiktoken":
        return _windows(chosen_tokenizer(overrides, "cl100k_base"))
    refuse_tokenizer(overrides, "langchain:recursive-hf")
    kind = "CharacterTextSplitter" if variant == "character" else "RecursiveCharacterTextSplitter"
    if separator is None:
        return from_factory("chunking", VARIANTS[variant], make_split, kind, variant == "words", {})
    if variant != "character" or not separator:
        raise UsageError("langchain: separator is for one variant; write langchain:character,separator=TEXT")
    capabilities = VARIANTS[variant] | {"separators": [separator]}
    return from_factory("chunking", capabilities, make_split, kind, False, {"separator": separator})
