"""The rules for cuts and the lines of code."""

import re
from collections import defaultdict
from itertools import takewhile

from conformance.contracts.documents import DocumentCaps
from conformance.engine.check import Violation, check
from conformance.engine.display import show
from conformance.suites.documents.case import Document
from conformance.suites.documents.checks import no_loss, order
from conformance.suites.documents.outline import CodeLine, Unit
from conformance.suites.documents.situations import FITTING, INDENTED, for_each_format
from conformance.suites.documents.trace import Passages

# The marks of a quote may stand before a line's indentation.
_LEAD = re.compile(r"[ \t\xa0>]*")
_FENCE = re.compile(r"[\s>]*(```|~~~)")


@for_each_format(INDENTED)
@check("documents.code-layout", level="should", after=order)
def code_layout(case: Document, trace: Passages, caps: DocumentCaps) -> None:
    """Code keeps its lines and indentation. A chunk may be trimmed, or moved left as a whole."""
    outline = trace.outline
    line_of = {index: number for number, line in enumerate(outline.lines) for index in line.words}
    for chunk, anchors in enumerate(trace.found.anchors):
        rows = trace.chunks[chunk].text.split("\n")
        # For each line of code, a word of it and the line of the chunk that it is on.
        placed: dict[int, tuple[str, int]] = {}
        for index, row in anchors.items():
            if (number := line_of.get(index)) is None:
                continue
            word, line = outline.words[index].text, outline.lines[number]
            first, its_row = placed.setdefault(number, (word, row))
            before = None if line.opens else placed.get(number - 1)
            if its_row != row:
                fault, kind = f"{show(first)} and {show(word)} are on one line of code, but now on two", "broken"
            elif before and before[1] == row:
                fault, kind = f"{show(before[0])} and {show(word)} are on two lines of code, but now on one", "joined"
            elif _outdented(line, rows, row, before and (outline.lines[number - 1], before[1])):
                fault, kind = f"the line of {show(word)} lost its indentation, {show(line.indent)}", "indentation"
            else:
                continue
            # A user's HTML may lay its code out with markup.
            if outline.dealt is not None or f"\n{rows[row]}" not in f"\n{outline.text}":
                raise Violation(f"{fault}; {trace.chunk(chunk)}", kind)


def _outdented(line: CodeLine, rows: list[str], row: int, before: tuple[CodeLine, int] | None) -> bool:
    if _width(rows[row]) >= _width(line.indent):
        return False
    if before:
        return _width(rows[row]) - _width(rows[before[1]]) != _width(line.indent) - _width(before[0].indent)
    return row > 0 and line.opens and bool(_FENCE.match(rows[row - 1]))


def _width(line: str) -> int:
    lead = _LEAD.match(line)
    return len(lead[0].expandtabs(4)) if lead else 0


@for_each_format(FITTING)
@check("documents.whole-blocks", level="should", after=no_loss)
def whole_blocks(case: Document, trace: Passages, caps: DocumentCaps) -> None:
    """A code block, function or table row that fits the size with room to spare is not cut."""
    outline, found = trace.outline, trace.found
    homes: dict[int, list[int]] = defaultdict(list)
    for number, anchors in enumerate(found.anchors):
        for index in anchors:
            homes[index].append(number)
    for unit in outline.units:
        placed = [index for index in unit.words if index in homes]
        chunks = sorted({number for index in placed for number in homes[index]})
        words = [outline.words[index].text for index in placed]
        if len(chunks) < 2 or any(found.sets[number].issuperset(words) for number in chunks):
            continue
        if 4 * trace.measure(_with_additions(unit, chunks, trace)) <= 3 * case.size:
            apart = next(word for word in words if word not in found.sets[chunks[0]])
            what = f"the {unit.kind.replace('-', ' ')} of {show(words[0])} and {show(apart)} fits, but is cut"
            raise Violation(f"{what}; {trace.chunk(chunks[0])}", unit.kind)


def _with_additions(unit: Unit, chunks: list[int], trace: Passages) -> str:
    """With the headings above it, and what the splitter seems to put before and after each chunk."""
    texts = [trace.chunks[number].text for number in chunks[-2:]]
    above = trace.outline.words[unit.words[-1]].above or ()
    titles = (trace.outline.titles[each].text for each, _ in above)
    return "\n".join((_same_start(*texts), *titles, unit.source, _same_start(texts[0][::-1], texts[1][::-1])[::-1]))


def _same_start(first: str, second: str) -> str:
    return "".join(one for one, _ in takewhile(lambda pair: pair[0] == pair[1], zip(first, second, strict=False)))
