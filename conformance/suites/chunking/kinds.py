"""What a chunker lost or rewrote: words, indentation, or only other whitespace. A baseline excuses one at a time."""

import re
from dataclasses import replace

import msgspec

from conformance.suites.chunking.placement import place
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
    text, chunks = trace.case.text, [chunk for chunk in trace.texts if chunk]
    starts = place(text, chunks, replace(trimmed.covering, ends_advance=True))
    kept = bytearray(len(text))
    for start, chunk in zip(starts if isinstance(starts, list) else (), chunks, strict=False):
        kept[start : start + len(chunk)] = b"\1" * len(chunk)
    dropped = isinstance(starts, list) and any(0 in kept[slice(*each.span())] for each in _INDENT.finditer(text))
    return "indentation" if dropped else "whitespace"


def _outline(text: str) -> str:
    """Without any whitespace but indentation."""
    return "".join(part if index % 2 else without_blanks(part) for index, part in enumerate(_INDENT.split(text)))
