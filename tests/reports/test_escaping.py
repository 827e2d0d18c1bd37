"""Whatever a subject says stays text, in every report."""

import json
import re
from xml.etree import ElementTree

from markdown_it import MarkdownIt
from msgspec.structs import replace

from conformance.engine.results import CheckResult, CorpusResult, Finding, Report, SuiteResult
from conformance.reports.bugs import bug_report
from conformance.reports.comparison import print_comparison
from conformance.reports.html import html_page
from conformance.reports.junit import junit_xml
from conformance.reports.markdown import markdown_summary
from conformance.reports.merge import compare
from conformance.reports.terminal import print_report

NASTY = '"><blink>MARK</blink>]]>`|\\|\x1b[31m\x00\ud800\u202e[bold]x[/nope]\n```\n# MARK\n`'
SUBJECT = f"""
def split(text, size, overlap):
    print({NASTY!a})
    if text == "raise":
        raise IndexError({NASTY!a})
    return [text, {NASTY!a}]
"""


def assert_plain(text):
    assert "MARK" in text
    assert not re.search("[\x00-\x08\x0b-\x1f\ud800-\udfff\u202e]", text)


def assert_html(page):
    assert_plain(page)
    assert "&lt;blink&gt;MARK" in page and "<blink" not in page


def assert_markdown(text):
    assert_plain(text)
    page = MarkdownIt("commonmark").enable("table").render(text)
    assert "MARK" in page
    assert "MARK" not in re.sub("<code.*?</code>", "", page, flags=re.S)


def assert_junit(text):
    assert_plain(text)
    root = ElementTree.fromstring(text)
    assert "<blink>MARK</blink>]]>" in "".join(root.itertext())
    assert root.find(".//blink") is None


def assert_terminal(text):
    assert_plain(text)
    assert "[bold]x[/nope]" in text


def test_a_subjects_errors_output_and_chunks_stay_text(kit):
    kit.write("nasty.py", SUBJECT)
    cases = [
        kit.write(f"{n}.json", json.dumps({"suite": "chunking", "input": {"text": text, "size": 99, "overlap": 0}}))
        for n, text in enumerate(["raise", "<blink>\x1b`|"])
    ]
    files = "--html", "r.html", "--markdown", "r.md", "--junit", "r.xml"
    ran = kit("replay", *cases, "--subject", "py:nasty.py:split", *files)
    assert ran.status == 1

    def read(name):
        return (kit.path / name).read_text(encoding="utf-8")

    assert_terminal(ran.out + ran.err)
    assert_html(read("r.html"))
    assert "is not in the text</p>" in read("r.html")
    assert_markdown(read("r.md"))
    assert_junit(read("r.xml"))
    bugs = list(kit.path.glob(".conformance/*.md"))
    assert len(bugs) > 1
    assert_markdown("\n".join(map(read, bugs)))
    kit("report", kit.write("r.json", json.dumps(ran.report)), "--html", "again.html")
    assert read("again.html") == read("r.html")


def test_every_field_that_a_subject_can_fill_stays_text(capsys):
    n = NASTY
    observed = {"count": 1, "chunks": [{"text": n, "start": 1}]}
    finding = Finding(n, n, {"text": n, "size": 1, "overlap": 0}, (n,), observed, f"file {n}", n, True, n, n, n, n)
    checks = (
        CheckResult("chunking.a", "must", "FAIL", message=n, findings=(finding,)),
        CheckResult("chunking.b", "must", "UNPROVEN", message=n, substitute=n, on_trust=(n,), no_proof_of=n),
    )

    def report(fixed):
        corpus = CorpusResult(0, 0, 1, {n: (n,)})
        suite = SuiteResult("chunking", {"separators": [n]}, 1, 0, 0, corpus, {"f": fixed}, {n: {"mrr": n}}, (n,))
        return Report(1, "FAIL", checks, n, versions={n: n}, baseline=n, suites=(suite,), notes=(n,), details={n: n})

    one, both = report({"a": "a"}), compare([report({"a": "a"}), report({"a": n})])
    for result, printer in ((one, print_report), (both, print_comparison)):
        assert_html(html_page(result))
        assert_markdown(markdown_summary(result))
        printer(result, verbose=True)
        assert_terminal(capsys.readouterr().out)
    assert_junit(junit_xml(one))
    assert_plain(bug_report(replace(checks[0], id=n, rule=n), finding, n, {}, {}))
    assert_markdown(bug_report(checks[0], finding, n, {n: n}, {n: n}))


def test_the_names_in_a_hand_edited_report_stay_text(capsys):
    check = CheckResult(f"{NASTY}.a", "must", "FAIL", findings=(Finding("k", NASTY),))
    one = Report(1, "FAIL", (check,), suites=(SuiteResult(NASTY, {NASTY: 1}, 1, 0, 0, unproven=("why",)),))
    for result, printer in ((one, print_report), (compare([one, one]), print_comparison)):
        assert_html(page := html_page(result))
        targets = re.findall('href="#(.*?)"', page)
        assert targets and all(f'id="{target}"' in page for target in targets)
        assert_markdown(markdown_summary(result))
        printer(result)
        assert_terminal(capsys.readouterr().out)


def test_a_hand_edited_suite_name_leaves_junit_well_formed():
    check = CheckResult(f"{NASTY}.a", "must", "FAIL", findings=(Finding("k", NASTY),))
    assert_junit(junit_xml(Report(1, "FAIL", (check,), partial=True)))
