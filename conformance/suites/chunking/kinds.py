"""What a chunker lost or rewrote: words, indentation, or only other whitespace. A baseline excuses one at a time."""

import re
from bisect import bisect_left
from dataclasses import replace

import msgspec

from conformance.suites.chunking.placement import Constraints
from conformance.suites.chunking.ruler import without_blanks
from conformance.suites.chunking.trace import Chunks

# The blanks that start a line which follows another and holds something. It splits a text into bodies and indents.
_INDENT = re.compile(r"(?<=[\r\n])([ \t]+)(?=[^\s\ufeff])")


def rewritten(trace: Chunks) -> str:
    """The worst change in any chunk."""
    text = trace.case.text
    changed = {chunk for chunk in trace.texts if chunk not in text}
    bare, outline = without_blanks(text), _outline(text)
    if any(without_blanks(chunk) not in bare for chunk in changed):
        return "text"
    return "indentation" if any(_outline(chunk.strip()) not in outline for chunk in changed) else "whitespace"


def lost(trace: Chunks) -> str:
    """The worst of what lies in no chunk."""
    trimmed = replace(trace, caps=msgspec.structs.replace(trace.caps, whitespace="trimmed"))
    if trimmed.misfit(trimmed.covering) is not None:
        return "text"
    indents = [at for each in _INDENT.finditer(trace.case.text) for at in range(*each.span())] + [len(trace.case.text)]

    def covered(end: int) -> int:
        return min(trimmed.covered(end), indents[bisect_left(indents, end)])

    keeping_indents = Constraints(latest=lambda _, end: covered(end), first=covered(0))
    return "whitespace" if trace.misfit(keeping_indents) is None else "indentation"


def _outline(text: str) -> str:
    """Without any whitespace but indentation."""
    return "".join(part if index % 2 else without_blanks(part) for index, part in enumerate(_INDENT.split(text)))
