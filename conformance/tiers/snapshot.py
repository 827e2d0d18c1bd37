"""`snapshot`, over the suites and the release decision."""

from msgspec.structs import replace

from conformance.engine.errors import UsageError, suggest
from conformance.engine.results import Report
from conformance.register import suite_names
from conformance.reports.merge import merge_all
from conformance.runner import run
from conformance.runner.interruption import interruptible
from conformance.runner.settings import Settings
from conformance.tiers.dsh.acceptance import decision

_DECISION = "acceptance"


@interruptible
def snapshot(settings: Settings, *, update: bool = False, watch: run.Watcher | None = None) -> Report:
    known = [*suite_names(), _DECISION]
    if unknown := next((name for name in settings.suites if name not in known), None):
        raise UsageError(f'there is no suite "{unknown}"; {suggest(unknown, known)}')
    suites = tuple(name for name in settings.suites if name != _DECISION)
    decide, reports = _DECISION in settings.suites, []
    if suites or not decide:
        report = run.snapshot(replace(settings, suites=suites), update=update, fixtures_read=decide, watch=watch)
        reports.append(report)
        if report.partial or (update and report.verdict == "FAIL"):
            decide = False
        elif not (settings.suites or settings.only or settings.fixtures):
            decide = any(suite.name == "learning" for suite in report.suites)
    if decide:
        reports.append(decision.snapshot(settings, update))
    return merge_all(reports)[0]
