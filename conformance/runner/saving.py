"""Writing findings and reports to disk. Names come from content, so two runs can share a folder."""

import json
import os
import shlex
import subprocess
from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from conformance.contracts.values import JsonObject
from conformance.engine import codec
from conformance.engine.errors import UsageError
from conformance.engine.files import json_text, short_hash, write_text
from conformance.engine.results import CheckResult, Finding, Report, SavedCase
from conformance.reports.bugs import bug_report
from conformance.reports.merge import Comparison
from conformance.runner.interruption import finishing
from conformance.runner.settings import Settings


def save_findings(
    check: CheckResult, settings: Settings, versions: Mapping[str, str], capabilities: JsonObject
) -> CheckResult:
    subject = settings.subject_name

    def save(finding: Finding) -> Finding:
        if finding.input is None:
            return finding
        case = SavedCase(
            check.suite,
            finding.input,
            1,
            check.id,
            finding.kind,
            finding.message,
            subject,
            capabilities,
            finding.reproduced,
        )
        path = _out(settings) / f"{check.id}-{short_hash([finding.input, finding.kind, subject, capabilities])}.json"
        strict = ["--strict"] if check.level == "should" else []
        finding = replace(
            finding, case=str(path.resolve()), replay=command(settings, "replay", path.as_posix(), *strict)
        )
        write_text(path, json_text({"schemaVersion": 1} | codec.encode(case)))
        write_text(path.with_suffix(".md"), bug_report(check, finding, subject, versions, capabilities))
        return finding

    findings = tuple(map(save, check.findings))
    return replace(check, findings=findings, case=findings[0].case if findings else None)


def save_kit_fault(details: str, settings: Settings) -> Path:
    path = _out(settings) / f"kit-fault-{short_hash(details)}.txt"
    write_text(path, details)
    return path


@finishing()
def save_reports(report: Report | Comparison, settings: Settings) -> None:
    if settings.json:
        write_text(Path(settings.json), json_text(codec.encode(report)))
    if settings.junit and isinstance(report, Report):
        from conformance.reports.junit import junit_xml

        write_text(Path(settings.junit), junit_xml(report))
    if settings.html:
        from conformance.reports.html import html_page

        write_text(Path(settings.html), html_page(report))
    if settings.markdown:
        from conformance.reports.markdown import markdown_summary

        _save_summary(Path(settings.markdown), markdown_summary(report))


def _save_summary(path: Path, text: str) -> None:
    """Every command of a GitHub step shares the step's summary, so that file is added to and not replaced."""
    shared = os.environ.get("GITHUB_STEP_SUMMARY")
    if not shared or Path(shared).resolve() != path.resolve():
        write_text(path, text)
        return
    try:
        with path.open("ab") as file:
            file.write(f"\n{text}\n".encode())
    except OSError as error:
        raise UsageError(f"{path}: cannot be written: {error.strerror}") from None


def command(settings: Settings, *words: str) -> str:
    """A command line for the same subject, since a case file never chooses the program that is run."""
    line = ["conformance", *words, *(["--subject", settings.subject] if settings.subject else [])]
    for key, value in settings.cap.items():
        line += ["--cap", f"{key}={value if isinstance(value, str) else json.dumps(value)}"]
    return subprocess.list2cmdline(line) if os.name == "nt" else shlex.join(line)


def _out(settings: Settings) -> Path:
    out = Path(settings.out)
    # Only a folder of our own is made to ignore itself: the user may have named one that holds their files.
    if not out.is_dir() or not any(out.iterdir()):
        write_text(out / ".gitignore", "*\n")
    return out
