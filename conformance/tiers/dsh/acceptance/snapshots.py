"""`snapshot`, over the suites and the acceptance decision together."""

from msgspec.structs import replace

from conformance.engine.errors import UsageError, suggest
from conformance.engine.results import Report
from conformance.reports.merge import merge_all
from conformance.runner import run
from conformance.runner.interruption import interruptible
from conformance.runner.settings import Settings
from conformance.suites import METHODS

NAME = "acceptance"


@interruptible
def snapshot(settings: Settings, *, update: bool = False) -> Report:
    """The decision is included if it is named, or if nothing is named and the subject serves learning."""
    if unknown := next((name for name in settings.suites if name not in (*METHODS, NAME)), None):
        raise UsageError(f'there is no suite "{unknown}"; {suggest(unknown, [*METHODS, NAME])}')
    suites = tuple(name for name in settings.suites if name != NAME)
    reports = (
        [run.snapshot(replace(settings, suites=suites), update=update, fixtures_read=NAME in settings.suites)]
        if suites or not settings.suites
        else []
    )
    served = any(suite.name == "learning" for report in reports for suite in report.suites)
    halted = any(report.partial or (update and report.verdict == "FAIL") for report in reports)
    if not halted and (NAME in settings.suites or (served and not settings.suites and not settings.fixtures)):
        from conformance.tiers.dsh.acceptance.decision import SNAPSHOT, acceptance

        report = acceptance(settings, without_snapshots="UNPROVEN", update_snapshots=update)
        failed = tuple(check for check in report.checks if update and check.verdict == "FAIL")
        checks = failed or tuple(check for check in report.checks if check.id == SNAPSHOT.id) or report.checks
        reports.append(replace(report, checks=checks, details={}))
    return merge_all(reports)[0]
