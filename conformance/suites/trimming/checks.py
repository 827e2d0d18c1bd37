"""The rules of trimming."""

from collections.abc import Iterator

from msgspec.structs import replace

from conformance.contracts.messages import Said
from conformance.contracts.trimming import TrimmingCaps
from conformance.engine.check import Violation, check
from conformance.engine.options import judged, offered
from conformance.engine.suite import REFUSED
from conformance.suites.trimming.case import Conversation, Messages
from conformance.suites.trimming.picture import line
from conformance.suites.trimming.placing import places, stands_for, without_notes
from conformance.suites.trimming.trace import (
    Trimmed,
    first_spoken,
    last_step,
    last_turn,
    systems,
    turn_after,
    turn_before,
)

CUT, ROOMY = "a conversation was cut", "a conversation was within its budget"
CUT_SYSTEM, CUT_CALLS = "one with a system message was cut", "one with tool calls was cut"
AGAIN = "a conversation was trimmed twice"
# A subject that keeps both ends may put its first turn, or this many steps, before the newest message.
_HEAD_STEPS = 4


def situations(trace: Trimmed) -> Iterator[str]:
    if trace.refusal is not None:
        yield REFUSED
        return
    for name, kept in trace.again.items():
        if name != "trim":
            yield offered(name)
        if kept is not None:
            yield AGAIN if name == "trim" else judged(name)
    if trace.messages and trace.fits(trace.messages):
        yield ROOMY
    elif trace.kept != trace.messages and trace.budget:
        yield CUT
        yield from [CUT_SYSTEM] * (trace.messages[0].role == "system")
        yield from [CUT_CALLS] * any(message.answers for message in trace.messages)


@check("trimming.input-unchanged", needs=CUT, claimed=lambda caps: caps.input == "unchanged")
def input_unchanged(case: Conversation, trace: Trimmed, caps: TrimmingCaps) -> None:
    """The caller's list and its messages are left as they were."""
    if trace.edited:
        raise Violation("the messages that it was given were changed", "edited")


@check("trimming.repeatable", needs=AGAIN)
def repeatable(case: Conversation, trace: Trimmed, caps: TrimmingCaps) -> None:
    """The same conversation and budget give the same messages, through each of a library's calls."""
    for name, kept in trace.again.items():
        if kept is not None and kept != trace.kept:
            shown = "; ".join(map(line, kept[:6])) or "nothing"
            raise Violation(f"asked again through {name}, it kept something else: {shown}", name)


@check("trimming.order", needs=CUT, after=repeatable)
def order(case: Conversation, trace: Trimmed, caps: TrimmingCaps) -> None:
    """The output is messages of the input, in order and none twice, apart from declared rewrites."""
    if without_notes(trace.kept, trace.messages, caps.rewrites) is not None:
        return
    for index, each in enumerate(trace.kept):
        if each not in trace.messages and without_notes([each], trace.messages, caps.rewrites) is None:
            raise Violation(f"message {index} of the output is not in the input: {line(each)}", "changed")
    for each in trace.kept:
        if trace.kept.count(each) > trace.messages.count(each) > 0:
            raise Violation(f"it repeats {line(each)}", "repeated")
    raise Violation("the messages are not in their order", "reordered")


@check("trimming.roles", needs=CUT, after=order, claimed=lambda caps: bool(caps.starts_on or caps.ends_on))
def roles(case: Conversation, trace: Trimmed, caps: TrimmingCaps) -> None:
    """After its system messages, the output starts and ends on the declared roles."""
    spoken = (own := _own(trace, caps))[first_spoken(own) :]
    for verb, demanded, ends in (("starts", caps.starts_on, spoken[:1]), ("ends", caps.ends_on, spoken[-1:])):
        if demanded and ends and ends[0].role not in demanded:
            raise Violation(f"it {verb} on {line(ends[0])}", verb)


@check("trimming.whole", needs=ROOMY, after=(order, roles))
def whole(case: Conversation, trace: Trimmed, caps: TrimmingCaps) -> None:
    """A conversation within its budget comes back whole."""
    if trace.refusal is not None or not trace.budget or not trace.fits(trace.messages) or trace.kept == trace.messages:
        return
    due = _due(trace, caps).messages
    if caps.starts_on:
        first = next((index for index, each in enumerate(due) if each.role in caps.starts_on), len(due))
        due = (*due[: caps.system == "kept" and first_spoken(due) > 0 and first > 0], *due[first:])
    if "merges" in caps.rewrites:
        complete = all(any(stands_for(each, message, ["merges"]) for each in trace.kept) for message in due)
    else:
        complete = places(due, trace.kept, "newest") is not None
    if not complete or len(_own(trace, caps)) < len(trace.kept):
        size = trace.size(trace.messages)
        kind = "exact-fit" if size == trace.budget else "cut"
        raise Violation(f"all of it takes {trace.amount(size)} and fits in {trace.budget}, yet it was changed", kind)


@check("trimming.never-larger", needs=CUT, after=(order, whole))
def never_larger(case: Conversation, trace: Trimmed, caps: TrimmingCaps) -> None:
    """The output is no larger than the input, by the subject's own count."""
    if trace.kept != trace.messages and (size := trace.size(trace.kept)) > (before := trace.size(trace.messages)):
        raise Violation(f"it grew from {before} to {trace.amount(size)}", "grew")


@check("trimming.budget", needs=CUT, after=(order, never_larger), claimed=lambda caps: caps.budget == "hard")
def budget(case: Conversation, trace: Trimmed, caps: TrimmingCaps) -> None:
    """The output fits the budget, by the subject's own count, unless it is only what the subject protects."""
    counted, own = trace.kept, _own(trace, caps)
    if caps.protects == "results" and trace.messages and trace.messages[-1].answers:
        counted = tuple(each for each in counted if each not in trace.at(last_step(trace.messages)[1:]))
    if trace.fits(counted):
        return
    more = {"newest": last_step, "turn": last_turn}.get(caps.protects, lambda _: ())(trace.messages)
    protected = trace.at([*systems(trace.messages), *more])
    own = [each for each in own if each in counted]
    # A note is not protected, but may come with what is too large by itself.
    if own and not trace.fits(own) and without_notes(own, protected, set(caps.rewrites) - {"notes"}) is not None:
        return
    kind = "note" if trace.fits(own) else "uncut" if trace.kept == trace.messages else "over"
    raise Violation(f"it kept {trace.amount(trace.size(counted))}; the budget is {trace.budget}", kind)


@check("trimming.system", needs=CUT_SYSTEM, after=(order, whole), claimed=lambda caps: caps.system == "kept")
def system(case: Conversation, trace: Trimmed, caps: TrimmingCaps) -> None:
    """A system message at the start stays."""
    if trace.refusal is not None or not first_spoken(_due(trace, caps).messages) or not (trace.budget or trace.kept):
        return
    own = _own(trace, caps)
    if not own or not stands_for(own[0], trace.messages[0], caps.rewrites):
        kind = "dropped" if trace.fits(trace.messages[:1]) else "too-large"
        raise Violation("the system message is gone", kind if trace.messages[0].text else "empty")


@check("trimming.tool-pairs", needs=CUT_CALLS, after=(order, whole), claimed=lambda caps: caps.pairs == "kept")
def tool_pairs(case: Conversation, trace: Trimmed, caps: TrimmingCaps) -> None:
    """A tool call and all its results stay or go together."""
    _pairs(trace)


@check(
    "trimming.parted-pairs", level="should", needs=CUT, after=(order, whole), claimed=lambda caps: caps.pairs == "any"
)
def parted_pairs(case: Conversation, trace: Trimmed, caps: TrimmingCaps) -> None:
    """A subject that does not promise pairs parts none either, since chat APIs reject a call or a result alone."""
    _pairs(trace)


def _pairs(trace: Trimmed) -> None:
    answered = {each.answers for each in trace.messages}
    calls, results = {call.id for each in trace.kept for call in each.calls}, {each.answers for each in trace.kept}
    for message in trace.messages:
        ids = [call.id for call in message.calls]
        for id in ids if answered.issuperset(ids) else ():
            if id in results and id not in calls:
                raise Violation(f"it kept the result of {id} without the call", "result-alone")
            if id in calls and id not in results:
                raise Violation(f"it kept the call {id} without its result", "call-alone")


@check("trimming.keeps", needs=CUT, after=(order, roles, whole, system))
def keeps(case: Conversation, trace: Trimmed, caps: TrimmingCaps) -> None:
    """The newest message stays if it fits. With `keeps`, the oldest does, or both."""
    own, trace = _own(trace, caps), _due(trace, caps)
    messages, first = trace.messages, first_spoken(trace.messages)
    if trace.refusal is not None or not trace.budget or first == len(messages):
        return
    # Its notes, and the system messages that it kept, come first.
    added = [each for each in trace.kept if each not in own or (each.role == "system" and each not in messages)]
    held = [index for index in systems(messages) if not index or messages[index] in own]
    for end, needed, wanted in _ends(messages, own, caps):
        candidates = own[-1:] + own[: "merges" in caps.rewrites] if end == "newest" else own
        stays = any(stands_for(each, message, caps.rewrites) for each in candidates for message in wanted)
        if not stays and trace.fits(added + trace.at([*held, *needed])):
            kind = f"{end}-system" if wanted[-1].role == "system" else end
            raise Violation(f"the {end} message is gone, though it fits: {line(wanted[-1])}", kind)


def _ends(messages: Messages, own: Messages, caps: TrimmingCaps) -> Iterator[tuple[str, list[int], Messages]]:
    """Each end that is due, the messages that must fit for that, and those of which one must then stay."""
    first, opening, turn = first_spoken(messages), turn_after(messages, 0), last_turn(messages)
    if caps.keeps != "oldest" and messages[turn.start].role in (caps.starts_on or [messages[turn.start].role]):
        needed = [*(turn if caps.starts_on else last_step(messages))]
        needed += [turn.start] * (messages[turn.start] in own)  # the user's last question may be protected
        if caps.keeps == "ends":
            steps = [index for index in range(first, len(messages)) if messages[index].role != "tool"]
            needed += [*opening, *range([*steps[_HEAD_STEPS:], len(messages)][0])]
        yield "newest", needed, messages[-1:]
    if caps.keeps == "oldest" and not (caps.starts_on or caps.ends_on):
        yield "oldest", [*opening], [messages[first]]
    if caps.keeps == "ends" and not caps.starts_on:
        # An unprotected system message may be all of the head.
        yield "oldest", [*opening, *turn], messages[first if caps.system == "kept" else 0 : first + 1]


@check(
    "trimming.fill",
    needs=CUT,
    after=(order, roles, whole, system, keeps, tool_pairs),
    claimed=lambda caps: caps.fill == "turns",
)
def fill(case: Conversation, trace: Trimmed, caps: TrimmingCaps) -> None:
    """What is kept has no gap, and the next older turn would not fit."""
    own, trace = _own(trace, caps), _due(trace, caps)
    messages = trace.messages
    # Where messages were shortened or merged, their places are not sure.
    if trace.refusal is not None or not trace.budget or (placed := places(own, messages, caps.keeps)) is None:
        return
    gone = [index for index, each in enumerate(messages) if index not in placed and each.role != "system"]
    parts = (each.role == other.role and each.text in other.text for each in own for other in trace.at(gone))
    if not gone or ("shortens" in caps.rewrites and any(parts)):  # what looks whole may be a part of another
        return
    question = last_turn(messages).start
    beyond = {"newest": range(gone[-1]), "oldest": range(gone[0], len(messages)), "ends": range(gone[0], gone[-1])}
    for index in placed:
        if index in beyond[caps.keeps] and index != question and messages[index].role != "system":
            raise Violation(f"it kept {line(messages[index])} but left a gap beside it", "gap")
    older, newer = turn_before(messages, gone[-1] + 1), turn_after(messages, gone[0])
    if caps.keeps != "oldest" and messages[older.start].role != "user":
        return
    notes = [each for each in trace.kept if each not in own]
    turns = {"newest": [older], "oldest": [newer], "ends": [older, newer]}[caps.keeps]
    # A turn takes with it the system messages that lie between it and what was kept.
    between = range(*((0, newer.start) if caps.keeps == "oldest" else (older.stop, len(messages))))
    size = max(trace.size(notes + trace.at([*placed, *turn, *between])) for turn in turns)
    if size <= trace.budget and "user" in (caps.starts_on or ["user"]):
        kind = "exact-fit" if size == trace.budget else "short"
        raise Violation(f"with the next turn it would take {trace.amount(size)}; the budget is {trace.budget}", kind)


def _own(trace: Trimmed, caps: TrimmingCaps) -> list[Said]:
    return without_notes(trace.kept, trace.messages, caps.rewrites) or []


def _due(trace: Trimmed, caps: TrimmingCaps) -> Trimmed:
    """Without the messages after the last that it may end on."""
    messages: Messages = trace.messages
    while caps.ends_on and messages and messages[-1].role not in caps.ends_on:
        messages = messages[:-1]
    return replace(trace, messages=messages)


RULES = (
    *(input_unchanged, repeatable, order, roles, whole, never_larger, budget),
    *(system, tool_pairs, parted_pairs, keeps, fill),
)
