"""How a command shows its progress, and ends with its report."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, NoReturn

import typer

from conformance.engine.errors import UsageError

if TYPE_CHECKING:
    from conformance.engine.results import Report
    from conformance.runner.run import Watcher
    from conformance.runner.session import SuiteRun
    from conformance.runner.settings import Settings

INTERRUPTED = 130
# Without a terminal to redraw, progress is a line now and then.
_LOG_SECONDS = 10


def finish(report: "Report", settings: "Settings", *, verbose: bool = False, stored: bool = False) -> NoReturn:
    """A `stored` report was read from files: if it is partial, it is not this command that was interrupted."""
    from conformance.engine.redaction import redacted
    from conformance.reports.terminal import print_report
    from conformance.runner.saving import save_reports

    report = redacted(report)
    errors = list(() if stored else report.unsaved)
    errors += [f"{each.subject}: {each.error}" for each in report.subjects if each.error]
    try:
        save_reports(report, settings)
    except UsageError as error:
        errors.append(str(error))
    finally:
        print_report(report, verbose=verbose)
    if errors:
        raise UsageError("\n".join(errors))
    raise typer.Exit(INTERRUPTED if report.partial and not stored else report.exit_status)


@contextmanager
def progress() -> Iterator["Watcher"]:
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    from conformance.reports.terminal import console

    live = sys.stderr.isatty()
    columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    bars = Progress(*columns, console=console(stderr=True), transient=True, auto_refresh=False, disable=not live)
    watched: list[tuple[SuiteRun, int | None]] = []
    over = threading.Event()

    def poll() -> None:
        while not over.wait(0.2 if live else _LOG_SECONDS):
            for index, (run, planned) in enumerate(watched):
                if index == len(bars.task_ids):
                    bars.add_task(run.name, total=planned)
                found = len(run.campaign.tally.findings)
                words = run.name + (f" ({found} found)" if found else "")
                done = min(run.done, planned or sys.maxsize)
                bars.update(bars.task_ids[index], completed=done, description=words, refresh=True)
            if watched and not live:
                latest = {run.name: run.done for run, _ in watched}
                print("…", ", ".join(f"{name} {done:,}" for name, done in latest.items()), "cases", file=sys.stderr)

    poller = threading.Thread(target=poll, daemon=True)
    if live:
        bars.start()
    poller.start()
    try:
        yield watched.extend
    finally:
        over.set()
        poller.join()
        if live:
            with suppress(OSError):  # after SIGHUP there is no terminal
                bars.stop()
