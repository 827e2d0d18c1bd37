import pytest

from conformance.engine.errors import UsageError
from conformance.engine.results import CheckResult, Finding, Report
from conformance.reports.markdown import markdown_summary
from conformance.reports.merge import compare
from conformance.runner.saving import save_reports
from conformance.runner.settings import Settings

GOOD = Report(1, "PASS", (CheckResult("s.a", "must", "PASS"), CheckResult("s.b", "must", "PASS")), "good")


def bad(*findings):
    return Report(1, "FAIL", (GOOD.checks[0], CheckResult("s.b", "must", "FAIL", findings=findings)), "bad")


def test_only_what_needs_attention_is_listed():
    report = bad(Finding("k", "too long", shown=("size=1",), replay="conformance replay x"))
    summary = markdown_summary(report)
    assert "input   size=1\ngot     too long\nreplay  conformance replay x" in summary
    assert "s.a" not in summary
    assert "| `s.b` | PASS | FAIL |" in markdown_summary(compare([GOOD, report]))


def test_a_pass_against_a_scripted_model_says_so():
    assert "scripted" in markdown_summary(
        Report(1, "PASS", (CheckResult("s.a", "must", "PASS", provenance="scripted"),))
    )


def test_a_huge_report_fits_a_step_summary_and_new_findings_come_first():
    known = Finding("k", ("x" * 500 + "\n") * 100, reason="reported")
    summary = markdown_summary(bad(*[known] * 99, Finding("k", "a new one")))
    assert len(summary.encode()) < 2**20
    assert "a new one" in summary and "80 more findings" in summary


def test_the_step_summary_is_added_to_and_other_files_are_replaced(tmp_path, monkeypatch):
    step, other = tmp_path / "step", tmp_path / "other.md"
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(step))
    for path in (step, other):
        path.write_text("earlier")
        save_reports(GOOD, Settings(markdown=str(path)))
    assert step.read_text().startswith("earlier\n## Conformance: PASS")
    assert other.read_text().startswith("## Conformance: PASS")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path))
    with pytest.raises(UsageError, match="cannot be written"):
        save_reports(GOOD, Settings(markdown=str(tmp_path)))
