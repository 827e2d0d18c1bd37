"""The Markdown bug report that lies beside each saved case."""

import re
import textwrap
from collections.abc import Mapping

from conformance.contracts.values import JsonObject
from conformance.engine.display import show, visible
from conformance.engine.results import CheckResult, Finding
from conformance.reports.wording import finding_lines, finding_notes

_OBSERVED_LINES = 20
_WIDTH = 110


def bug_report(
    check: CheckResult,
    finding: Finding,
    subject: str,
    versions: Mapping[str, str],
    capabilities: JsonObject,
    others: Mapping[tuple[str, str], Finding] | None = None,
) -> str:
    """`others` are the findings that have the same cause, by check and kind."""
    pins = " ".join(f"{name}=={version}" for name, version in versions.items())
    setting = [f"subject: {subject}", *textwrap.wrap(pins, _WIDTH, break_on_hyphens=False)]
    observed = [f"{key}: {show(each, 1000)}" for key, each in (finding.observed or {}).items()]
    if len(observed) > _OBSERVED_LINES:
        observed[_OBSERVED_LINES:] = ["…"]
    sections = {
        "Smallest input": list(finding.shown),
        "Got": finding.message.split("\n"),
        "Also fails": [
            line for (id, kind), other in (others or {}).items() for line in (f"{id} ({kind})", *finding_lines(other))
        ],
        "Observed": observed,
        "The subject printed": finding.output.splitlines(),
        "Replay": [finding.replay] if finding.replay else [],
        "Messages to send, one a line": list(finding.messages),
        "Versions": setting + ([f"capabilities: {show(capabilities, 1000)}"] if capabilities else []),
    }
    parts = [f"# {visible(check.id)}", f"**Wanted** ({check.level}): {visible(check.rule)}"]
    parts += [f"## Note\n\n{fenced(notes)}" for notes in [finding_notes(finding)] if notes]
    parts += [f"## {title}\n\n{fenced(lines)}" for title, lines in sections.items() if lines]
    if finding.snippet:
        parts.append(f"## Without the kit\n\n{fenced(finding.snippet.splitlines(), 'python')}")
    return "\n\n".join(parts) + "\n"


def fenced(lines: list[str], language: str = "text") -> str:
    """A code block that nothing inside it can end."""
    text = "\n".join(map(visible, lines))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
