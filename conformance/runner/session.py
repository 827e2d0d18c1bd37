"""A subject's workers for the length of one command, and the report on what they did."""

import math
import platform
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from threading import Event
from typing import Self, TypeVar

from msgspec.structs import replace

from conformance import __version__
from conformance.contracts.values import Json, JsonObject
from conformance.contracts.wire import required_methods
from conformance.engine import codec
from conformance.engine.allowance import Allowance
from conformance.engine.campaign import MAX_LOSSES, Campaign, Limits
from conformance.engine.display import plural
from conformance.engine.errors import UsageError
from conformance.engine.judge import HANG, Fault, Tester
from conformance.engine.options import ways
from conformance.engine.pace import TOO_SLOW
from conformance.engine.results import CheckResult, CorpusResult, Finding, Report, SuiteResult, overall
from conformance.engine.suite import TextSuite
from conformance.engine.supervisor import Cancelled, Supervisor
from conformance.engine.worker import Identity
from conformance.register import broken_suites, capabilities, get_suite, overridden, suite_names, summaries
from conformance.runner import env_files
from conformance.runner.findings import FindingFiles
from conformance.runner.settings import PROFILES, Settings
from conformance.subjects import LoadedSubject

T = TypeVar("T")
Task = Callable[[Supervisor], None]
# With a baseline, the rest of a budget goes to looking for other faults among the cases that it excused.
_SEARCH_SHARE = 0.85
# The baseline, fixed cases and snapshots may take a tenth more than a budget, or these seconds after loading.
_OVERRUN, _LEAST_SECONDS = 1.1, 15

_HAS = "the store has "


class NotSelected(UsageError):
    """The suites or checks that were asked for are none of this subject's."""


@dataclass
class SuiteRun:
    """One suite's campaign, with what is gathered beside it."""

    campaign: Campaign
    fixed: dict[str, Json] = field(default_factory=dict)
    metrics: dict[str, Json] = field(default_factory=dict)
    corpus: CorpusResult | None = None
    # How many files have been chunked for their snapshot.
    files_done: int = 0
    unproven: list[str] = field(default_factory=list)
    # The baseline's entries that no longer fail.
    stale: list[Fault] = field(default_factory=list)
    # Results that are not drawn from the tally.
    decided: dict[str, CheckResult] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.campaign.tester.suite.name

    @property
    def done(self) -> int:
        return self.campaign.cases + self.files_done

    @property
    def reads_files(self) -> bool:
        return isinstance(self.campaign.tester.suite, TextSuite)

    def checks(self) -> list[CheckResult]:
        tester, tally = self.campaign.tester, self.campaign.tally
        wanted = (check for check in tester.suite.checks if check.id in self.campaign.wanted)
        return [self._with_stale(self.decided.get(check.id) or tally.result(check, tester.caps)) for check in wanted]

    def _with_stale(self, result: CheckResult) -> CheckResult:
        if not (kinds := tuple(sorted(kind for check, kind in self.stale if check == result.id))):
            return result
        named = ", ".join(kinds)
        if any(finding.kind in kinds for finding in result.findings):
            named = f"one of the entries for {named}"
        message = f"the baseline is stale: {named} no longer fails; remove it, or run with --update-baseline"
        return replace(result, stale=kinds, message=message)


class Session:
    def __init__(self, settings: Settings, env: Mapping[str, str] | None = None) -> None:
        """`env` is the subject's environment, if it must not have all of ours."""
        self.settings, self.began = settings, time.time()
        self.subject = settings.subject_name
        self.notes: list[str] = []
        self.files = FindingFiles(settings)
        self.interrupted = False
        self.identity = Identity(())
        budget = settings.budget_seconds
        # At least half of a budget goes to searching.
        shrinking = Allowance(budget * settings.workers / 2) if budget else Allowance()
        timeout, seconds = settings.timeout_seconds, PROFILES[settings.profile][1]
        self.ends = budget and self.began + budget
        searching = budget and self.began + budget * (_SEARCH_SHARE if settings.baseline else 1)
        self.limits = Limits(timeout, seconds, searching, shrinking=shrinking)
        # When even the work that a budget does not cut short is given up.
        self._last_moment, self._overran = math.inf, False
        if settings.cwd and not Path(settings.cwd).is_dir():
            raise UsageError(f"cwd is {settings.cwd}: no such folder")
        known = None if settings.spec.startswith(("cmd:", "dsh-core:")) else summaries()  # those name their contracts
        load = partial(
            LoadedSubject, settings.subject or self.subject, settings.cap, settings.suites, known, settings.vary
        )
        cwd = Path(settings.cwd) if settings.cwd else None
        for folder in {Path(), cwd or Path()}:
            env_files.hide_their_secrets(folder)
        self.supervisors = [Supervisor(load, cwd, env) for _ in range(settings.workers)]

    def __enter__(self) -> Self:
        if self.settings.suites:
            self._narrowed(self.settings.suites)  # before a subject is loaded for nothing
        try:
            self.identity = self.supervisors[0].start()
            if budget := self.settings.budget_seconds:
                self._last_moment = max(self.began + budget * _OVERRUN, time.time() + _LEAST_SECONDS)
        except BaseException as error:
            self.__exit__()
            if not isinstance(error, UsageError):
                raise
            hints = [note for note in broken_suites().values() if note not in str(error)]
            names = [name for name, spec in self.settings.others.items() if name != spec]
            if names and not self.settings.name and ":" not in self.subject:
                hints.append(f"the config's subjects are {', '.join(names)}")
            raise UsageError("\n".join([str(error), *hints])) if hints else error from None
        return self

    def __exit__(self, *_: object) -> None:
        for supervisor in self.supervisors:
            supervisor.stop()

    @property
    def versions(self) -> dict[str, str]:
        return {"conformance-kit": __version__, "python": platform.python_version(), **self.identity.versions}

    def suite_names(self) -> list[str]:
        """Raises `NotSelected` rather than give none."""
        if not self.settings.suites:
            self.notes += [note for note in broken_suites().values() if note not in self.notes]
        return self._narrowed(self.settings.suites or [n for n in suite_names() if n in self.identity.contracts])

    def _narrowed(self, names: Iterable[str]) -> list[str]:
        only = self.settings.only
        if not (kept := [name for name in dict.fromkeys(names) if not only or name in only]) and only:
            raise NotSelected(f"{self.subject} does not serve {' or '.join(only)}")
        return kept

    def tester(self, name: str, assumed: JsonObject | None = None) -> Tester:
        suite = get_suite(name)
        if name not in self.identity.contracts:
            raise UsageError(
                f"{self.subject} does not serve {name}, which needs {', '.join(required_methods(suite.contract))}; "
                f"it serves {', '.join(self.identity.contracts)}"
            )
        caps = capabilities(suite, overridden(self.identity.capabilities, assumed or {}))
        return Tester(suite, caps, assumed=assumed or {}, space=self.identity.space)

    def suite_run(self, name: str, wanted: Callable[[str], bool], limits: Limits | None = None) -> SuiteRun:
        tester = self.tester(name)
        ids = frozenset(check.id for check in tester.suite.checks if wanted(check.id))
        return SuiteRun(Campaign(tester, ids, limits or self.limits))

    def save_as_found(self, runs: Iterable[SuiteRun]) -> None:
        for run in runs:
            run.campaign.on_finding = partial(self.files.draft, run.campaign.tester, self.versions)

    def work(self, tasks: Iterable[Task]) -> None:
        """Share the tasks among the workers. Ctrl-C ends them all, and keeps what they have found."""
        if self.interrupted:
            return
        pending, lock = iter(tasks), threading.Lock()
        errors: list[BaseException] = []

        def drain(supervisor: Supervisor, done: Event) -> None:
            try:
                while True:
                    with lock:
                        task = next(pending, None)
                    if task is None:
                        return
                    task(supervisor)
            except Cancelled:
                pass
            except BaseException as error:
                errors.append(error)
                self._cancel()
            finally:
                done.set()

        finished = [Event() for _ in self.supervisors]
        for pair in zip(self.supervisors, finished, strict=True):
            threading.Thread(target=drain, args=pair, daemon=True).start()
        while not all(done.is_set() for done in finished):
            try:
                for done in finished:
                    done.wait(0.2)
                if time.time() > self._last_moment and not (self.interrupted or all(map(Event.is_set, finished))):
                    self.interrupted = self._overran = True
                    self._cancel()
            except KeyboardInterrupt:
                self.interrupted = True
                self._cancel()
        if errors:
            raise errors[0]

    def unless_interrupted(self, work: Callable[[], T], instead: T) -> T:
        """One piece of a command's work on the main thread. Ctrl-C keeps the pieces before it, and skips the rest."""
        try:
            return instead if self.interrupted else work()
        except KeyboardInterrupt:
            self.interrupted = True
            return instead

    def report(self, runs: list[SuiteRun], seed: int | None = None, more: Iterable[CheckResult] = ()) -> Report:
        """Also saves each finding's case and bug report. `more` has results that belong to none of the runs."""
        suites = tuple(map(self._suite_result, runs))
        saved = (self.files.conclude(run.campaign, run.checks(), self.reproduced) for run in runs)
        checks = (*(check for each in saved for check in each), *more)
        for run, suite in zip(runs, suites, strict=True):
            if (refusal := run.campaign.tally.refusal) and suite.refused > suite.cases / 4:
                self.notes.append(f"{suite.name}: many cases were refused, the first with {refusal}")
            if suite.unavailable and (why := run.campaign.tally.unavailable):
                self.notes.append(
                    f"{suite.name}: {plural(suite.unavailable, 'case')} unavailable, the first since {why}"
                )
            if (self.identity.users_code or self.identity.stdio) and (lacked := _lacked(run, checks)):
                self.notes.append(f"{suite.name}: not checked, for lack of a method: {'; '.join(lacked)}")
            if run.campaign.pace.too_slow:
                self.notes.append(f"{suite.name}: {TOO_SLOW}")
        if self.identity.caveat and any(not each.reason for check in checks for each in check.findings):
            self.notes.append(self.identity.caveat)
        if self.identity.has_teardown:  # now, so that the report can tell of its errors
            self.__exit__()
            self.notes += sorted({note for each in self.supervisors for note in each.notes} - set(self.notes))
        incomplete = self.interrupted or any(suite.unproven for suite in suites)
        return Report(
            schema_version=1,
            verdict=overall(checks, strict=self.settings.strict, incomplete=incomplete),
            checks=checks,
            subject=self.subject,
            spec=self.settings.spec if self.settings.name else None,
            default_subject=self.settings.subject is None,
            versions=self.versions,
            profile=None if seed is None else self.settings.profile,
            seed=seed,
            strict=self.settings.strict,
            baseline=self.settings.baseline,
            shard=self.settings.shard_of,
            partial=self.interrupted and not self._overran,
            seconds=round(time.time() - self.began, 3),
            suites=suites,
            notes=tuple(self.notes),
            unsaved=tuple(self.files.errors),
        )

    def conclude(self, checks: Iterable[CheckResult], details: JsonObject) -> Report:
        """A report of results that were decided outside the suites."""
        checks = tuple(checks)
        verdict = overall(checks, strict=False, incomplete=self.interrupted)
        return replace(self.report([]), verdict=verdict, checks=checks, details=details)

    def reproduced(self, tester: Tester, check: str, finding: Finding) -> tuple[Finding, Mapping[str, str]]:
        from conformance.runner.reproduction import reproduce

        case = codec.decode(finding.input, tester.suite.case_type, "case")
        over = self.supervisors[0].cancelled.is_set() or time.time() > self._last_moment
        supervisor = None if over else self.supervisors[0]
        # The calls that lead to a hang are known long before its timeout.
        limit = tester.limit(case, min(self.limits.timeout, 1.0) if finding.kind == HANG else self.limits.timeout)
        made = reproduce(supervisor, self.identity, tester, case, check, finding, limit)
        return replace(finding, snippet=made.snippet, messages=made.messages), self.versions | dict(made.versions)

    def _suite_result(self, run: SuiteRun) -> SuiteResult:
        campaign, tally = run.campaign, run.campaign.tally
        abandoned = sum(waited > 0 for waited in campaign.pace.silences)
        return SuiteResult(
            name=run.name,
            capabilities=codec.encode(campaign.tester.caps),
            cases=campaign.cases + abandoned,
            refused=tally.outcomes["refused"],
            seconds=round(campaign.seconds, 3),
            corpus=run.corpus,
            fixed=run.fixed,
            metrics=run.metrics,
            unproven=(*run.unproven, *self._shortfalls(campaign)),
            crashed=tally.outcomes["crashed"],
            unavailable=tally.outcomes["unavailable"],
            cut_short=tally.outcomes["cut short"] + abandoned,
            ways=self._ways(campaign),
        )

    def _ways(self, campaign: Campaign) -> dict[str, int]:
        space = campaign.tester.space if campaign.tester.suite.takes_options else {}
        return ways(space, campaign.tally.situations) if campaign.generated else {}

    def _shortfalls(self, campaign: Campaign) -> Iterator[str]:
        if self._overran:
            yield "the budget ended before the baseline, the fixed cases and the snapshots were done; raise --budget"
        asked = ways(self.settings.vary, {})
        if never := [way for way, count in self._ways(campaign).items() if way in asked and not count]:
            yield f"no case was judged with {' or '.join(never)}"
        if campaign.exhausted:
            yield f"the search ended early, since the subject timed out, died or broke the protocol {MAX_LOSSES} times"
        if campaign.gave_up:
            yield f"the subject stopped answering, and turns down every case: {campaign.gave_up}"
        suite, listed = campaign.tester.suite, campaign.known.listed
        for check in sorted({suite.no_crash.id, suite.terminates.id} - campaign.wanted):
            failures = campaign.tally.failures.items()
            lost = sum(count for fault, count in failures if fault[0] == check and fault not in listed)
            if lost and campaign.wanted - {suite.snapshot.id}:
                yield f"{plural(lost, 'case')} failed {check}, so no selected check judged them; add it to -k"
        if doubt := campaign.pace.doubt(self.settings.budget_seconds or 0):
            yield doubt
        if fault := campaign.tally.kit_fault:
            path = self.files.save_kit_fault(fault)
            yield f"a fault in conformance-kit, not in the subject, kept a case from being judged; please report {path}"

    def _cancel(self) -> None:
        for supervisor in self.supervisors:
            supervisor.cancelled.set()


def _lacked(run: SuiteRun, results: Iterable[CheckResult]) -> list[str]:
    """The checks that were not claimed, each with the optional method that it needs."""
    unclaimed = {each.id for each in results if each.verdict == "NOT_CLAIMED"}
    needs = {each.id: each.claimed_by or "" for each in run.campaign.tester.suite.checks if each.id in unclaimed}
    methods = {id.partition(".")[2]: words.removeprefix(_HAS) for id, words in needs.items() if words.startswith(_HAS)}
    return [check if check == method else f"{check} ({method})" for check, method in methods.items()]
