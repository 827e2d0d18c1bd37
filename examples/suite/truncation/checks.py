from itertools import pairwise

from conformance import Capabilities, Violation, check
from truncation.contract import History, Message

CUT = "the history was over the budget"
CUT_WITH_SYSTEM = "a history with a system message was over the budget"
CUT_WITH_TOOLS = "a history with a tool call was over the budget"


def size(messages: list[Message]) -> int:
    return sum(len(message.get("text", "")) for message in messages)


def required(case: History) -> list[Message]:
    """The system message and the newest turn."""
    messages = case.messages()
    newest = max((at for at, message in enumerate(messages) if message["role"] == "user"), default=0)
    return [message for at, message in enumerate(messages) if at >= newest or message["role"] == "system"]


@check("truncation.order", needs=CUT)
def order(case: History, kept: list[Message], caps: Capabilities) -> None:
    """What is kept is in the history, once and in its order."""
    if kept != [message for message in case.messages() if message in kept]:
        raise Violation(f"it kept the ids {[message.get('id') for message in kept]}", "order")


@check("truncation.keeps", needs=CUT_WITH_SYSTEM, after=order)
def keeps(case: History, kept: list[Message], caps: Capabilities) -> None:
    """The system message and the newest turn are kept."""
    for message in required(case):
        if message not in kept:
            kind = "system" if message["role"] == "system" else "newest"
            raise Violation(f"the {message['role']} message {message['id']} is gone", kind)


@check("truncation.tool-pairs", needs=CUT_WITH_TOOLS, after=order)
def tool_pairs(case: History, kept: list[Message], caps: Capabilities) -> None:
    """A tool call and its result are kept or dropped together."""
    for call, result in pairwise(case.messages()):
        if call["role"] == "call" and (call in kept) != (result in kept):
            raise Violation(f"only one of the call {call['id']} and its result is kept", "parted")


@check("truncation.budget", needs=CUT, after=order)
def budget(case: History, kept: list[Message], caps: Capabilities) -> None:
    """The budget is exceeded only by what must be kept."""
    if size(kept) > max(case.budget, size(required(case))):
        raise Violation(f"it kept {size(kept)} characters; the budget is {case.budget}", "over")
