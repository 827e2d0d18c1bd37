"""Haystack's `DocumentSplitter`."""

from collections.abc import Callable
from typing import Any

from conformance.engine.errors import UsageError
from conformance.suites.recognising import is_a
from conformance.suites.splitter_calls import Splitter, haystack_calls

# Where each of these units ends.
_ENDS = {"line": "\n", "period": ".", "passage": "\n\n", "page": "\f"}


def split_with(make: Any, text: str, size: int, overlap: int) -> object:
    from haystack import Document

    parts = make(size, overlap).run([Document(content=text)])["documents"]
    return [{"text": part.content, "start": part.meta.get("split_idx_start")} for part in parts]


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


RECOGNISERS = (Splitter(is_a("haystack", "DocumentSplitter"), split_with, _by_unit, length_of, haystack_calls),)
