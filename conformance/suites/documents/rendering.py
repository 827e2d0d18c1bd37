"""A case as the text that the subject gets, with its outline."""

from msgspec.structs import replace

from conformance.contracts.documents import DocumentCaps, Format
from conformance.suites.documents import data, parsing, programs
from conformance.suites.documents.case import Document, Heading, Node, Paragraph, Span, Statement
from conformance.suites.documents.html import Html
from conformance.suites.documents.markdown import Markdown
from conformance.suites.documents.outline import Outline
from conformance.suites.documents.rewriting import required
from conformance.suites.documents.words import Speller

_READERS = {"markdown": parsing.read_markdown, "html": parsing.read_html, "python": programs.read}


def outline_of(case: Document, caps: DocumentCaps) -> Outline:
    """JSON has pairs instead, so its outline has no words."""
    outline, speller = Outline(caps), Speller()
    outline.phrases = speller.phrases
    outline.text = _render(case, outline, speller)
    if case.text is None:
        outline.dealt = frozenset(required(" ".join(speller.dealt), caps.rewrites).split())
    if case.format == "python" or (case.text is not None and case.format != "json"):
        _READERS[case.format](outline.text, outline)
    outline.aside = set(outline.read(" ".join(outline.aside)))
    return outline


class _Unread(Outline):
    """For a document of which only the text is wanted."""

    def add(self, *_: object, **__: object) -> None:
        pass


def text_of(case: Document, speller: Speller | None = None) -> str:
    return _render(case, _Unread(DocumentCaps()), speller or Speller())


def _render(case: Document, outline: Outline, speller: Speller) -> str:
    if case.text is not None:
        return case.text
    if (copies := case.copies) > 1:
        root = replace(case.data, members=case.data.members * copies)
        case = replace(case, blocks=case.blocks * copies, statements=case.statements * copies, data=root)
    if case.format == "json":
        text = data.render(case, speller)
    elif case.format == "python":
        text = programs.render(case, speller)
    else:
        text = (Markdown if case.format == "markdown" else Html)(outline, speller, tight=case.tight).render(case)
    text = "\n" * case.first_newline + text + "\n" * case.last_newline
    return text.replace("\n", "\r\n") if case.crlf else text


def plain_document(format: Format, size: int, words: int) -> Document:
    """One that no splitter could object to."""
    text = Span(words)
    return Document(
        format,
        size,
        blocks=(Heading(), Paragraph((text,))),
        statements=(Statement(text=text),),
        data=Node(members=(Node("text", text=text),)),
        last_newline=True,
    )
