"""LangChain's `TextSplitter`."""

import asyncio
from collections.abc import Callable
from typing import Any

from conformance.suites.chunking.adapters import Calls
from conformance.suites.recognising import Recogniser, has, is_a


def split_with(make: Any, text: str, size: int, overlap: int) -> object:
    parts = make(size, overlap).create_documents([text])
    return [{"text": part.page_content, "start": part.metadata.get("start_index")} for part in parts]


def calls(splitter: Any) -> Calls:
    def documents(texts: list[str], metadata: list[Any]) -> list[Any]:
        from langchain_core.documents import Document

        return [Document(page_content=text, metadata=each) for text, each in zip(texts, metadata, strict=True)]

    def rows(parts: Any) -> list[dict[str, Any]]:
        return [
            {"text": at.page_content, "start": at.metadata.get("start_index"), "metadata": at.metadata} for at in parts
        ]

    return {
        "split_text": lambda texts, _: [{"text": chunk} for text in texts for chunk in splitter.split_text(text)],
        "create_documents": lambda *given: rows(splitter.create_documents(*given)),
        "split_documents": lambda *given: rows(splitter.split_documents(iter(documents(*given)))),
        "transform_documents": lambda *given: rows(splitter.transform_documents(documents(*given))),
        "atransform_documents": lambda *given: rows(asyncio.run(splitter.atransform_documents(documents(*given)))),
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
    greedy = {"packing": "greedy"} if plain and splitter._separators == ["\n\n", "\n", " ", ""] else {}
    return {**greedy, **_whitespace(splitter)}


def _whitespace(splitter: Any) -> dict[str, object]:
    kept = splitter._keep_separator and not getattr(splitter, "_strip_whitespace", True)
    return {"whitespace": "preserved"} if kept else {}


def _at_separator(splitter: Any) -> dict[str, object]:
    """It splits at its separator only, and warns of a longer piece instead of cutting it."""
    plain = splitter._separator and not splitter._is_separator_regex
    return {"size": "soft", "separators": [splitter._separator] if plain else [], **_whitespace(splitter)}


RECOGNISERS = (
    Recogniser(is_a("langchain", "RecursiveCharacterTextSplitter"), split_with, _recursive, length_of),
    Recogniser(is_a("langchain", "CharacterTextSplitter"), split_with, _at_separator, length_of),
    Recogniser(has("create_documents"), split_with, length=length_of),
)
