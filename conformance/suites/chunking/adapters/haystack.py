"""Haystack's `DocumentSplitter`."""

from typing import Any

from conformance.engine.errors import UsageError
from conformance.suites.recognising import Recogniser, is_a


def split_with(make: Any, text: str, size: int, overlap: int) -> object:
    from haystack import Document

    parts = make(size, overlap).run([Document(content=text)])["documents"]
    return [{"text": part.content, "start": part.meta["split_idx_start"]} for part in parts]


def _by_word(splitter: Any) -> dict[str, object]:
    if splitter.split_by != "word" or splitter.split_threshold or getattr(splitter, "respect_sentence_boundary", False):
        raise UsageError(
            'a DocumentSplitter has a size to check only with split_by="word", no threshold and no sentences'
        )
    # It documents `word` as splitting by spaces, so a line break does not end one.
    return {"size_unit": "spaced"}


RECOGNISERS = (Recogniser(is_a("haystack", "DocumentSplitter"), split_with, _by_word),)
