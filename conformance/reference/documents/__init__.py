"""A splitter for Markdown, HTML, JSON and Python that cuts along the structure which a real parser finds."""

from collections.abc import Callable

from conformance.contracts.documents import Format, Passage
from conformance.reference.documents import data, layouts
from conformance.reference.documents.packing import Layout, pack

__all__ = ["StructureSplitter", "split_document"]

_LAYOUTS = {"markdown": layouts.markdown, "html": layouts.html, "python": layouts.python}


class StructureSplitter:
    """No chunk is over the size by `length`, but for one character, or one JSON value with its path."""

    def __init__(self, length: Callable[[str], int] = len) -> None:
        self.length = length

    def split_document(self, text: str, format: Format, size: int) -> list[Passage]:
        if size < 1:
            raise ValueError(f"the size is {size}; it must be at least 1")

        def fits(chunk: str) -> bool:
            return self.length(chunk) <= size

        text = text.removeprefix("\ufeff")
        if format == "json":
            return [Passage(chunk) for chunk in data.split(text, fits)]
        return list(pack(self.layout(text, format), fits))

    def layout(self, text: str, format: Format) -> Layout:
        if format not in _LAYOUTS:
            raise ValueError(f'the format is "{format}"; use markdown, html, json or python')
        return _LAYOUTS[format](text.replace("\r\n", "\n").replace("\r", "\n"))


split_document = StructureSplitter().split_document
