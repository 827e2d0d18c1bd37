"""Trimmers with one fault each."""

from collections.abc import Callable
from typing import Any

from conformance.contracts.messages import Message
from conformance.engine.mutant import mutant
from conformance.reference.trimming import WindowTrimmer

Messages = list[Message]


def fault(name: str, rule: str, **capabilities: object) -> Callable[[Any], Any]:
    return mutant(f"trimming-{name}", f"trimming.{rule}", **capabilities)


@fault("null-content", "no-crash")
class NullContent(WindowTrimmer):
    """Takes the length of each content, though it is null beside tool calls."""

    def count_tokens(self, messages: Messages) -> float:
        return sum(len(message["content"]) + 1 for message in messages)


@fault("endless-loop", "terminates")
class EndlessLoop(WindowTrimmer):
    """Drops turns until the rest fits, and goes on for ever if the system message alone does not."""

    def trim(self, messages: Messages, budget: int) -> Messages:
        while budget and not self.fits(messages, budget):
            messages = super().trim(messages, budget)
        return super().trim(messages, budget)


@fault("in-place", "input-unchanged")
class InPlace(WindowTrimmer):
    """Deletes from the caller's list."""

    def trim(self, messages: Messages, budget: int) -> Messages:
        messages[:] = super().trim(messages, budget)
        return messages


@fault("cuts-once", "repeatable")
class CutsOnce(WindowTrimmer):
    """Remembers the last conversation that it cut, and takes it for cut already when it comes again."""

    last: object = None

    def trim(self, messages: Messages, budget: int) -> Messages:
        seen, self.last = self.last == (messages, budget), (messages, budget)
        return list(messages) if seen else super().trim(messages, budget)


@fault("system-twice", "order")
class SystemTwice(WindowTrimmer):
    """Puts the system message in front of a tail that may hold it."""

    def trim(self, messages: Messages, budget: int) -> Messages:
        return self.protected(messages)[0] * self.fits(messages, budget) + super().trim(messages, budget)


@fault("systems-first", "order")
class SystemsFirst(WindowTrimmer):
    """Moves a late system message to the front."""

    def trim(self, messages: Messages, budget: int) -> Messages:
        return sorted(super().trim(messages, budget), key=lambda message: message["role"] != "system")


@fault("drops-names", "order")
class DropsNames(WindowTrimmer):
    """Builds each message again, without its name."""

    def trim(self, messages: Messages, budget: int) -> Messages:
        return [each | {"name": None} for each in super().trim(messages, budget)]


@fault("any-start", "roles", starts_on=["user"])
class AnyStart(WindowTrimmer):
    """Promises to start on a user message, but starts on a step where no turn fits."""


@fault("below-budget", "whole")
class BelowBudget(WindowTrimmer):
    """Takes a conversation of just the budget's size for too large."""

    def fits(self, messages: Messages, budget: int) -> bool:
        return self.count_tokens(messages) < budget


@fault("no-repeats", "whole")
class NoRepeats(WindowTrimmer):
    """Drops a message that equals an earlier one."""

    def trim(self, messages: Messages, budget: int) -> Messages:
        return super().trim([each for index, each in enumerate(messages) if each not in messages[:index]], budget)


class Noting(WindowTrimmer):
    def trim(self, messages: Messages, budget: int) -> Messages:
        head, rest = self.protected(kept := super().trim(messages, budget))
        note = {"role": "user", "content": f"[{len(messages) - len(kept)} earlier messages were left out]"}
        return kept if kept == messages else [*head, note, *rest]


@fault("long-note", "never-larger", rewrites=["notes"], budget="soft")
class LongNote(Noting):
    """Leaves a note that may be longer than what it stands for."""


@fault("uncounted-note", "budget", rewrites=["notes"])
class UncountedNote(Noting):
    """Adds its note after it has filled the budget."""


@fault("uncounted-calls", "budget")
class UncountedCalls(WindowTrimmer):
    """Leaves the arguments of tool calls out of its sum."""

    def fits(self, messages: Messages, budget: int) -> bool:
        return super().fits([each | {"tool_calls": None} for each in messages], budget)


@fault("zero-is-all", "budget")
class ZeroIsAll(WindowTrimmer):
    """Takes a budget of 0 for no limit, as `messages[-0:]` does."""

    def fits(self, messages: Messages, budget: int) -> bool:
        return not budget or super().fits(messages, budget)


@fault("plain-tail", "system")
class PlainTail(WindowTrimmer):
    """Drops the system message as it would any old one."""

    def protected(self, messages: Messages) -> tuple[Messages, Messages]:
        return [], messages


@fault("any-cut", "tool-pairs")
class AnyCut(WindowTrimmer):
    """Cuts before any message, a tool's result too."""

    def cuts(self, messages: Messages) -> list[int]:
        return list(range(len(messages)))


@fault("parallel-cut", "tool-pairs")
class ParallelCut(WindowTrimmer):
    """Never cuts directly after a call, but does between the results of parallel ones."""

    def cuts(self, messages: Messages) -> list[int]:
        return [index for index in range(len(messages)) if not (index and messages[index - 1].get("tool_calls"))]


@fault("unpromised-cut", "parted-pairs", pairs="any")
class UnpromisedCut(AnyCut):
    """Promises no pairs, and parts them."""


@fault("whole-turns-only", "keeps")
class WholeTurnsOnly(WindowTrimmer):
    """Keeps nothing of a last turn that is too large."""

    def cuts(self, messages: Messages) -> list[int]:
        return [index for index, message in enumerate(messages) if message["role"] == "user"]


@fault("summed-counts", "fill")
class SummedCounts(WindowTrimmer):
    """Adds up the counts of single messages, and so pays a list's overhead for each."""

    def fits(self, messages: Messages, budget: int) -> bool:
        return sum(self.count_tokens([each]) for each in messages) <= budget


@fault("skips-large", "fill")
class SkipsLarge(WindowTrimmer):
    """Passes over a step that is too large, and goes on with older ones."""

    def trim(self, messages: Messages, budget: int) -> Messages:
        head, rest = self.protected(messages)
        kept: Messages = []
        for start in reversed(self.cuts(rest)):
            step, rest = rest[start:], rest[:start]
            kept = step + kept if self.fits(head + step + kept, budget) else kept
        return head + kept


@fault("part-turns", "snapshot")
class PartTurns(WindowTrimmer):
    """Keeps the newest steps of a turn that does not fit whole. That is lawful, but not what was locked."""

    def trim(self, messages: Messages, budget: int) -> Messages:
        head, rest = self.protected(messages)
        fitting = (start for start in self.cuts(rest) if self.fits(head + rest[start:], budget))
        return head + rest[next(fitting, len(rest)) :]
