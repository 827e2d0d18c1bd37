"""The documents suite."""

from collections.abc import Iterator, Mapping
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from conformance.contracts.documents import DocumentCaps, DocumentSplitter, Format
from conformance.contracts.values import JsonObject
from conformance.engine import codec
from conformance.engine.corpus import LeftOut
from conformance.engine.display import visible
from conformance.engine.files import shipped
from conformance.engine.habits import Habit, Reading
from conformance.engine.suite import Adapted, Piece, TextSuite
from conformance.suites import batches
from conformance.suites.documents import (
    adapting,
    checks,
    heading_checks,
    json_checks,
    layout_checks,
    repetition,
    situations,
    size_checks,
    wording,
)
from conformance.suites.documents.case import Document
from conformance.suites.documents.parsing import TOO_DEEP, too_deep
from conformance.suites.documents.trace import Passages

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

_SUFFIXES: dict[str, Format] = {
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".html", ".htm"), "html"),
    **dict.fromkeys((".py", ".pyi"), "python"),
    ".json": "json",
}
_SHOWN_CHUNKS = 200
_SHOWN_LINES = 30
# Judging a file takes about a hundred times its size in memory.
_MOST_CHARACTERS = 3_000_000


class Documents(TextSuite[Document, Passages, DocumentCaps]):
    name = "documents"
    contract = DocumentSplitter
    case_type = Document
    caps_type = DocumentCaps
    rules = (
        checks.isolation,
        checks.deterministic,
        *batches.rules(name, checks.deterministic),
        checks.no_fused_words,
        checks.no_loss,
        checks.order,
        wording.wording,
        json_checks.json_pairs,
        heading_checks.real_headings,
        heading_checks.heading_path,
        repetition.repetition,
        size_checks.size_bound,
        size_checks.size_used,
        layout_checks.code_layout,
        layout_checks.whole_blocks,
        heading_checks.empty_sections,
        heading_checks.no_placeholder,
    )
    examples = 500
    order = 7
    listing = shipped("fixtures") / "documents.json"
    reference = f"{__name__}.reference:for_capabilities"
    reference_capabilities = {"": {"formats": list(situations.NAMES), "document_size": "hard", "heading_syntax": "any"}}
    mutants = f"{__name__}.mutants"
    presets = f"{__name__}.presets"
    habits = (Habit("document_size", "hard", size_checks.size_bound, situations.LARGE_BLOCK),)
    # What keeps to a size in bytes does so in the other units too, so the strictest comes first.
    readings = (Reading("size_unit", ("byte", "utf16", "codepoint", "word"), size_checks.size_bound),)

    def is_method(self, function: object) -> bool:
        return adapting.is_split_document(function)

    def adapt(self, target: object) -> Adapted | None:
        return adapting.adapt(target)

    def set_up(self, subject: DocumentSplitter, caps: DocumentCaps) -> None:
        from conformance.suites.documents.running import measurer

        measurer(subject, caps)

    def strategy(self, caps: DocumentCaps) -> "SearchStrategy[Document]":
        from conformance.suites.documents.strategies import documents

        return documents(caps)

    def fixed(self, caps: DocumentCaps, fixtures: Path | None) -> Mapping[str, Document]:
        return {
            name: case
            for name, case in super().fixed(caps, fixtures).items()
            if case.format in caps.formats and (caps.json_root == "any" or case.data.kind != "list")
        }

    def run(self, subject: DocumentSplitter, case: Document, caps: DocumentCaps) -> Passages:
        from conformance.suites.documents.running import run

        return run(subject, case, caps)

    def from_file(
        self, name: str, text: str, caps: DocumentCaps, windows: tuple[tuple[int, int], ...]
    ) -> list[Document]:
        if not (format := _SUFFIXES.get(PurePath(name).suffix.lower())):
            raise LeftOut("not Markdown, HTML, JSON or Python")
        if format not in caps.formats:
            raise LeftOut(f"{situations.NAMES[format]}, which is not among the subject's formats")
        return _cases(text, format, caps, windows)

    def pieces(self, subject: DocumentSplitter, case: Document, caps: DocumentCaps) -> list[Piece]:
        from conformance.suites.documents.running import passages

        chunks = passages(subject, _text(case), case.format, case.size)
        return [Piece("".join(f"{title}\x1f" for title in chunk.headings) + chunk.text) for chunk in chunks]

    def default_window(self, subject: DocumentSplitter) -> tuple[int, int] | None:
        return (size, 0) if (size := adapting.default_size(subject)) else None

    def situations(self, case: Document, trace: Passages, caps: DocumentCaps) -> Iterator[str]:
        return situations.arisen(trace)

    def observe(self, case: Document, trace: Passages, caps: DocumentCaps) -> JsonObject:
        if trace.refusal is not None:
            return {"refused": True}
        shown = trace.chunks[:_SHOWN_CHUNKS] if case.copies == 1 else trace.chunks[:1] + trace.chunks[1:][-1:]
        return {"count": len(trace.chunks), "chunks": codec.encode(shown)}

    def refusal(self, case: Document, trace: Passages, caps: DocumentCaps) -> str | None:
        return trace.refusal

    def simpler(self, case: Document, caps: DocumentCaps) -> Iterator[Document]:
        from conformance.suites.documents.shrinking import simpler

        return simpler(case)

    def script(self, case: Document, check: str, caps: DocumentCaps) -> str | None:
        from conformance.suites.documents.script import script

        return script(case, check, caps)

    def time_limit(self, case: Document, caps: DocumentCaps, timeout: float) -> float:
        parts = case.copies * (len(case.blocks) + len(case.statements) + len(case.data.members))
        return timeout * (1 + len(case.text or "") / 100_000 + parts // 20)

    def show(self, case: Document) -> list[str]:
        lines = _text(case).split("\n")
        more = [f"… and {len(lines) - _SHOWN_LINES:,} more lines"] * (len(lines) > _SHOWN_LINES)
        shown = (f"| {visible(line[:200])}{'…' * (len(line) > 200)}".rstrip() for line in lines[:_SHOWN_LINES])
        return [f"format={case.format}  size={case.size}", *shown, *more]


def _text(case: Document) -> str:
    from conformance.suites.documents.rendering import text_of

    return text_of(case)


def _cases(text: str, format: Format, caps: DocumentCaps, windows: tuple[tuple[int, int], ...]) -> list[Document]:
    text = text.removeprefix("\ufeff")
    if format == "json" and not text.lstrip().startswith("{" if caps.json_root == "object" else ("{", "[")):
        raise LeftOut("JSON that is not an object" + " or a list" * (caps.json_root == "any"))
    if "words" in caps.rewrites:
        raise LeftOut("real text, of which a subject with rewrites=words may drop any word")
    if len(text) > _MOST_CHARACTERS:
        raise LeftOut(f"over {_MOST_CHARACTERS:,} characters")
    if format == "html" and too_deep(text):
        raise LeftOut(TOO_DEEP)
    usual = {"word": 200, "spaced": 200, "token": 256}.get(caps.size_unit, 1000)
    try:
        return [Document(format, size, text) for size in dict.fromkeys(size for size, _ in windows) or (usual,)]
    except ValueError:
        raise LeftOut(f"not valid {situations.NAMES[format]}") from None


SUITE = Documents()
