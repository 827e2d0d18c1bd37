"""A failing case as plain Python that states the rule, for a maintainer who has the library but not the kit."""

from conformance.contracts.trimming import TrimmingCaps
from conformance.suites.trimming.case import Conversation, in_room

_CALL = """\
import copy

given = copy.deepcopy(messages)
kept = list(trim(given, budget))
print(budget, ascii(kept))"""
_PAIRS = """\
calls = {call["id"] for message in kept for call in message.get("tool_calls", ())}
results = {message["tool_call_id"] for message in kept if message["role"] == "tool"}
answered = {message.get("tool_call_id") for message in messages}
assert calls & answered == results, f"it kept the calls {calls} and the results {results}\""""
_RULES = {
    "tool-pairs": _PAIRS,
    "parted-pairs": _PAIRS,
    "input-unchanged": 'assert given == messages, "it changed its input"',
    "whole": 'assert kept == messages, f"all of it takes {count_tokens(messages)}, yet it was changed"',
    "never-larger": 'assert count_tokens(kept) <= count_tokens(messages), f"it grew to {count_tokens(kept)}"',
    "budget": 'assert count_tokens(kept) <= budget, f"it kept {count_tokens(kept)}"',
    "system": 'assert kept and kept[0]["role"] == "system", "the system message is gone"',
}


def script(case: Conversation, check: str, caps: TrimmingCaps) -> str | None:
    """None where the rule takes more than a few lines to state. The calls are then recorded instead."""
    if not (rule := _RULES.get(check.removeprefix("trimming."))):
        return None
    listing = "".join(f"    {message.plain()!a},\n" for message in case.messages)
    room = in_room(case, caps)
    size = f"count_tokens([messages[index] for index in {room}])" if room else "0"
    budget = f"max(0, {size} {'-+'[case.spare > 0]} {abs(case.spare)})" if case.spare else size
    return "\n".join((f"messages = [\n{listing}]", f"budget = {budget}", _CALL, rule))
