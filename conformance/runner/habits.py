"""Watch for a subject's habits during a run, and report the exceptions. They warn, and never fail a run."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from conformance.engine.campaign import Campaign
from conformance.engine.habits import Habit, HabitTally
from conformance.engine.known import GENERATED
from conformance.engine.results import CheckResult
from conformance.runner.findings import FindingFiles
from conformance.runner.session import Session, SuiteRun, Task

_RULE = "What the subject does on nearly all cases, it does on all."


def watch(session: Session, run: SuiteRun) -> None:
    """A capability that was declared, with whatever value, is settled."""
    campaign, declared = run.campaign, session.identity.capabilities
    suite, caps = campaign.tester.suite, campaign.tester.caps
    habits = (
        habit
        for habit in suite.habits
        if habit.check.id in campaign.wanted
        and habit.open(caps)
        and declared.keys().isdisjoint((habit.key, f"{suite.name}.{habit.key}"))
        and getattr(caps, habit.key) == getattr(suite.caps_type(), habit.key)
    )
    if session.settings.spec.partition(":")[0] != "reference":
        campaign.habits = HabitTally(tuple(habits))


class Exceptions:
    """Each is a finding of the subject as it would be with that capability declared."""

    def __init__(self, session: Session, run: SuiteRun) -> None:
        self.session, self.name, self.tally = session, run.name, run.campaign.habits
        self.campaigns = [
            (
                habit,
                Campaign(
                    session.tester(run.name, {habit.key: habit.value}), frozenset([habit.check.id]), session.limits
                ),
            )
            for habit in self.tally.kept
            if habit.name in self.tally.smallest
        ]

    def tasks(self) -> Iterator[Task]:
        for habit, campaign in self.campaigns:
            yield partial(campaign.examine, case=self.tally.smallest[habit.name], origin=GENERATED)  # type: ignore[misc]

    def results(self) -> Iterator[CheckResult]:
        if always := [habit.name for habit in self.tally.kept if not self.tally.exceptions[habit.name]]:
            flags = " ".join(f"--cap {name}" for name in always)
            self.session.notes.append(
                f"{self.name}: it kept a stronger promise on every case; to make that a rule, declare {flags}"
            )
        findings = tuple(
            replace(finding, kind=habit.name, message=f"{finding.message}\n{self._words(habit)}")
            for habit, campaign in self.campaigns
            for finding in self._saved(habit, campaign).findings
            if finding.reproduced
        )
        if findings:
            first, examples = findings[0], max(self.tally.cases.values())
            result = CheckResult(
                f"{self.name}.habits", "should", "FAIL", _RULE, examples, {}, first.message, first.case
            )
            yield replace(result, findings=findings, optional=True)

    def _saved(self, habit: Habit, campaign: Campaign) -> CheckResult:
        settings = self.session.settings
        # Named so that `replay` without a file leaves it out, since it fails nothing that was declared.
        files = FindingFiles(replace(settings, cap=settings.cap | {habit.key: habit.value}), ".habit.json")
        result = campaign.tally.result(habit.check, campaign.tester.caps)
        return files.conclude(campaign, [result], self.session.reproduced)[0]

    def _words(self, habit: Habit) -> str:
        cases = self.tally.cases[habit.name]
        held = f"{cases - self.tally.exceptions[habit.name]:,} of {cases:,} cases"
        usual = getattr(self.session.tester(self.name).caps, habit.key)
        return f"it kept {habit.name} on {held}; declare that to fail on this, or {habit.key}={usual} to allow it"
