"""The trimming suite."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from conformance.contracts.trimming import Trimmer, TrimmingCaps
from conformance.contracts.values import JsonObject
from conformance.engine.check import Violation
from conformance.engine.files import shipped
from conformance.engine.suite import Adapted, Suite
from conformance.suites.signatures import parameters
from conformance.suites.trimming import adapting, checks, picture
from conformance.suites.trimming.case import Conversation, simpler
from conformance.suites.trimming.script import script
from conformance.suites.trimming.trace import Trimmed, first_spoken

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

# For each check, the capabilities that may make its failure lawful, the narrowest first.
_RELAXED = {
    "input-unchanged": ("input=edited",),
    "order": ("rewrites=merges", "rewrites=shortens", "rewrites=notes"),
    "whole": ("starts_on=user", "ends_on=user,tool"),
    "budget": ("protects=newest", "protects=turn", "budget=soft"),
    "system": ("system=any",),
    "tool-pairs": ("pairs=any",),
    "keeps": ("starts_on=user", "keeps=oldest", "ends_on=user,tool"),
    "fill": ("keeps=ends", "fill=any"),
}


class Trimming(Suite[Conversation, Trimmed, TrimmingCaps]):
    name = "trimming"
    contract = Trimmer
    case_type = Conversation
    caps_type = TrimmingCaps
    rules = checks.RULES
    examples = 600
    order = 10
    listing = shipped("fixtures") / "trimming.json"
    reference = f"{__name__}.reference:for_capabilities"
    mutants = f"{__name__}.mutants"
    presets = f"{__name__}.presets"

    def is_method(self, function: object) -> bool:
        return any(name.endswith(("messages", "history", "conversation", "msgs")) for name in parameters(function)[:1])

    def adapt(self, target: object) -> Adapted | None:
        return adapting.adapt(target)

    def strategy(self, caps: TrimmingCaps) -> "SearchStrategy[Conversation]":
        from conformance.suites.trimming.strategies import cases

        return cases(caps)

    def fixed(self, caps: TrimmingCaps, fixtures: Path | None) -> Mapping[str, Conversation]:
        listed = super().fixed(caps, fixtures)
        return {name: case for name, case in listed.items() if caps.content == "any" or case.is_text}

    def run(self, subject: Trimmer, case: Conversation, caps: TrimmingCaps) -> Trimmed:
        from conformance.suites.trimming.running import run

        return run(subject, case, caps)

    def situations(self, case: Conversation, trace: Trimmed, caps: TrimmingCaps) -> Iterator[str]:
        return checks.situations(trace)

    def observe(self, case: Conversation, trace: Trimmed, caps: TrimmingCaps) -> JsonObject:
        return picture.observe(trace, caps) if trace.refusal is None else {"refused": True}

    def refusal(self, case: Conversation, trace: Trimmed, caps: TrimmingCaps) -> str | None:
        return trace.refusal

    def advice(self, subject: Trimmer, case: Conversation, check: str, caps: TrimmingCaps) -> str | None:
        rule = next(each for each in self.rules if each.id == check)
        choices = _RELAXED.get(check.removeprefix("trimming."), ())
        if not (choices and rule.holds):
            return None
        trace = self.run(subject, case, caps)
        if not any(each in trace.kept for each in case.messages[first_spoken(case.messages) :][:1]):
            choices = tuple(each for each in choices if each not in ("keeps=oldest", "keeps=ends"))
        if caps.keeps != "newest" and rule is checks.keeps:
            return None
        for key, _, value in (choice.partition("=") for choice in choices):
            value = ",".join((*caps.rewrites, value)) if key == "rewrites" else value
            relaxed = replace(caps, **{key: getattr(self.capabilities({key: value}), key)})
            with suppress(Violation):
                for each in (checks.roles, rule):
                    if each.holds and each.claimed(relaxed):
                        each.holds(case, trace, relaxed)
                return f"{key}={value}"
        return None

    def simpler(self, case: Conversation, caps: TrimmingCaps) -> Iterator[Conversation]:
        return simpler(case)

    def script(self, case: Conversation, check: str, caps: TrimmingCaps) -> str | None:
        return script(case, check, caps)

    def show(self, case: Conversation) -> list[str]:
        if not case.messages:
            return [f"an empty conversation, and a budget of {max(0, case.spare)}"]
        budget = f"budget: the size of {min(case.room, len(case.messages))} of these" + f" {case.spare:+}" * bool(
            case.spare
        )
        return [budget, *picture.shortened([picture.line(message) for message in case.messages])]

    def show_failure(self, case: Conversation, observed: JsonObject | None) -> list[str]:
        return picture.drawn(case.messages, observed) if observed and "kept" in observed else self.show(case)


SUITE = Trimming()
