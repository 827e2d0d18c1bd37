"""From a check's verdict to its test's outcome."""

import warnings
from typing import NoReturn

import pytest

from conformance.engine.display import plural, visible
from conformance.engine.errors import UsageError
from conformance.engine.results import CheckResult, Report
from conformance.pytest_plugin import PARAMETER, ConformanceWarning
from conformance.pytest_plugin.plan import Planned
from conformance.pytest_plugin.running import Ran, first_to_meet, shared_run
from conformance.register import get_suite
from conformance.reports.wording import finding_lines, label, severity


def conclude(test: Planned, request: pytest.FixtureRequest, temporary: pytest.TempPathFactory) -> None:
    __tracebackhide__ = True
    if test.error:
        _fail(f"error: {test.error}")
    config, base = request.config, temporary.getbasetemp()
    # Each xdist worker has a folder of its own inside the run's, and holds the whole selection.
    folder = base.parent if hasattr(config, "workerinput") else base
    calls = (item.callspec.params for item in request.session.items if hasattr(item, "callspec"))
    selected = [each for params in calls if isinstance(each := params.get(PARAMETER), Planned)]
    update = config.getoption("update_snapshots", False) and not config.getoption("update_new_snapshots_only", False)
    try:
        ran = shared_run(test, selected, folder, update=update)
    except UsageError as error:
        ran = Ran(error=str(error))
    if ran.error:
        if (first := first_to_meet(ran.error, request.node.nodeid, folder)) != request.node.nodeid:
            pytest.skip(f"not run: see the error of {first}")
        _fail(f"error: {ran.error}")
    if ran.update and ran.update.verdict != "PASS" and test.id == get_suite(test.suite).snapshot.id:
        failed = (_described(ran.update, check) for check in ran.update.checks if check.verdict != "PASS")
        _fail("\n".join([*ran.update.notes, *failed, *_unproven(ran.update)]))
    if not ran.report:
        pytest.skip(ran.unclaimed)
    _judge(ran.report, next(check for check in ran.report.checks if check.id == test.id))


def _judge(report: Report, check: CheckResult) -> None:
    __tracebackhide__ = True
    # What a suite could not do belongs to no check, so one of its tests stands for it.
    stand_in = next((each for each in report.checks if each.verdict == "PASS"), report.checks[0])
    reasons = _unproven(report) if check is stand_in else []
    if report.blocks(check) or check.verdict == "UNPROVEN":
        reasons.insert(0, _described(report, check))
    if reasons:
        _fail("\n".join([*reasons, *report.unsaved, f"  seed    {report.seed}"]))
    if check.known:
        excused = plural(sum(finding.cases for finding in check.findings), "case")
        pytest.xfail(f"in the baseline: {visible(check.message)} ({excused} excused)")
    if check.verdict == "FAIL":
        warnings.warn(ConformanceWarning(_described(report, check)), stacklevel=1)
    if check.verdict == "NOT_CLAIMED":
        pytest.skip(check.message or "not claimed")


def _described(report: Report, check: CheckResult) -> str:
    lines = [f"{label(report, check)} {check.id}   {visible(check.message)}"] * bool(check.stale or not check.findings)
    for finding in sorted(check.findings, key=lambda each: bool(each.reason)):
        word = "KNOWN" if finding.reason else severity(report, check)
        lines += [f"{word} {check.id}   {check.rule}", *finding_lines(finding)]
    return "\n".join(lines)


def _unproven(report: Report) -> list[str]:
    return [f"UNPROVEN {suite.name}: {visible(reason)}" for suite in report.suites for reason in suite.unproven]


def _fail(message: str) -> NoReturn:
    __tracebackhide__ = True
    pytest.fail(message, pytrace=False)
