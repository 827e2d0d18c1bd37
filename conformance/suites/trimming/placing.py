"""Finds the kept messages in the conversation. Equal messages may allow several places; the kindest is taken."""

import operator
import re
from collections.abc import Callable, Collection, Sequence
from itertools import chain, combinations, pairwise, takewhile

from msgspec.structs import replace

from conformance.contracts.messages import Said
from conformance.suites.trimming.case import Messages
from conformance.suites.trimming.trace import first_spoken

# The most characters that may stand for a cut, such as "[truncated]", and between merged texts.
_MARK, _JOINT = 80, 10
_MARKED = re.compile(r"[…\[(<]|\.\.")
Match = Callable[[Said, Said], bool]


def places(kept: Messages, messages: Messages, keeps: str) -> list[int] | None:
    """The index of each kept message. None if one was changed, repeated or moved."""
    late = _latest(kept, messages, operator.eq)
    mirrored = _latest(kept[::-1], messages[::-1], operator.eq)
    if late is None or mirrored is None:
        return None
    early = [len(messages) - 1 - index for index in reversed(mirrored)]
    if keeps == "oldest":
        return early
    lead = sum(index < first_spoken(messages) for index in early)
    splits = [lead] if keeps == "newest" else range(lead, len(kept) + 1)

    def flaws(placed: list[int]) -> tuple[bool, int]:
        return len(messages) - 1 not in placed, sum(b - a > 1 for a, b in pairwise([-1, *placed]))

    return min((early[:split] + late[split:] for split in splits), key=flaws)


def _latest(kept: Messages, messages: Messages, match: Match) -> list[int] | None:
    indexes = iter(reversed(range(len(messages))))
    found = [next((index for index in indexes if match(each, messages[index])), -1) for each in reversed(kept)]
    return None if -1 in found else found[::-1]


def without_notes(kept: Messages, messages: Messages, rewrites: Collection[str]) -> list[Said] | None:
    """The kept messages that come from the input. None if the declared rewrites do not explain them."""
    if not rewrites:
        return None if _latest(kept, messages, operator.eq) is None else list(kept)
    strange = [index for index, each in enumerate(kept) if each not in messages]
    merged = set()
    if "merges" in rewrites:
        merged = {index for index in strange if _is_merged(kept[index], messages, rewrites)}
        merged |= {0} if kept and kept[0].role == "system" and kept[0] in messages else set()  # moved to the front
    free = (index for index in strange if index not in merged and not kept[index].calls and kept[index].role != "tool")
    notes = list(free) if "notes" in rewrites else []
    choices: chain[Sequence[int]] = chain(*(combinations(notes[:8], count) for count in range(3)), [notes])

    def match(each: Said, message: Said) -> bool:
        # One that the input has elsewhere is more likely moved than cut down to a mark.
        may_be_cut = "shortens" in rewrites and (each.text in message.text or each not in messages)
        return is_shortened(each, message) if may_be_cut else each == message

    for chosen in choices:
        rest = [each for index, each in enumerate(kept) if index not in chosen and index not in merged]
        if _latest(rest, messages, match) is not None:
            return [each for index, each in enumerate(kept) if index not in chosen]
    return None


def stands_for(kept: Said, message: Said, rewrites: Collection[str]) -> bool:
    """Whether it is that message, or what a declared rewrite may make of it."""
    if kept == message or ("shortens" in rewrites and is_shortened(kept, message)):
        return True
    return "merges" in rewrites and kept.role == message.role and (message.text in kept.text or "shortens" in rewrites)


def is_shortened(kept: Said, message: Said) -> bool:
    """Or is unchanged. Its text and its arguments may be cut; its role and its ids may not."""
    if kept == message:
        return True
    if _frame(kept) != _frame(message):
        return False
    old, new = message.text, kept.text
    start = _shared(old, new)
    end = _shared(old[start:][::-1], new[start:][::-1])
    if len(new) >= len(old) and new != old and not _MARKED.search(new[start : len(new) - end]):
        return False
    # Each of several blocks may have been cut.
    marks = len(message.content) if isinstance(message.content, tuple) else 1
    return len(new) - start - end <= _MARK or new in old or (marks > 1 and len(new) < len(old) + _MARK)


def _shared(one: str, other: str) -> int:
    return sum(takewhile(bool, map(operator.eq, one, other)))


def _frame(message: Said) -> object:
    return message.role, message.name, message.answers, [(call.id, call.name) for call in message.calls]


def _is_merged(kept: Said, messages: Messages, rewrites: Collection[str]) -> bool:
    """Its text is that of some messages of its role, in order."""
    own = [each for each in messages if each.role == kept.role != "tool"]
    if not own or any(all(call not in each.calls for each in own) for call in kept.calls):
        return False
    whole = replace(kept, content="\n".join(each.text for each in own))
    if "shortens" in rewrites and kept.role == "system" and is_shortened(kept, whole):
        return True
    reached, text = {0}, kept.text
    for part in (block.text for each in own for block in (each.content if isinstance(each.content, tuple) else [each])):
        starts = {end + joint for end in reached for joint in range(_JOINT + 1)}
        reached |= {start + len(part) for start in starts if text.startswith(part, start)}
    return len(text) in reached
