"""Writing reports to disk, and the command lines that they hold."""

import json
import os
import shlex
import subprocess
from pathlib import Path

from conformance.engine import codec
from conformance.engine.errors import UsageError
from conformance.engine.files import json_text, write_text
from conformance.engine.machine_paths import relative
from conformance.engine.results import Report
from conformance.reports import FORMATS
from conformance.reports.merge import Comparison
from conformance.runner.interruption import finishing
from conformance.runner.outputs import is_step_summary
from conformance.runner.settings import Settings
from conformance.runner.vary import vary_words


@finishing()
def save_reports(report: Report | Comparison, settings: Settings) -> None:
    """One file that cannot be written does not stop the others."""
    errors = []
    for name in FORMATS:
        try:
            if path := getattr(settings, name):
                _save(name, Path(path), report)
        except UsageError as error:
            errors.append(f"--{name} {error}; name another file")
    if errors:
        raise UsageError("\n".join(errors))


def _save(name: str, path: Path, report: Report | Comparison) -> None:
    if name == "json":
        write_text(path, json_text(codec.encode(report)))
    elif name == "junit" and isinstance(report, Report):
        from conformance.reports.junit import junit_xml

        write_text(path, junit_xml(report))
    elif name == "html":
        from conformance.reports.html import html_page

        write_text(path, html_page(report))
    elif name == "markdown":
        from conformance.reports.markdown import markdown_summary

        _save_summary(path, markdown_summary(report))


def _save_summary(path: Path, text: str) -> None:
    if not is_step_summary(str(path)):
        write_text(path, text)
        return
    try:
        with path.open("ab") as file:
            file.write(f"\n{text}\n".encode())
    except OSError as error:
        raise UsageError(f"{path}: cannot be written: {error.strerror}") from None


def command(settings: Settings, *words: str) -> str:
    """A command line for the same subject, since a case file never chooses the program that is run."""
    line = ["conformance", *(relative(word) if Path(word).is_absolute() else word for word in words)]
    if settings.config:
        line += ["--config", relative(settings.config)]
    # The config file has its subject unmasked, so without the flag the line runs as it is.
    if settings.name or (settings.subject and not (settings.cwd and settings.spec != settings.subject)):
        line += ["--subject", settings.subject_name]
    for key, value in settings.cap.items():
        line += ["--cap", settings.name_of(f"{key}={value if isinstance(value, str) else json.dumps(value)}")]
    for name, values in settings.vary.items():
        line += ["--vary", vary_words(name, values)]
    if settings.timeout_seconds != Settings().timeout_seconds:
        line += ["--timeout", f"{settings.timeout_seconds:f}".rstrip("0").rstrip(".") + "s"]
    return subprocess.list2cmdline(line) if os.name == "nt" else shlex.join(line)
