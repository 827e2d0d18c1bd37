from conformance.engine.results import CheckResult, Finding, Report
from conformance.reports.terminal import print_report


def test_known_failures_and_many_changed_snapshots_are_short_unless_verbose(capsys):
    changed = tuple(Finding("changed", f"field {number}") for number in range(5))
    known = (Finding("violation", "too long", reason="by design"),)
    checks = (
        CheckResult("chunking.snapshot", "must", "FAIL", findings=changed),
        CheckResult("chunking.size-bound", "must", "FAIL", findings=known),
    )
    report = Report(1, "FAIL", checks, "mine")
    print_report(report)
    short = capsys.readouterr().out
    assert "field 2" in short and "field 3" not in short and "and 2 more" in short
    assert "KNOWN chunking.size-bound   by design" in short and "too long" not in short
    print_report(report, verbose=True)
    full = capsys.readouterr().out
    assert "field 4" in full and "too long" in full and " more" not in full


def test_a_reason_that_many_checks_share_is_given_once(capsys):
    checks = [CheckResult(f"chunking.{name}", "must", "UNPROVEN", message="it crashed") for name in "abcd"]
    print_report(Report(1, "UNPROVEN", (*checks, CheckResult("digest.e", "must", "UNPROVEN", message="other")), "mine"))
    assert capsys.readouterr().out.startswith("UNPROVEN digest.e   other\nUNPROVEN 4 checks   it crashed\n")
