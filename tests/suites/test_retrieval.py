import json
from dataclasses import replace
from types import SimpleNamespace

import pytest

from conformance.contracts.retrieval import RetrievalCaps
from conformance.engine.judge import Tester
from conformance.reference import retrieval as reference
from conformance.reference.retrieval.admission import Source
from conformance.suites.retrieval import SUITE, a3s_checks, admission, record
from conformance.suites.retrieval.case import Close, Fault, Link, Open, Refresh, Search, Steps, Write
from conformance.suites.retrieval.embedder import Input, Request
from conformance.suites.retrieval.replies import settled

BENCH = Tester(SUITE, RetrievalCaps(ranking="a3s", accounting="a3s"), reference)
KEY = "-----BEGIN PRIVATE KEY-----\n{}\n-----END PRIVATE KEY-----\n"
CONTENTS = ("", "word", "word \udce9", "\0word", "\0word \udce9", "\x1bword", KEY.format("A" * 64))
CONTENTS += (KEY.format("A" * 64) + "\udce9", KEY.format("A" * 61), KEY.format("A" * 64).replace("\n", "\r\n"))


def figures(ran):
    [metrics] = ran.report["suites"][0]["metrics"].values()
    return metrics


def test_upstreams_fixture_gives_the_published_figures(kit, upstream):
    ran = kit.quick("retrieval", "pool", "--fixtures", upstream / "a3s", "--strict")
    assert ran.status == 0, ran.out
    wanted = {
        "fixtureDigest": "3e9d739225fa8d320b2166ff4283604c72d940693c0ea9879f112abe77773565",
        "files": 30,
        "chunks": 39,
        "vectorBytes": 9595,
        "documentRequests": 1,
        "ranks": [2, 2, 2],
        "precisionAt5": 0.2,
        "returnedResultPrecision": 0.4286,
        "recallAt5": 1,
        "mrr": 0.5,
        "ndcgAt5": 0.6309,
        "documentRequestAmplification": 1,
        "nonTextProviderInputs": 0,
        "releasedAfterCloseRate": 1,
    }
    for key, value in wanted.items():
        assert figures(ran)[key] == pytest.approx(value, abs=5e-5), key


def test_a_failing_run_still_gives_a_whole_report(kit, root):
    kit.write("own/basic.json", (root / "fixtures/retrieval-basic.json").read_text(encoding="utf-8"))
    kit.write(
        "mine.py",
        """
        from conformance.reference import retrieval
        def open(root, options, embed):
            session = retrieval.open(root, options, embed)
            search = session.search
            session.search = lambda request: search(request | {"query": request["query"].encode("ascii").decode()})
            return session
        """,
    )
    ran = kit("snapshot", "--subject", "py:mine.py:open", "--fixtures", "own")
    assert figures(ran)["ranks"] == [2, None, 2]
    assert figures(ran)["recallAt5"] == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("edit", "error"),
    [
        (lambda f: f["corpus"]["source_files"][0].update(content="changed"), "corpus.expected_digest is"),
        (lambda f: f["corpus"]["source_files"][0].update(path="../out.rs"), "not a plain relative"),
        (lambda f: f["chunking"].update(overlap_bytes=0), "corpus.expected_chunk_count is 39"),
        (lambda f: f["chunking"].update(strategy="recursve"), 'did you mean "recursive"'),
        (lambda f: f["tasks"][0].update(expected_identifier="absent"), "tasks[0]: no text file"),
        (lambda f: f.update(schema_version=2), "schema_version is 2"),
    ],
)
def test_verify_names_what_is_wrong_with_a_fixture(kit, root, edit, error):
    fixture = json.loads((root / "fixtures/retrieval-basic.json").read_bytes())
    edit(fixture)
    ran = kit("verify", kit.write("fixture.json", json.dumps(fixture)))
    assert ran.status == 2
    assert error in ran.err


def test_verify_passes_every_fixture_of_ours(kit, root):
    ran = kit("verify", *root.glob("fixtures/*.json"))
    assert ran.status == 0, ran.err


def test_verify_does_not_believe_a_report(kit):
    report = kit("snapshot", "retrieval").report
    assert kit("verify", kit.write("r.json", json.dumps(report))).status == 0
    next(iter(report["suites"][0]["metrics"].values()))["mrr"] = 1.0
    report["checks"][0]["verdict"] = "FAIL"
    ran = kit("verify", kit.write("r.json", json.dumps(report)))
    assert ran.status == 1
    assert "its checks give FAIL" in ran.out
    assert "its runs give 0.5" in ran.out


def test_a_large_file_earns_more_time():
    large = Steps((Write("large.txt", "", size=500_000),))
    assert SUITE.time_limit(large, RetrievalCaps(), 10) == 60


def test_the_reachable_count_is_not_a3s_lower_bound():
    assert sum(record.pack([53_000] * 24).values()) == 6


@pytest.mark.parametrize(
    ("rules", "path", "ignored"),
    [
        ({".ignore": b"*.log\n!a.log\n"}, "a.log", False),
        ({".ignore": b"/x.rs\n"}, "in/x.rs", False),
        ({"in/.ignore": b"out/\n"}, "in/deep/out/a.rs", True),
        ({".gitignore": b"*.log\n"}, "a.log", None),
        ({".gitignore": b"*.log\n", ".git/HEAD": b"ref: refs/heads/main\n"}, "a.log", True),
        ({".gitignore": b"*.log\n", ".git/HEAD": b"ref: refs/heads/main\n", "b/.git": b""}, "b/c/a.log", None),
        ({".gitignore": b"*.log\n", ".git/HEAD": b"ref: refs/heads/main\n", "b/.git/x": b""}, "b/a.log", None),
        ({".gitignore": b"*.log\n", ".git/HEAD": b"ref: refs/heads/main\n", "b/.git": b""}, "c/a.log", True),
        ({".ignore": b"*.log\n", "b/.git": b""}, "b/a.log", True),
    ],
)
def test_the_model_of_ignore_rules(rules, path, ignored):
    assert admission.ignored(path, rules) is ignored


@pytest.mark.parametrize("name", ["a.rs", "a.RS", "notes", "prod.env", "PROD.ENV", ".env", "a.png", "build/a.rs"])
def test_no_mix_of_name_content_and_link_is_a_false_alarm(name):
    for content in CONTENTS:
        layouts = [(Write(name, content, link=link),) for link in (None, "file", "folder", "hard")]
        layouts += [(Write(one, content), Link(other, one)) for one, other in ((name, "b.txt"), ("b.txt", name))]
        for files in layouts:
            judgement = BENCH.judge(Steps((*files, Open(), Search("word"))), 30)
            assert not judgement.failures, files
            assert "retrieval.a3s-accounting" in judgement.passed


def test_a_file_that_an_unclear_rule_lets_in_is_not_embedded_again():
    steps = (Write(".ignore", "*"), Write("a.rs", "word"), Open(), Write(".ignore", "[x]"), Refresh())
    assert "retrieval.incremental" in BENCH.judge(Steps(steps), 30).passed


def leak(*steps):
    """The finding on an engine that sends every file."""

    class SendsAll(reference.Session):
        def sources(self):
            files = sorted(path for path in self.root.rglob("*") if path.is_file())
            return (Source(path.relative_to(self.root).as_posix(), path.read_bytes()) for path in files)

    return replace(BENCH, subject=SimpleNamespace(open=SendsAll)).judge(Steps(steps), 30).failures[0]


def test_a_leak_is_named_for_the_first_rule_that_barred_the_file():
    for name in "abcdefgh":
        assert leak(Write(name, "word\f"), Open(), Write(".ignore", name)).kind == "not-text"


def test_a_barred_folder_and_a_file_of_its_name_are_two_kinds_of_leak():
    assert leak(Write("build/a.rs", "word"), Open()).kind == "barred-folder"
    assert leak(Write("scripts/build", "word"), Open()).kind == "barred-name"


def test_a_case_is_simpler_if_its_session_opens_later():
    write, search = Write("a", "a"), Search("a")
    case = Steps((Open(), write, Refresh(), search))
    assert list(SUITE.simpler(case, BENCH.caps)) == [Steps((write, Open(), search))]


def test_a_cache_that_is_keyed_by_the_model_may_outlive_a_session():
    cache = {}

    def open_cached(root, options, embed):
        def cached(request):
            keys = {each["id"]: (json.dumps(options["embedding"]), each["text"]) for each in request["inputs"]}
            if new := [each for each in request["inputs"] if keys[each["id"]] not in cache]:
                cache.update({keys[each["id"]]: each["values"] for each in embed({"inputs": new})["vectors"]})
            return {"vectors": [{"id": id, "values": cache[key]} for id, key in keys.items()]}

        return reference.open(root, options, cached)

    tester = replace(BENCH, subject=SimpleNamespace(open=open_cached))
    assert "retrieval.coverage" in tester.judge(Steps((Write("a", "a"), Open(), Close(), Open())), 30).passed


@pytest.mark.parametrize(
    ("outcomes", "revisions", "wanted"),
    [
        ("other other", 1, 1),
        ("other other", 2, 2),
        ("other other ok", 2, 2),
        ("timeout timeout timeout ok", 1, 3),
        ("timeout timeout timeout ok", 2, 4),
        ("timeout timeout timeout timeout", 2, 6),
        ("timeout", 2, 3),
    ],
)
def test_each_catalog_revision_may_send_a_failed_batch_once_with_its_retries(outcomes, revisions, wanted):
    failures = [None if word == "ok" else word for word in outcomes.split()]
    assert a3s_checks._attempts(failures, revisions) == wanted


def test_the_published_byte_count_is_not_that_of_a3s_8_6():
    later = replace(BENCH, caps=RetrievalCaps(accounting="a3s-8.6"))
    [failure] = later.judge(Steps((Write("a.rs", "a"), Open())), 30).failures
    assert failure.message.endswith(f"vector_bytes is {104 + 4 + 48 + 71 + 64}, not {4 + 71 + 64}")


@pytest.mark.parametrize(
    ("accounting", "step", "fails"),
    [("a3s-8.6", 0, True), ("a3s-8.6", 1, False), ("a3s-8.6", 2, False), ("a3s", 2, True)],
)
def test_an_edit_moves_the_source_revision_and_a3s_8_6_may_move_it_twice(accounting, step, fails):
    class Counts(reference.Session):
        def status(self):
            now = super().status()
            overhead = (104 + 48) * now["indexed_chunks"] * (accounting == "a3s-8.6")
            revision = 1 + step * (now["source_revision"] - 1)
            return now | {"source_revision": revision, "vector_bytes": now["vector_bytes"] - overhead}

    tester = Tester(SUITE, RetrievalCaps(accounting=accounting), SimpleNamespace(open=Counts))
    judgement = tester.judge(Steps((Write("a.rs", "a"), Open(), Write("b.rs", "b"), Refresh())), 30)
    assert [each.fault for each in judgement.failures] == [("retrieval.a3s-accounting", "source_revision")] * fails


def test_an_engine_may_recover_between_two_searches():
    class Recovers(reference.Session):
        def search(self, request):
            self.refresh()
            settled(self)
            return super().search(request)

    case = Steps((Write("a", "a"), Fault("other", times=2), Open(), Search("a", "semantic")))
    assert "retrieval.deterministic" in replace(BENCH, subject=SimpleNamespace(open=Recovers)).judge(case, 30).passed


@pytest.mark.parametrize(("copies", "fewest"), [(65, 2), (64, 1)])
def test_an_input_that_comes_again_is_new_only_if_the_files_hold_it_again(copies, fewest):
    inputs = tuple(Input(f"c{number}", "same") for number in range(64))
    assert record.reachable([Request(inputs), Request(inputs[:1])], ["the same"] * copies) == fewest
