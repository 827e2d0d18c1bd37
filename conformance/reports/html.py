"""One HTML page that needs nothing else: no script, and nothing to fetch."""

from urllib.parse import quote

from conformance.contracts.values import Json, JsonObject
from conformance.engine.display import plural, show, visible
from conformance.engine.files import json_text
from conformance.engine.results import Finding, Report
from conformance.engine.suite import TextSuite
from conformance.register import all_suites
from conformance.reports.merge import Comparison
from conformance.reports.wording import (
    by_urgency,
    case_counts,
    excused,
    finding_notes,
    label,
    rounded,
    severity,
    titled,
    verdict_words,
)


def html_page(result: Report | Comparison) -> str:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("conformance.reports"),
        autoescape=True,
        finalize=_as_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        by_urgency=by_urgency,
        case_counts=case_counts,
        drawing=_drawing,
        excused=excused,
        finding_notes=finding_notes,
        label=label,
        plural=plural,
        severity=severity,
        titled=titled,
        verdict_words=verdict_words,
    )
    environment.filters.update(
        anchor=_anchor, figure=_figure, json_lines=lambda value: json_text(value).rstrip().split("\n")
    )
    reports = result.reports if isinstance(result, Comparison) else result.parts
    return environment.get_template("page.html").render(
        verdict=result.verdict,
        comparison=result if isinstance(result, Comparison) else None,
        project=result if isinstance(result, Report) and result.subjects else None,
        reports=reports,
        columns=[{check.id: check for check in report.checks} for report in reports],
        check_ids=list(dict.fromkeys(check.id for report in reports for check in report.checks)),
    )


def _drawing(name: str, finding: Finding, capabilities: JsonObject) -> object:
    suites = (suite for suite in all_suites() if suite.name == name and isinstance(suite, TextSuite))
    return next((suite.picture(finding, capabilities) for suite in suites), None)


def _as_text(value: object) -> object:
    """Autoescaping deals with markup; this deals with control characters, in every value that a template prints."""
    return value if hasattr(value, "__html__") else visible(str(value))


def _anchor(check_id: str) -> str:
    """Jinja's `urlencode` raises on a lone surrogate."""
    return quote(check_id, errors="backslashreplace")


def _figure(value: Json) -> str:
    return value if isinstance(value, str) else show(rounded(value), 400)
