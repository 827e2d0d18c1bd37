"""JUnit XML: a test case for each check. It shows a failure exactly where the exit status would."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from conformance.engine.display import visible
from conformance.engine.results import CheckResult, Report, SuiteResult
from conformance.reports.wording import finding_lines


def junit_xml(report: Report) -> str:
    root = Element("testsuites", name=visible(f"conformance {report.subject}"), time=f"{report.seconds:.3f}")
    for part in report.parts:
        _add(root, part, prefix=f"{part.subject}." * bool(report.subjects), partial=report.partial)
    for element in (root, *root):
        for count, tag in {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}.items():
            element.set(count, str(len(element.findall(f".//{tag}"))))
    del root.attrib["skipped"]  # Jenkins's schema allows it only on a suite
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _add(root: Element, report: Report, *, prefix: str, partial: bool) -> None:
    if report.error:
        name = visible(report.subject)
        case = SubElement(SubElement(root, "testsuite", name=name, time="0"), "testcase", classname=name, name="runs")
        SubElement(case, "error", type="UNPROVEN", message=visible(report.error))
    suites = {check.suite: SuiteResult(check.suite, {}, 0, 0, 0) for check in report.checks}
    for suite in (suites | {suite.name: suite for suite in report.suites}).values():
        name = visible(prefix + suite.name)
        element = SubElement(root, "testsuite", name=name, time=f"{suite.seconds:.3f}")
        for check in report.checks:
            if check.suite == suite.name:
                _describe(SubElement(element, "testcase", classname=name, name=visible(check.id)), check, report)
        for reason in (*suite.unproven, *["the report is partial"] * partial):
            case = SubElement(element, "testcase", classname=name, name=f"{name} ran in full")
            SubElement(case, "error", type="UNPROVEN", message=visible(reason))


def _describe(case: Element, check: CheckResult, report: Report) -> None:
    message = visible(check.message)
    details = "\n".join([visible(check.rule), *(line for finding in check.findings for line in finding_lines(finding))])
    if report.blocks(check):
        SubElement(case, "failure", type=check.level, message=message).text = details
    elif check.verdict == "FAIL":
        SubElement(case, "system-out").text = f"{'known' if check.known else 'warning'}: {details}"
    elif check.verdict == "UNPROVEN" and not check.optional:
        SubElement(case, "error", type="UNPROVEN", message=message)
    elif check.verdict != "PASS":
        SubElement(case, "skipped", message=f"{check.verdict}: {message}")
