"""One command over all the subjects of a config: one report, and one exit status."""

import time
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from conformance.engine.errors import UsageError
from conformance.engine.results import Report, joined
from conformance.runner.interruption import empty_report
from conformance.runner.loading import Project
from conformance.runner.run import chosen_seed, selected_runs
from conformance.runner.session import NotSelected, Session
from conformance.runner.settings import Settings


def for_each(project: Project, command: Callable[[Settings], Report]) -> Report:
    """A subject that cannot be run gets its error in the report, and the others go on."""
    if not project.has_tables:
        return command(project.subjects[0])
    whole, began, reports = project.whole, time.time(), list[Report]()
    drawn = chosen_seed(replace(whole, seed="random"))
    subjects = [replace(each, drawn=drawn) for each in in_shard(project)]
    for index, settings in enumerate(subjects):
        if (budget := whole.budget_seconds) and settings.budget == whole.budget:
            share = (began + budget - time.time()) / (len(subjects) - index)
            settings = replace(settings, budget=round(max(share, budget / len(subjects) / 2, 0.001), 3))
        try:
            reports.append(empty_report(settings) if any(each.partial for each in reports) else command(settings))
        except UsageError as error:
            if not settings.together:
                raise
            if not isinstance(error, NotSelected):
                reports.append(replace(empty_report(settings), partial=False, notes=(), error=str(error)))
    if not reports:
        raise nothing_selected(project)
    return replace(joined(reports), shard=whole.shard_of, seconds=round(time.time() - began, 3))


def in_shard(project: Project) -> Iterator[Settings]:
    """The suites of all subjects are dealt out in turn. Each subject is loaded to learn which it serves."""
    for settings in project.subjects:
        if settings.together:
            settings.check_k(())  # here, a typo is one error and not one for each subject
    if not (shard := project.whole.shard_of) or len(project.subjects) == 1:
        yield from project.subjects
        return
    (index, count), dealt = shard, 0
    for settings in project.subjects:
        try:
            with Session(replace(settings, jobs=1, shard=None)) as session:
                suites = len(selected_runs(session))
        except NotSelected:
            continue
        except UsageError:  # every shard reports it, since none can know whose it is
            dealt += 1
            yield settings
            continue
        if (first := (index - 1 - dealt) % count) < suites:
            yield replace(settings, shard=f"{first + 1}/{count}")
        dealt += suites
    if count > dealt > 0:
        raise UsageError(f"--shard splits by subject and suite, and this run has {dealt}; use at most that many shards")


def nothing_selected(project: Project) -> UsageError:
    whole, names = project.whole, ", ".join(each.subject_name for each in project.subjects)
    wanted = [*project.subjects[0].only, *[f'a check that -k "{whole.k}" selects'] * bool(whole.k)]
    return UsageError(f"none of the config's subjects ({names}) serves {' or '.join(wanted)}")
