"""LangChain's `TextSplitter`."""

import re
from collections.abc import Callable
from typing import Any

from conformance.suites.recognising import has, is_a
from conformance.suites.splitter_calls import Call, Splitter, counts_characters


def split_with(make: Any, text: str, size: int, overlap: int) -> object:
    parts = make(size, overlap).create_documents([text])
    return [{"text": part.page_content, "start": part.metadata.get("start_index")} for part in parts]


def calls(splitter: Any, *sizes: int) -> dict[str, Call]:
    def wrap(text: str, metadata: Any) -> object:
        from langchain_core.documents import Document

        return Document(page_content=text, metadata=metadata)

    def read(part: Any) -> dict[str, Any]:
        return {"text": part.page_content, "start": part.metadata.get("start_index"), "metadata": part.metadata}

    def create(given: list[Any]) -> object:
        return splitter.create_documents(*map(list, zip(*given, strict=True)))

    return {
        "split_text": Call(lambda texts: [chunk for text in texts for chunk in splitter.split_text(text)]),
        "create_documents": Call(create, read, lambda *pair: pair),
        "split_documents": Call(lambda given: splitter.split_documents(iter(given)), read, wrap),
        "transform_documents": Call(lambda given: splitter.transform_documents(given), read, wrap),
        "atransform_documents": Call(lambda given: splitter.atransform_documents(given), read, wrap),
    }


def length_of(splitter: Any) -> Callable[[str], int] | None:
    if hasattr(splitter, "_allowed_special"):  # it cuts tiktoken's tokens, whatever its length function is
        return lambda text: len(splitter._tokenizer.encode(text, allowed_special="all"))
    if hasattr(splitter, "tokens_per_chunk"):
        return lambda text: splitter.count_tokens(text=text)
    return getattr(splitter, "_length_function", None)


def _recursive(splitter: Any) -> dict[str, object]:
    """A subclass, or other separators, may end a chunk early on purpose."""
    plain = type(splitter).__name__ == "RecursiveCharacterTextSplitter"
    # A separator that is not kept is counted by itself, which overstates its tokens.
    plain = plain and (splitter._keep_separator or counts_characters(length_of(splitter)))
    greedy = {"packing": "greedy"} if plain and splitter._separators == ["\n\n", "\n", " ", ""] else {}
    return {**greedy, **_whitespace(splitter)}


def _whitespace(splitter: Any) -> dict[str, object]:
    kept = splitter._keep_separator and not getattr(splitter, "_strip_whitespace", True)
    return {"whitespace": "preserved"} if kept else {}


def _at_separator(splitter: Any) -> dict[str, object]:
    """It splits at its separator only, and warns of a longer piece instead of cutting it."""
    mark = splitter._separator
    blanks = [each for each in (" ", "\n", "\n\n") if splitter._is_separator_regex and re.fullmatch(mark, each)]
    return {"size": "soft", "separators": blanks or [mark] * bool(mark), **_whitespace(splitter)}


RECOGNISERS = (
    Splitter(is_a("langchain", "RecursiveCharacterTextSplitter"), split_with, _recursive, length_of, calls),
    Splitter(is_a("langchain", "CharacterTextSplitter"), split_with, _at_separator, length_of, calls),
    Splitter(has("create_documents"), split_with, length=length_of, calls=calls),
)
