"""Writes docs/findings.md and docs/scoreboard.html from docs/findings.json and the baselines."""

from findings import BY_DESIGN, ROOT, Finding, Preset, read
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from conformance.register import all_suites
from conformance.reports.markdown import code_span, table

LEVELS = {check.id: check.level for suite in all_suites() for check in suite.checks}
INTRODUCTION = """# Findings

What the kit finds in the [presets](libraries.md)' libraries. `python tools/scoreboard.py` writes this page and the
[scoreboard](scoreboard.html), which also has each case, from [findings.json](findings.json) and the
[baselines](../baselines/libraries). The reasons are model-labelled. No maintainer has confirmed one that has no report.
Where no promise of the library is cited, it is the kit's contract that asks for more.

## Presets

A check that is not named passes, or is not claimed. Presets claim different things, so a count is no ranking.
"""


def failed(preset: Preset) -> list[list[str]]:
    """The checks that fail, that warn, and that do either only by design."""
    columns: list[list[str]] = [[], [], []]
    for check in sorted({entry.check for entry in preset.known}):
        by_design = all(entry.reason.startswith(BY_DESIGN) for entry in preset.known if entry.check == check)
        columns[2 if by_design else LEVELS[check] != "must"].append(check.partition(".")[2])
    return columns


def promise(finding: Finding) -> str:
    return f"{BY_DESIGN}. {finding.promise}" if finding.by_design else finding.promise or "None cited"


def markdown() -> str:
    found = read()
    presets = [
        [
            code_span(" --cap ".join([preset.subject, *preset.caps])),
            f"{preset.library} {preset.release}",
            *(", ".join(map(code_span, names)) for names in failed(preset)),
        ]
        for preset in found.presets
    ]
    parts = [INTRODUCTION, table(["Preset", "Release", "Fails", "Warns", BY_DESIGN], presets), ""]
    for suite in all_suites():
        rows = [
            [f"{each.library} {each.release}", each.what, promise(each), each.report or "", each.fixed_in or ""]
            for each in found.findings
            if each.suite == suite.name
        ]
        head = ["Release", "What happens", "Its promise", "Earlier report", "Fixed by"]
        parts += [f"## In `{suite.name}`\n", table(head, rows), ""] * bool(rows)
    return "\n".join(parts)


def html() -> str:
    loader = FileSystemLoader([ROOT / "tools", ROOT / "conformance/reports/templates"])
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    return environment.get_template("scoreboard.html").render(found=read(), failed=failed, promise=promise)


PAGES = {ROOT / "docs/findings.md": markdown, ROOT / "docs/scoreboard.html": html}

if __name__ == "__main__":
    for path, write in PAGES.items():
        path.write_text(write(), encoding="utf-8", newline="\n")
