import re

import pytest

from conformance.engine import codec
from conformance.engine.results import CheckResult, CorpusResult, Finding, Report, SuiteResult
from conformance.reports.html import html_page
from conformance.reports.merge import compare
from conformance.suites.chunking.picture import drawing


def found(text, chunks, overlap=0, count=None):
    chunks = [{"text": chunk} if isinstance(chunk, str) else chunk for chunk in chunks]
    observed = {"count": count or len(chunks), "chunks": chunks}
    return Finding("gap", "it went wrong", {"text": text, "size": 9, "overlap": overlap}, observed=observed)


def pieces(drawn):
    return [("".join(text for text, _ in piece.runs), piece.kind) for piece in drawn.pieces]


def failed(finding):
    check = CheckResult("chunking.covers", "must", "FAIL", findings=(finding,))
    return Report(1, "FAIL", (check,), "ours", suites=(SuiteResult("chunking", {}, 3, 0, 0),))


def test_gaps_overlaps_and_invisible_characters_are_marked():
    finding = found("abc\u200bd e", ["ab", "bc", "d", "e"], overlap=1)
    kinds = ["once", "overlap", "once", "gap", "once", "trimmed", "once"]
    assert pieces(drawing(finding, {})) == list(zip(["a", "b", "c", "\\u200b", "d", "␣", "e"], kinds, strict=True))
    assert ("␣", "gap") in pieces(drawing(finding, {"whitespace": "preserved"}))
    page = html_page(failed(finding))
    assert '<td class="gap"><i>\\u200b</i></td>' in page
    assert page.count('<td class="chunk overlap">b</td>') == 2


@pytest.mark.parametrize(("unit", "start"), [("codepoint", 2), ("byte", 5), ("utf16", 3), ("word", 1)])
def test_offsets_are_read_in_the_declared_unit(unit, start):
    [row] = drawing(found("😀 b b", [{"text": "b", "start": start}]), {"offset_unit": unit}).rows
    assert (row.span.start, row.span.end, row.span.fault) == (2, 3, "")


def test_text_that_repeats_is_placed_without_a_false_gap():
    drawn = drawing(found("aaaaaa", ["aaa", "aaa"], overlap=2), {})
    assert pieces(drawn) == [("aaa", "once"), ("aaa", "once")]


@pytest.mark.parametrize(
    ("chunk", "fault"),
    [
        ("zz", "is not in the text"),
        ({"text": "a", "start": -1}, "outside the text's 4 bytes"),
        ({"start": 0, "end": 10**30}, "outside"),
        ({"start": 3, "end": 0}, "ends before it starts"),
        ({"start": 2, "end": 4}, "inside a character"),
        ({"text": "b", "start": 0}, 'its own text is "b"'),
    ],
)
def test_a_chunk_that_does_not_fit_says_why(chunk, fault):
    assert fault in drawing(found("aéb", [chunk]), {"offset_unit": "byte"}).rows[0].span.fault


def test_a_long_text_is_drawn_around_its_gap():
    words = [f"<{number}>" * 100 for number in range(300)]
    finding = found("".join(words), words[:150] + words[151:201], count=299)
    drawn = drawing(finding, {})
    assert [piece.start for piece in drawn.pieces if piece.kind == "gap"] == [len("".join(words[:150]))]
    assert {149, 150} < {row.index for row in drawn.rows} and len(drawn.rows) < 20
    assert "gap" not in {piece.kind for piece in drawing(found("".join(words), words[:3], count=300), {}).pieces}


@pytest.mark.parametrize("observed", [None, {"refused": True}, {"count": 1, "chunks": [7]}])
def test_a_finding_without_chunks_is_shown_without_a_drawing(observed):
    page = html_page(failed(Finding("crash", "it died", {"text": "a", "size": 1, "overlap": 0}, observed=observed)))
    assert "it died" in page and "<figure>" not in page


def test_the_page_holds_what_was_exercised_and_fetches_nothing():
    finding = Finding("k", "m", replay="conformance replay x.json", snippet="import lib\nlib.go()", reason="reported")
    check = CheckResult("s.c", "must", "FAIL", "Rule.", 7, {"was split": 5}, findings=(finding,), provenance="scripted")
    corpus = CorpusResult(2, 0, 1, {"binary": ("a.png",)})
    suite = SuiteResult("s", {"size": "soft"}, 9, 4, 0, corpus, metrics={"f": {"mrr": 0.123456}}, unproven=("no x",))
    page = html_page(Report(1, "FAIL", (check,), baseline="known.json", suites=(suite,)))
    wanted = "9 cases (5 judged, 4 refused)|was split: 5|2 files judged|a.png|mrr=0.1235|scripted"
    wanted += "|size=soft|known.json|no x|KNOWN"
    assert [each for each in [*wanted.split("|"), finding.replay, finding.snippet] if each not in page] == []
    assert not re.search(r'<script|<link|src=|url\(|@import|href="[^#]', page)


def test_subjects_stand_side_by_side():
    good = Report(1, "PASS", (CheckResult("chunking.covers", "must", "PASS"),), "theirs")
    reports = [codec.decode(codec.encode(each), Report, "") for each in (good, failed(found("ab", ["a"])))]
    page = html_page(compare(reports))
    [row] = re.findall('<tr class="differs">.*?</tr>', page, re.S)
    assert re.findall(r"badge (\w+)", row) == ["PASS", "FAIL"]
    assert "PASS -&gt; FAIL" in page and "<figure>" in page
    assert all(f'id="{target}"' in page for target in re.findall('href="#(.*?)"', page))


def test_a_new_failure_is_not_called_known(kit):
    kit.quick(*kit.chunker(ending="return chunks[:-1]"), "-k", "no-loss", "--html", "r.html")
    page = (kit.path / "r.html").read_text("utf-8")
    assert "chunking.no-loss" in page and "Known because" not in page
