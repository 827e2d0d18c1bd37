"""What a run found. These types are the JSON report and the case file."""

from collections.abc import Sequence
from typing import Literal

from msgspec.structs import replace

from conformance.contracts.values import Json, JsonObject, Value
from conformance.engine.check import Level

Verdict = Literal["PASS", "FAIL", "UNPROVEN", "NOT_CLAIMED"]
# live: a model answered in this run. recorded: in an earlier one. published: upstream's figures. scripted: a stand-in.
Provenance = Literal["live", "recorded", "published", "scripted"]


class SavedCase(Value):
    """A case file. Only `suite` and `input` are needed to run it; `subject` is a note, and is never run."""

    suite: str
    input: JsonObject
    schema_version: int | None = None
    check: str | None = None
    kind: str | None = None
    message: str | None = None
    subject: str | None = None
    capabilities: JsonObject = {}
    reproduced: bool = True
    # For a hang, the `--timeout` in seconds that it was found with.
    timeout: float | None = None


class Finding(Value):
    """One kind of violation of one check, with the smallest case that shows it."""

    kind: str
    message: str
    input: JsonObject | None = None
    shown: tuple[str, ...] = ()
    observed: JsonObject | None = None
    origin: str = ""
    output: str = ""
    # False if the case did not fail again in a fresh process.
    reproduced: bool = True
    case: str | None = None
    replay: str | None = None
    # A program that reproduces it without the kit.
    snippet: str | None = None
    # Why it is accepted, if a baseline knows it.
    reason: str | None = None
    # What to send to a subject on stdio, to reproduce it without the kit.
    messages: tuple[str, ...] = ()
    # How many of the run's cases failed in this way.
    cases: int = 0
    # False if the time ran out before shrinking ended.
    shrunk: bool = True
    # The baseline has an entry of this kind, but this case passed when that was written.
    widens: bool = False
    # Findings of one cause are shown as one. The first names the others, and each of those names the first.
    also_fails: tuple[str, ...] = ()
    part_of: str | None = None


class CheckResult(Value, omit_defaults=False):
    id: str
    level: Level
    verdict: Verdict
    rule: str = ""
    # The cases that it judged, and how often each situation that it needs arose among them.
    examples: int = 0
    situations: dict[str, int] = {}
    message: str = ""
    case: str | None = None
    findings: tuple[Finding, ...] = ()
    # Every finding is in the baseline.
    known: bool = False
    # The kinds of violation that the baseline lists, and that no longer occur.
    stale: tuple[str, ...] = ()
    # For results that involve a model.
    provenance: Provenance | None = None
    substitute: str | None = None
    on_trust: tuple[str, ...] = ()
    no_proof_of: str | None = None
    # It may stay UNPROVEN, or warn, without holding the verdict back.
    optional: bool = False
    # In a report of several subjects, whose it is.
    subject: str = ""

    @property
    def suite(self) -> str:
        return self.id.partition(".")[0]


class CorpusResult(Value, omit_defaults=False):
    judged: int
    refused: int
    skipped: int
    # The files that were skipped, by reason.
    left_out: dict[str, tuple[str, ...]]


class SuiteResult(Value):
    name: str
    capabilities: JsonObject
    cases: int
    refused: int
    seconds: float
    corpus: CorpusResult | None = None
    # The normalized report of each fixed case: what snapshots lock.
    fixed: dict[str, Json] = {}
    metrics: dict[str, JsonObject] = {}
    # What was asked for and could not be done, beyond single checks.
    unproven: tuple[str, ...] = ()
    crashed: int = 0
    unavailable: int = 0
    cut_short: int = 0
    # For each value of an option beside its default, and each of a library's calls, how many cases judged it.
    ways: dict[str, int] = {}
    subject: str = ""

    @property
    def outcomes(self) -> dict[str, int]:
        """Each case is counted once."""
        rest = {"refused": self.refused, "crashed": self.crashed, "unavailable": self.unavailable}
        rest["cut short"] = self.cut_short
        return {"judged": self.cases - sum(rest.values())} | rest


class Report(Value, omit_defaults=False):
    schema_version: int
    verdict: Verdict
    checks: tuple[CheckResult, ...]
    subject: str = ""
    default_subject: bool = False
    versions: dict[str, str] = {}
    profile: str | None = None
    seed: int | None = None
    strict: bool = False
    baseline: str | None = None
    shard: tuple[int, int] | None = None
    # The run was interrupted, or a shard is missing.
    partial: bool = False
    seconds: float = 0.0
    suites: tuple[SuiteResult, ...] = ()
    notes: tuple[str, ...] = ()
    # What a command other than `run` has to add.
    details: JsonObject = {}
    # Why some findings have no case file.
    unsaved: tuple[str, ...] = ()
    # If `subject` is the name of a config's table, what that table runs.
    spec: str | None = None
    # Why the subject could not be run.
    error: str | None = None
    # For a config with `[subjects]`, the report of each. Their checks and suites stand in this one.
    subjects: tuple["Report", ...] = ()

    @property
    def parts(self) -> tuple["Report", ...]:
        """The whole report of each subject."""
        return tuple(
            replace(
                each,
                checks=tuple(check for check in self.checks if check.subject == each.subject),
                suites=tuple(suite for suite in self.suites if suite.subject == each.subject),
            )
            for each in self.subjects
        ) or (self,)

    def is_strict_on(self, check: CheckResult) -> bool:
        return next((each.strict for each in self.subjects if each.subject == check.subject), self.strict)

    def blocks(self, check: CheckResult) -> bool:
        return _blocks(check, self.is_strict_on(check))

    @property
    def recomputed(self) -> Verdict:
        """The verdict that its checks give, whatever is stored."""
        if any(map(self.blocks, self.checks)):
            return "FAIL"
        lacking = any(each.partial or each.error or not each.checks for each in (self, *self.parts))
        return overall(self.checks, strict=False, incomplete=lacking or any(each.unproven for each in self.suites))

    @property
    def exit_status(self) -> int:
        return 2 if any(each.error for each in self.subjects) else exit_status(self.verdict)


def joined(parts: Sequence[Report]) -> Report:
    """One report of several subjects."""
    seeds = {each.seed for each in parts} - {None}
    whole = Report(
        schema_version=1,
        verdict="UNPROVEN",
        checks=tuple(replace(check, subject=each.subject) for each in parts for check in each.checks),
        subject=", ".join(each.subject for each in parts),
        seed=seeds.pop() if len(seeds) == 1 else None,
        partial=any(each.partial for each in parts),
        seconds=sum(each.seconds for each in parts),
        suites=tuple(replace(suite, subject=each.subject) for each in parts for suite in each.suites),
        unsaved=tuple(dict.fromkeys(why for each in parts for why in each.unsaved)),
        subjects=tuple(replace(each, checks=(), suites=(), shard=None) for each in parts),
    )
    return replace(whole, verdict=whole.recomputed)


def exit_status(verdict: Verdict) -> int:
    return {"PASS": 0, "FAIL": 1}.get(verdict, 3)


def overall(checks: tuple[CheckResult, ...], *, strict: bool, incomplete: bool) -> Verdict:
    if any(_blocks(check, strict) for check in checks):
        return "FAIL"
    return (
        "UNPROVEN"
        if incomplete or any(check.verdict == "UNPROVEN" and not check.optional for check in checks)
        else "PASS"
    )


def _blocks(check: CheckResult, strict: bool) -> bool:
    return bool(check.stale) or (check.verdict == "FAIL" and not check.known and is_binding(check, strict))


def is_binding(check: CheckResult, strict: bool) -> bool:
    return check.level == "must" or (strict and not check.optional)
