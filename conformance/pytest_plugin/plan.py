"""From the arguments of `checks()` to one planned test for each check."""

import os
import sys
import warnings
from collections.abc import Mapping
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from msgspec.structs import replace

from conformance.engine.errors import UsageError
from conformance.pytest_plugin import ConformanceWarning
from conformance.reports import FORMATS
from conformance.runner.fixed import FixedRun
from conformance.runner.loading import load_project
from conformance.runner.locking import unserved_snapshots
from conformance.runner.project import in_shard, nothing_selected
from conformance.runner.run import selected_runs
from conformance.runner.session import NotSelected, Session
from conformance.runner.settings import Settings


@dataclass(frozen=True, eq=False)
class Plan:
    """One subject of a call of `checks()`. Relative paths in its settings start at `root`."""

    root: Path
    settings: Settings
    # The suites that have a use for `corpus`.
    readers: frozenset[str] = frozenset()
    # The suites that have a use for `fixtures`.
    fixture_readers: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Planned:
    plan: Plan
    suite: str
    id: str
    # Why its subject could not be loaded.
    error: str = ""

    def __repr__(self) -> str:
        settings = self.plan.settings
        return f"{settings.subject_name}-{self.id}" if settings.name or settings.together else self.id


def plan_checks(given: Mapping[str, object], root: Path) -> list[Planned]:
    """Loads the subject, in a worker, since only it knows which contracts it serves."""
    options = {key: os.fspath(value) if isinstance(value, os.PathLike) else value for key, value in given.items()}
    if key := next((key for key in FORMATS if options.get(key)), None):
        raise UsageError(f"checks() writes no {key} report; use pytest's --junitxml, or conformance run --{key}")
    for key in ("suites", "window"):
        if isinstance(options.get(key), str):
            options[key] = [options[key]]
    if not isinstance(subject := options.get("subject"), str | None):
        options |= {"subject": spec_of(subject, root), "cwd": str(root)}
    with chdir(root):
        project = load_project(options)
        planned = [test for settings in in_shard(project) for test in _planned_or_lost(settings, root)]
    if not planned:
        raise nothing_selected(project)
    return planned


def _planned_or_lost(settings: Settings, root: Path) -> list[Planned]:
    """Among several subjects, one that cannot be loaded is one failing test."""
    try:
        return _planned(settings, root)
    except UsageError as error:
        if not settings.together:
            raise
        return [] if isinstance(error, NotSelected) else [Planned(Plan(root, settings), "", "loads", str(error))]


def _planned(settings: Settings, root: Path) -> list[Planned]:
    with Session(replace(settings, jobs=1)) as session:
        runs = selected_runs(session)
        with_fixtures = frozenset(
            each.name for each in runs if settings.fixtures and FixedRun(session, each).reads_fixtures
        )
        for check in unserved_snapshots(session):
            if check.verdict == "FAIL":
                raise UsageError(check.message)
            warnings.warn(ConformanceWarning(check.message), stacklevel=1)
    plan = Plan(root, settings, frozenset(each.name for each in runs if each.reads_files), with_fixtures)
    return [
        Planned(plan, each.name, check.id)
        for each in runs
        for check in each.campaign.tester.suite.checks
        if check.id in each.campaign.wanted
    ]


def spec_of(subject: object, root: Path) -> str:
    """The `py:` spec by which another process finds the same function, class or module."""
    if isinstance(subject, ModuleType):
        return f"py:{_location(subject, root)}"
    module, name = sys.modules.get(getattr(subject, "__module__", "")), getattr(subject, "__qualname__", "")
    found: object = module
    for key in name.split("."):
        found = getattr(found, key, None)
    if not module or found is not subject:
        raise UsageError(
            f"the subject {name or type(subject).__name__ + '(…)'} cannot be imported by name, and it runs in another "
            'process; give a module-level function or class, or a spec such as "py:package.module:name"'
        )
    return f"py:{_location(module, root)}:{name}"


def _location(module: ModuleType, root: Path) -> str:
    path = Path(getattr(module, "__file__", None) or "")
    # A package's module may have relative imports. An installed one has a path that differs between machines.
    if path.suffix != ".py" or path.with_name("__init__.py").exists() or "site-packages" in path.parts:
        return module.__name__
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
