"""Haystack's `DocumentSplitter`."""

from collections.abc import Callable
from typing import Any

from conformance.engine.errors import UsageError
from conformance.suites.chunking.adapters import Calls
from conformance.suites.recognising import Recogniser, is_a

# Where each of these units ends.
_ENDS = {"line": "\n", "period": ".", "passage": "\n\n", "page": "\f"}


def split_with(make: Any, text: str, size: int, overlap: int) -> object:
    return [{"text": row["text"], "start": row["start"]} for row in calls(make(size, overlap))["run"]([text], [{}])]


def calls(splitter: Any) -> Calls:
    def run(texts: list[str], metadata: list[Any]) -> list[dict[str, Any]]:
        from haystack import Document

        documents = [Document(content=text, meta=each) for text, each in zip(texts, metadata, strict=True)]
        parts = splitter.run(documents)["documents"]
        return [{"text": at.content, "start": at.meta.get("split_idx_start"), "metadata": at.meta} for at in parts]

    return {"run": run}


def length_of(splitter: Any) -> Callable[[str], int] | None:
    end = _ENDS.get(splitter.split_by)
    return (lambda text: len(units := text.split(end)) - (not units[-1])) if end else None


def _by_unit(splitter: Any) -> dict[str, object]:
    sentences = getattr(splitter, "respect_sentence_boundary", False)
    if splitter.split_by not in ("word", "function", *_ENDS) or splitter.split_threshold or sentences:
        raise UsageError("a DocumentSplitter has a size to check only with no threshold, no sentences and no tokens")
    if splitter.split_by == "function":  # the function alone decides what the chunks share
        return {"overlap": "at_most"}
    # It documents `word` as splitting by spaces, so a line break does not end one.
    return {"size_unit": "spaced"} if splitter.split_by == "word" else {}


RECOGNISERS = (Recogniser(is_a("haystack", "DocumentSplitter"), split_with, _by_unit, length_of),)
