"""A deliberately naive model of A3S Code's three chunkers. It counts characters where the reference cuts bytes."""

from itertools import pairwise

from conformance.contracts.chunking import A3S_SEPARATORS, ChunkerCaps
from conformance.suites.chunking.case import Call
from conformance.suites.chunking.ruler import Ruler

Ranges = list[tuple[int, int]]


def expected(call: Call, caps: ChunkerCaps, ruler: Ruler | None = None) -> Ranges | str:
    """The ranges in code points, or why the call must be refused. `ruler` has the text's bytes."""
    if bad := call.bad_options(caps):
        return bad
    ruler = ruler or Ruler(call.text, "byte")
    ranges = _lines(call, ruler, caps.max_lines) if caps.ranges == "a3s-lines" else _windows(call, ruler, caps)
    if caps.max_chunks and len(ranges) > caps.max_chunks:
        return "too-many-chunks"
    if any(later <= earlier for (_, earlier), (_, later) in pairwise(ranges)):
        return "ends-stall"
    return ranges


def _lines(call: Call, ruler: Ruler, max_lines: int) -> Ranges:
    ranges: Ranges = []
    room = start = 0  # how many more lines the last range may take
    while start < len(call.text):
        end = call.text.find("\n", start) + 1 or len(call.text)
        if room and ruler.offset(end) - ruler.offset(ranges[-1][0]) <= call.size:
            ranges[-1], room = (ranges[-1][0], end), room - 1
        else:
            room = max_lines - 1 if ruler.forward(start, call.size) >= end else 0
            while start < end:
                ranges.append((start, start := min(end, ruler.forward(start, call.size))))
        start = end
    return ranges


def _windows(call: Call, ruler: Ruler, caps: ChunkerCaps) -> Ranges:
    separators = caps.separators or A3S_SEPARATORS if caps.ranges == "a3s-recursive" else ()
    ranges: Ranges = []
    start = end = 0
    enough = max(call.size // 2, call.overlap + 1)
    while end < len(call.text):
        end = ruler.forward(start, call.size)
        # The first separator whose last copy leaves enough.
        for separator in separators if end < len(call.text) else ():
            after = (found := call.text.rfind(separator, start, end)) + len(separator)
            if found >= 0 and ruler.offset(after) - ruler.offset(start) >= enough:
                end = after
                break
        ranges.append((start, end))
        start = max(start + 1, ruler.back(end, call.overlap))
    return ranges
