"""`snapshot`, over the suites and what the tiers add."""

from msgspec.structs import replace

from conformance.engine.errors import UsageError, suggest
from conformance.engine.results import Report
from conformance.reports.merge import merge_all
from conformance.runner import run
from conformance.runner.interruption import interruptible
from conformance.runner.settings import Settings
from conformance.suites import suite_names
from conformance.tiers import registered
from conformance.tiers.outcome import Snapshot


@interruptible
def snapshot(settings: Settings, *, update: bool = False, watch: run.Watcher | None = None) -> Report:
    added: dict[str, Snapshot] = registered("snapshots")
    known = [*suite_names(), *added]
    if unknown := next((name for name in settings.suites if name not in known), None):
        raise UsageError(f'there is no suite "{unknown}"; {suggest(unknown, known)}')
    suites = tuple(name for name in settings.suites if name not in added)
    chosen, reports = [name for name in added if name in settings.suites], []
    if suites or not chosen:
        reports.append(
            report := run.snapshot(
                replace(settings, suites=suites), update=update, fixtures_read=bool(chosen), watch=watch
            )
        )
        if report.partial or (update and report.verdict == "FAIL"):
            chosen = []
        elif not settings.suites and not settings.fixtures:
            chosen = [name for name in added if any(suite.name == added[name].suite for suite in report.suites)]
    return merge_all([*reports, *(added[name].run(settings, update) for name in chosen)])[0]
