"""Run a case on a splitter, and read its reply in any of the forms that the contract allows."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from conformance.contracts.documents import DocumentCaps, DocumentSplitter, Format, Passage
from conformance.contracts.values import MalformedReply, Unavailable
from conformance.engine.calling import Raised, call
from conformance.engine.display import show
from conformance.engine.refusals import is_refusal
from conformance.engine.replies import chunks_in
from conformance.suites import batches
from conformance.suites.chunking.ruler import length
from conformance.suites.documents.case import Document
from conformance.suites.documents.rendering import outline_of, plain_document, text_of
from conformance.suites.documents.trace import Passages
from conformance.suites.documents.words import Speller
from conformance.suites.tokens import token_counter


def run(splitter: DocumentSplitter, case: Document, caps: DocumentCaps) -> Passages:
    """The document, then one of other words, then the first again."""
    if case.format not in caps.formats:
        raise Unavailable(
            f"the subject does not claim {case.format}; if it reads that, pass --cap formats={case.format}"
        )
    outline, measure = outline_of(case, caps), measurer(splitter, caps)
    if case.format == "json" and not outline.text.lstrip().startswith(
        "{" if caps.json_root == "object" else ("{", "[")
    ):
        raise Unavailable("the subject does not claim JSON with such a root")
    try:
        chunks = passages(splitter, outline.text, case.format, case.size)
    except Raised as error:
        if not is_refusal(error) or _takes_size(splitter, case, caps):
            raise
        return Passages(case, outline, measure, refusal=str(error))
    alike = case.text is None and case.copies == 1
    other, speller = case if alike else plain_document(case.format, case.size, 3), Speller(other=True)
    others = passages(splitter, other_text := text_of(other, speller), case.format, case.size)
    again = passages(splitter, outline.text, case.format, case.size)
    batch = _batch(splitter, case, (outline.text, chunks), (other_text, others))
    return Passages(case, outline, measure, chunks, again, frozenset(speller.dealt), batch=batch)


def _batch(splitter: DocumentSplitter, case: Document, *split: tuple[str, tuple[Passage, ...]]) -> batches.Batch:
    """The document, an empty one and another."""
    if not ((untried := batches.untried(splitter)).calls and case.other_calls):
        return untried
    empty = "{}" if case.format == "json" else ""
    three = (split[0], (empty, passages(splitter, empty, case.format, case.size)), split[1])
    alone = [[batches.Row(chunk.text) for chunk in chunks] for _, chunks in three]
    return batches.tried(splitter, [text for text, _ in three], alone, case.size, blanks=True)


def measurer(splitter: object, caps: DocumentCaps) -> Callable[[str], int]:
    if caps.size_unit == "token":
        return token_counter(splitter, caps.tokenizer, special_tokens=caps.special_tokens)
    return partial(length, unit=caps.size_unit)


def _takes_size(splitter: DocumentSplitter, case: Document, caps: DocumentCaps) -> bool:
    """A refusal does not depend on the document."""
    for words in (1, 1 + min(case.size, 1000)):
        text = text_of(plain_document(case.format, case.size, words))
        try:
            passages(splitter, text, case.format, case.size)
        except Raised:
            continue
        return True
    return False


def passages(splitter: DocumentSplitter, text: str, format: Format, size: int) -> tuple[Passage, ...]:
    reply = call(splitter.split_document, text, format, size)
    items = chunks_in(reply, text, "split_document")
    read: tuple[Passage, ...] = call(tuple, map(_passage, items))
    return read


def _passage(item: Any) -> Passage:
    if isinstance(item, str):
        return Passage(str.__str__(item))
    if type(item) is Passage and type(item.headings) is tuple and {type(item.text), *map(type, item.headings)} == {str}:
        return item
    if isinstance(item, Mapping):
        text, headings = item.get("text"), item.get("headings")
    else:
        text, headings = getattr(item, "text", None), getattr(item, "headings", None)
    titles = () if headings is None else headings
    if isinstance(text, str) and isinstance(titles, list | tuple) and all(isinstance(each, str) for each in titles):
        return Passage(str.__str__(text), tuple(map(str.__str__, titles)))
    raise MalformedReply(
        f"split_document returned the item {show(item, 80)}; each must be a string, "
        "or have `text` and perhaps `headings`, a list of strings"
    )
