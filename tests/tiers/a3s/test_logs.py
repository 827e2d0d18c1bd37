import copy
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from conformance.engine import codec
from conformance.engine.errors import UsageError
from conformance.tiers.a3s.embeddings import assessment
from conformance.tiers.a3s.embeddings.matrix import Case, Comparisons, Matrix
from conformance.tiers.a3s.logs import read_records
from conformance.tiers.verify import verify

RUN = {
    "task": "t",
    "expectedPath": "b",
    "semanticPaths": ["a", "b"],
    "hybridPaths": ["b"],
    "semanticMs": 3,
    "hybridMs": 4,
}
CASE = {
    "schemaVersion": 1,
    "revision": "a" * 40,
    "dimension": 384,
    "status": {
        "phase": "ready",
        "eligibleFiles": 30,
        "indexedFiles": 30,
        "indexedChunks": 39,
        "batching": {"batchLimitLowerBound": 1},
    },
    "providerMetrics": {"documentRequests": 1, "nonTextInputs": 0},
    "summary": {"indexReadyMs": 900, "releasedAfterClose": True, "semanticMrr": 0.5, "hybridMrr": 1},
    "runs": [RUN],
    "allGatesPassed": True,
}


def line(record=CASE, **changes):
    return f"WSR_REAL_EMBEDDING_EVAL={json.dumps(record | changes)}"


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    path = tmp_path_factory.mktemp("logs") / "log.txt"

    def read(text, encoding="utf-8"):
        path.write_bytes(text if isinstance(text, bytes) else text.encode(encoding))
        return read_records(path)

    return read


@settings(derandomize=True, database=None, max_examples=50, suppress_health_check=[HealthCheck.too_slow])
@given(
    st.text('ab{}="\n\r é', max_size=20), st.text('ab{}="\n\r é', max_size=20), st.sampled_from(["utf-8-sig", "utf-16"])
)
def test_noise_around_a_record_changes_nothing(log, before, after, encoding):
    [record] = log(f"{before}\x1b[32m{line()}\x1b[0m{after}", encoding)
    assert (record.stored, record.outcome().verdict) == (CASE, "PASS")


@settings(derandomize=True, database=None, max_examples=50, deadline=None)
@given(st.lists(st.binary(max_size=6) | st.sampled_from([b"\r", b"\n", b"\x1b[K"]), min_size=1, max_size=4))
def test_every_record_is_found_whatever_bytes_lie_between(log, gaps):
    data = b"".join(b"." + gap + line(sdk=f"é{n}").encode() for n, gap in enumerate(gaps))
    assert [record.stored["sdk"] for record in log(data)] == [f"é{n}" for n in range(len(gaps))]


@settings(derandomize=True, database=None, max_examples=100, deadline=None)
@given(
    st.integers(len("WSR_REAL_EMBEDDING_EVAL={"), len(line())), st.integers(0, 9), st.text('19e.-"{}[],', max_size=3)
)
def test_a_damaged_record_is_judged_or_refused_with_its_line(log, at, cut, inserted):
    try:
        [record] = log(f"\n{line()[:at]}{inserted}{line()[at + cut :]}")
        assert record.report().verdict in ("PASS", "FAIL")
    except UsageError as error:
        assert "log.txt:2: " in str(error)


def test_greps_colours_hide_no_record(log):
    assert log(line().replace("WSR_", "\x1b[01;31m\x1b[KWSR_\x1b[m\x1b[K"))[0].stored == CASE


def test_a_json_document_that_quotes_a_record_is_no_log(log):
    assert log(json.dumps({"text": "WSR_OTHER={}", "line": line()})) == []


@pytest.mark.parametrize("encodings", [("utf-8", "utf-16"), ("utf-16", "utf-8")])
def test_a_log_in_two_encodings_is_not_read_by_half(log, encodings):
    with pytest.raises(UsageError, match="partly UTF-16"):
        log(b"".join(f"{line()}\n".encode(encoding) for encoding in encodings))


def test_a_record_in_another_encoding_is_not_misread(log):
    with pytest.raises(UsageError, match=r"log.txt:1: .* not valid UTF-8"):
        log(line().replace('"t"', '"é"'), "cp1252")


def test_a_matrix_without_a_case_fails(log):
    record = {"reports": {}, "assessment": {"caseExpectations": {}, "preferredNotWorse": {}}}
    assert log(f"WSR_REAL_EMBEDDING_MATRIX={json.dumps(record)}")[0].report().verdict == "FAIL"


def test_a_matrixs_stored_assessment_is_not_believed(log):
    cases = tuple(Case(name, "m", "a" * 40, 384, "rrf-only", True, ()) for name in "ab")
    matrix, reports = Matrix(1, "m", "f", cases, Comparisons("a", "b", ("hybridMrr",))), {"a": CASE, "b": CASE}
    record = {"matrix": codec.encode(matrix), "reports": reports, "assessment": assessment.assess(matrix, reports)}
    assert log(f"WSR_REAL_EMBEDDING_MATRIX={json.dumps(record)}")[0].outcome().verdict == "PASS"
    record["assessment"]["caseExpectations"]["b"] = False
    outcome = log(f"WSR_REAL_EMBEDDING_MATRIX={json.dumps(record)}")[0].outcome()
    assert (outcome.verdict, "it stores assessment.caseExpectations.b false" in outcome.message) == ("FAIL", True)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"runs": []}, "its runs fail revisionLocked"),
        ({"revision": "main"}, "revisionLocked"),
        ({"runs": [RUN | {"hybridPaths": ["a", "b"]}]}, "it stores summary.hybridMrr 1, but its runs give 0.5"),
        ({"providerMetrics": {"documentRequests": 2, "nonTextInputs": 0}}, "it stores allGatesPassed true"),
    ],
)
def test_a_stored_verdict_is_not_believed(log, changes, words):
    outcome = log(line(**changes))[0].outcome()
    assert outcome.verdict == "FAIL"
    assert words in outcome.message


def test_a_cut_line_is_named(log):
    with pytest.raises(UsageError, match=r"log.txt:2: .* cut or wrapped"):
        log(f"start\n{line()[:-9]}")


def test_a_negative_control_may_fail_nothing_but_recall():
    control = Case("c", "m", "a" * 40, 384, "rrf-only", False, ("t",))
    record = copy.deepcopy(CASE) | {"runs": [RUN | {"hybridPaths": []}]}
    assert assessment.mismatches(control, record) == []
    record["providerMetrics"]["nonTextInputs"] = 1
    assert assessment.mismatches(control, record) == ["it fails nonTextEgress"]


def test_sdks_are_compared_by_their_runs_and_not_their_times(kit):
    printed = kit("live", "search", "--scripted").out
    record = json.loads(next(row for row in printed.splitlines() if row.startswith("WSR_")).partition("=")[2])
    del record["provenance"]  # as upstream's runners print it

    def saved(sdk, **changes):
        runs = [record["runs"][0] | changes, *record["runs"][1:]]
        return kit.write(
            f"{sdk}.log",
            f"    eval_test.go:9: WSR_SDK_DEEPSEEK_EVAL={json.dumps(record | {'sdk': sdk, 'runs': runs})}\nok",
        )

    assert verify([kit.write("scripted.log", printed)]).exit_status == 3
    assert verify([saved("node")]).exit_status == 0
    assert kit("report", saved("node"), saved("python", promptTokens=1)).status == 0
    ran = kit("report", saved("node"), saved("go", vectorBytes=1))
    assert ran.status == 1
    assert "vectorBytes: " in ran.out
