"""LangChain's text splitters, with `add_start_index` on."""

import logging
from collections.abc import Callable

from conformance.engine.errors import UsageError
from conformance.subjects.presets import from_factory
from conformance.subjects.subject import Subject

PACKAGES = ("langchain-text-splitters",)
VARIANTS: dict[str, dict[str, object]] = {
    "recursive": {},
    # `length_function` measures both the size and the overlap.
    "words": {"size_unit": "word"},
    # It splits at its separator only, and warns of a longer piece instead of cutting it.
    "character": {"size": "soft", "separators": ["\n\n"]},
}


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


def build(variant: str, *, separator: str | None = None) -> Subject:
    kind = "CharacterTextSplitter" if variant == "character" else "RecursiveCharacterTextSplitter"
    if separator is None:
        return from_factory("chunking", VARIANTS[variant], make_split, kind, variant == "words", {})
    if variant != "character" or not separator:
        raise UsageError("langchain: separator is for one variant; write langchain:character,separator=TEXT")
    capabilities = VARIANTS[variant] | {"separators": [separator]}
    return from_factory("chunking", capabilities, make_split, kind, False, {"separator": separator})
