"""LangChain's `TextSplitter`."""

from collections.abc import Callable
from typing import Any

from conformance.suites.recognising import Recogniser, has, is_a


def split_with(make: Any, text: str, size: int, overlap: int) -> object:
    parts = make(size, overlap).create_documents([text])
    return [{"text": part.page_content, "start": part.metadata.get("start_index")} for part in parts]


def length_of(splitter: Any) -> Callable[[str], int] | None:
    if hasattr(splitter, "_allowed_special"):  # it cuts tiktoken's tokens, whatever its length function is
        return lambda text: len(splitter._tokenizer.encode(text, allowed_special="all"))
    if hasattr(splitter, "tokens_per_chunk"):
        return lambda text: splitter.count_tokens(text=text)
    return getattr(splitter, "_length_function", None)


def _recursive(splitter: Any) -> dict[str, object]:
    """A subclass, or other separators, may end a chunk early on purpose."""
    plain = type(splitter).__name__ == "RecursiveCharacterTextSplitter"
    return {"packing": "greedy"} if plain and splitter._separators == ["\n\n", "\n", " ", ""] else {}


def _at_separator(splitter: Any) -> dict[str, object]:
    """It splits at its separator only, and warns of a longer piece instead of cutting it."""
    plain = splitter._separator and not splitter._is_separator_regex
    return {"size": "soft", "separators": [splitter._separator] if plain else []}


RECOGNISERS = (
    Recogniser(is_a("langchain", "RecursiveCharacterTextSplitter"), split_with, _recursive, length_of),
    Recogniser(is_a("langchain", "CharacterTextSplitter"), split_with, _at_separator, length_of),
    Recogniser(has("create_documents"), split_with, length=length_of),
)
