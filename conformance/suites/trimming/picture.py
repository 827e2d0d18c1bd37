"""A failure, drawn: the conversation, what was kept, and where the budget ended."""

from bisect import bisect_left
from difflib import SequenceMatcher

from conformance.contracts.messages import Said
from conformance.contracts.trimming import TrimmingCaps
from conformance.contracts.values import JsonObject, Value
from conformance.engine import codec
from conformance.engine.display import show
from conformance.suites.trimming.case import Messages
from conformance.suites.trimming.placing import places
from conformance.suites.trimming.trace import Trimmed

_MOST_LINES = 24


class Observed(Value):
    budget: int
    unit: str
    # The size of the input, and of the output.
    given: float
    size: float
    # An index in the input, or a message that it does not have there.
    kept: tuple[int | Said, ...]
    # Counted from the end that the subject keeps, the budget ends just above this message.
    edge: int | None = None


def observe(trace: Trimmed, caps: TrimmingCaps) -> JsonObject:
    messages = trace.messages
    kept: list[int | Said] = [*(places(trace.kept, messages, caps.keeps) or trace.kept)]
    if kept and isinstance(kept[0], Said):
        matcher = SequenceMatcher(None, [*map(repr, messages)], [*map(repr, trace.kept)], autojunk=False)
        for start, at, length in matcher.get_matching_blocks():
            kept[at : at + length] = range(start, start + length)
    head = messages[:1] if caps.system == "kept" and messages and messages[0].role == "system" else ()
    indexes = range(len(messages))
    if caps.keeps == "oldest":
        edge = bisect_left(indexes, True, key=lambda last: not trace.fits(messages[: last + 1]))
    else:
        edge = bisect_left(indexes, True, len(head), key=lambda first: trace.fits((*head, *messages[first:])))
    sizes = trace.size(messages), trace.size(trace.kept)
    seen: JsonObject = codec.encode(
        Observed(trace.budget, trace.unit, *sizes, tuple(kept), None if sizes[0] <= trace.budget else edge)
    )
    return seen


def drawn(messages: Messages, observed: JsonObject) -> list[str]:
    seen = codec.decode(observed, Observed, "observed")
    rows = [[f"{'kept' if index in seen.kept else 'dropped':<9}{line(each)}"] for index, each in enumerate(messages)]
    rows.append([])
    if seen.edge is not None:
        rows[seen.edge].insert(0, "-------- the budget ends here")
    after = -1
    added: dict[int, list[str]] = {}
    for each in seen.kept:
        if isinstance(each, int):
            after = each
        else:
            added.setdefault(after + 1, []).append(f"{'added':<9}{line(each)}")
    lines = [text for index, row in enumerate(rows) for text in (*added.get(index, ()), *row)]
    return [f"budget={seen.budget}  {seen.unit}s: {seen.given:g} given, {seen.size:g} returned", *shortened(lines)]


def shortened(lines: list[str]) -> list[str]:
    half = _MOST_LINES // 2
    return lines if len(lines) <= _MOST_LINES else [*lines[:half], "… the case file has the rest", *lines[-half:]]


def line(message: Said) -> str:
    calls = (f"calls {call.name}({show(call.arguments, 40)}) as {call.id}" for call in message.calls)
    content = [] if message.content is None else [show(codec.encode(message.content), 60)]
    name = [f"named {message.name}"] * bool(message.name) + [f"answers {message.answers}"] * bool(message.answers)
    return " ".join((message.role, *name, *content, *calls))
