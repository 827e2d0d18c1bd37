"""One run for each suite, which all its tests share, also across xdist's workers."""

import hashlib
from collections.abc import Sequence
from contextlib import chdir, suppress
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout
from msgspec.structs import replace

from conformance.contracts.values import Value
from conformance.engine import codec
from conformance.engine.errors import UsageError
from conformance.engine.files import json_text, write_text
from conformance.engine.redaction import redacted
from conformance.engine.results import Report
from conformance.pytest_plugin.plan import Planned
from conformance.register import get_suite
from conformance.runner.run import run, snapshot
from conformance.runner.session import NotSelected
from conformance.runner.settings import Settings


class Ran(Value):
    report: Report | None = None
    # What `--snapshot-update` did.
    update: Report | None = None
    unclaimed: str = ""
    error: str = ""


def shared_run(test: Planned, selected: Sequence[Planned], folder: Path, *, update: bool) -> Ran:
    """Whoever comes first runs the suite, for the checks in `selected`. The others read its report."""

    def see_to(unit: Planned, *, wait: bool) -> Path:
        settings = _narrowed(unit, selected)
        path = _file(folder, msgspec.json.encode(settings), ".json")
        with suppress(Timeout), FileLock(path.with_suffix(".lock"), timeout=-1 if wait else 0):
            if not path.exists():
                with chdir(unit.plan.root):
                    ran = _run(settings, update and settings.selects(get_suite(unit.suite).snapshot.id))
                write_text(path, json_text(codec.encode(ran)))
        return path

    path = see_to(test, wait=False)
    # xdist gives neighbouring tests to all workers. Rather than wait for one suite, the others run further ones.
    for other in {(each.plan, each.suite): each for each in selected if not each.error}.values():
        if path.exists():
            break
        see_to(other, wait=False)
    return codec.read(see_to(test, wait=True), Ran)


def first_to_meet(error: str, node_id: str, folder: Path) -> str:
    """The one test that reports this error, however many tests it stops."""
    path = _file(folder, ascii(error).encode(), ".error")
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            write_text(path, node_id)
        return path.read_text(encoding="utf-8")


def _run(settings: Settings, update: bool) -> Ran:
    updated = None
    try:
        updated = _whole(snapshot(settings, update=True)) if update else None
        return Ran(_whole(run(settings)), updated)
    except NotSelected as error:  # under pytest, `-k` may well leave one suite with only such checks
        return Ran(None, updated, unclaimed=str(error))
    except UsageError as error:
        return Ran(error=str(error))


def _whole(report: Report) -> Report:
    if report.partial:  # the runner catches Ctrl-C, to end its workers
        raise KeyboardInterrupt
    return redacted(report)


def _narrowed(test: Planned, selected: Sequence[Planned]) -> Settings:
    plan, known = test.plan, [check.id for check in get_suite(test.suite).checks]
    ids = {test.id} | {each.id for each in selected if each.plan is plan and each.suite == test.suite}
    # `k` matches parts of ids, and one id may be part of another.
    exact = (" and not ".join([id, *(other for other in known if id in other != id)]) for id in sorted(ids))
    budget = plan.settings.budget_seconds
    sharing = (
        each for each in selected if each.plan is plan or (plan.settings.together and each.plan.settings.together)
    )
    shares = len({(plan, test.suite), *((each.plan, each.suite) for each in sharing)})

    def passes_on(readers: frozenset[str]) -> bool:
        """A folder that no suite reads is kept for the runner to refuse, unless another shard may read it."""
        return test.suite in readers or not (readers or plan.settings.shard)

    return replace(
        plan.settings,
        suites=(test.suite,),
        k=None if ids == set(known) else ",".join(exact),
        budget=budget and max(0.001, round(budget / shares, 3)),
        corpus=plan.settings.corpus if passes_on(plan.readers) else None,
        fixtures=plan.settings.fixtures if passes_on(plan.fixture_readers) else None,
        shard=None,
        only=(),
    )


def _file(folder: Path, key: bytes, suffix: str) -> Path:
    return folder / f"conformance-{hashlib.sha256(key).hexdigest()[:16]}{suffix}"
