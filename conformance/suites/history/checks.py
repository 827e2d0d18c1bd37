"""The rules for a store of conversations, and the situations that they need."""

from conformance.stateful.model import REOPENED, REOPENS
from conformance.stateful.trace import rule

BESIDE = "a session was changed beside another that held messages"
REPEATED = "a message was appended after an equal one"
LONG = "a session was appended to that held messages"
TOOLS = "a tool call and a result were read back"
CUT = "fewer messages were asked for than the session held"
POPPED = "a message was popped from a session that held several"
REPLACED = "a session that held messages was replaced"
CLEARED = "a session that held messages was cleared"
EMPTY_BATCH = "an empty batch was appended to a session that held messages"
REFUSED_WRITE = "a write was refused by a session that held messages"
OVERLAPS = "the store takes overlapping appends"
OVERLAPPED = "one of several overlapping appends was accepted"


def has(method: str) -> str:
    return f"the store has {method}"


RULES = (
    isolation := rule(
        "history.isolation",
        "No call changes or shows another session's messages, however near its name is.",
        needs=BESIDE,
    ),
    keeps := rule(
        "history.keeps",
        "A read gives every accepted message once, oldest first. Equal messages stay separate.",
        needs=(LONG, REPEATED),
    ),
    content := rule(
        "history.content", "Role, name, text, blocks, tool names, call ids and arguments come back equal.", needs=TOOLS
    ),
    last := rule(
        "history.last",
        "`last` gives the tail of a read: nothing for 0, and all if it asks for more than there is.",
        needs=CUT,
        claimed_by=has("last"),
    ),
    pop := rule(
        "history.pop",
        "`pop` removes and gives the newest message, or gives nothing if the session is empty.",
        needs=POPPED,
        claimed_by=has("pop"),
    ),
    replace := rule(
        "history.replace",
        "After `replace`, the session holds just the new messages.",
        needs=REPLACED,
        claimed_by=has("replace"),
    ),
    clear := rule("history.clear", "A cleared session reads as empty.", needs=CLEARED, claimed_by=has("clear")),
    no_change := rule(
        "history.no-change",
        "A read changes nothing. An empty batch is accepted, and changes nothing.",
        needs=EMPTY_BATCH,
    ),
    persistence := rule(
        "history.persistence",
        "After `reopen` or `second_client`, each session reads as it did before.",
        needs=REOPENED,
        claimed_by=REOPENS,
    ),
    refusal := rule(
        "history.refusal",
        "A refused write harms no earlier message. A refused `append` may keep a part of its batch.",
        needs=REFUSED_WRITE,
        claimed_by=REFUSED_WRITE,
    ),
    overlap := rule(
        "history.overlap",
        "Each of several overlapping appends is stored once, or raises. One writer's messages keep their order. It is "
        "tried with tasks if `append` is asynchronous, and with threads under `threads=true`.",
        needs=OVERLAPPED,
        claimed_by=OVERLAPS,
    ),
    conflicts := rule(
        "history.conflicts",
        "No append raises just because another overlaps it.",
        level="should",
        needs=OVERLAPS,
        claimed=lambda caps: caps.conflicts == "accepted",
        claimed_by=OVERLAPS,
    ),
    arguments := rule(
        "history.arguments", "A write does not change the messages that it is given.", level="should", needs=TOOLS
    ),
)
