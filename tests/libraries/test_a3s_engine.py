"""The subject `a3s:node`, on A3S Code's native engine. Node finds the package through NODE_PATH."""

import json
import re
import subprocess
import sys

import pytest

from conformance.subjects import LoadedSubject

pytestmark = pytest.mark.a3s

PACKAGE = "@a3s-lab/code-linux-x64-gnu"
SUBJECT = "--subject", "a3s:node"


def search_record(ran):
    assert ran.status == 0, ran.out
    assert ran.having("UNPROVEN") == {"live.search-completion", "live.search-protocol"}  # the model is scripted
    return json.loads(re.search(r"(?m)^WSR_\w+=(.*)", ran.out)[1])


def test_retrieval_keeps_to_the_baseline(kit):
    # A busy machine must not make the watcher look as if it had missed a change.
    patient = {"CONFORMANCE_A3S_QUIET_MS": "500"}
    ran = kit.quick("retrieval", *SUBJECT, "--strict", "--baseline", "builtin:a3s-code-8.6", env=patient)
    assert ran.status == 0, ran.out
    assert ran.report["versions"][PACKAGE] == "8.6.0"
    assert {"retrieval.no-egress", "retrieval.file-counts", "retrieval.incremental"} <= ran.having("FAIL")
    assert {"retrieval.a3s-accounting", "retrieval.a3s-retries", "retrieval.a3s-ranking"} <= ran.having("PASS")


@pytest.mark.parametrize("ranges", ["a3s-recursive", "a3s-fixed"])
def test_its_chunkers_give_the_exact_ranges(kit, ranges):
    ran = kit.quick("chunking", *SUBJECT, "--strict", "--cap", f"ranges={ranges}")
    assert ran.status == 0, ran.out
    assert {"chunking.a3s-ranges", "chunking.a3s-refusals"} <= ran.having("PASS")


def test_a_route_without_a_pool_counts_as_refused(kit):
    ran = kit.quick("pool", *SUBJECT, "--strict")
    assert ran.status == 0, ran.out
    assert {"pool.identity", "pool.no-leak", "pool.names", "pool.url-credentials"} <= ran.having("PASS")


def test_the_search_tier_runs_on_it(kit):
    record = search_record(kit("live", "search", "--scripted", *SUBJECT))
    assert [run["expectedPathRank"] for run in record["runs"]] == [2, 2, 2]


def test_upstreams_fixture_gives_the_published_ranks_in_fewer_bytes(kit, upstream):
    record = search_record(kit("live", "search", "--scripted", *SUBJECT, "--fixtures", upstream / "a3s"))
    keys = ("indexedFiles", "indexedChunks", "vectorBytes", "expectedPathRank")
    assert [[run[key] for key in keys] for run in record["runs"]] == [[30, 39, 4603, 2]] * 3


def test_its_default_lexical_engine_can_be_chosen():
    tester = LoadedSubject("a3s:node,lexical=zvec_rust", {}).tester("retrieval")
    judgement = tester.judge(tester.suite.fixed(tester.caps, None)["search"], 120)
    assert "retrieval.a3s-ranking" in judgement.judged
    assert not judgement.failures


def test_the_reference_agrees_with_it_side_by_side(kit, root):
    line = [sys.executable, root / "benchmarks/a3s_side_by_side.py", "retrieval", "pool", "--cases", "12"]
    done = subprocess.run(line, cwd=kit.path, capture_output=True, text=True, check=True)
    retrieval, pool = (json.loads(line)["differed"] for line in done.stdout.splitlines())
    same = ("indexed_chunks", "ever embedded", "semantic hits", "hybrid hits, with BM25 by file")
    assert all(count.startswith("0 of") for count in (*map(retrieval.get, same), pool["digest"])), done.stdout
    assert not retrieval["vector_bytes"].startswith("0 of")


@pytest.mark.parametrize("name", ["ignore-file", "embedded-again"])
def test_each_bug_report_prints_what_it_says(kit, root, name):
    page = (root / "docs/a3s-dsh" / f"{name}.md").read_text(encoding="utf-8")
    script, printed = re.findall(r"(?ms)^```\w*\n(.*?)^```$", page)
    line, env = ["node", kit.write("repro.mjs", script)], kit.env | {"TMPDIR": str(kit.path.parent)}
    done = subprocess.run(line, env=env, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout) == (1, printed), done.stderr


def test_the_current_folders_wrapper_comes_first_and_its_release_sets_the_claims(kit):
    kit.write("node_modules/@a3s-lab/code/package.json", '{"version": "9.0.0", "exports": "./index.js"}')
    kit.write("node_modules/@a3s-lab/code/index.js", f"module.exports = require('{PACKAGE}');")
    case = {"suite": "retrieval", "input": {"steps": [{"op": "write", "path": "a.rs", "content": "a"}, {"op": "open"}]}}
    ran = kit("replay", kit.write("case.json", json.dumps(case)), *SUBJECT)
    assert ran.report["versions"]["@a3s-lab/code"] == "9.0.0"
    assert ran.status == 0, ran.out
    assert "retrieval.a3s-accounting" not in ran.having("PASS")


@pytest.mark.parametrize(
    ("words", "env", "cause"),
    [
        (SUBJECT, {"NODE_PATH": ""}, "npm install @a3s-lab/code"),
        (("--subject", "a3s:node,lexical=zvec"), {}, "zvec_rust"),
        ((*SUBJECT, "--cap", "ranges=a3s-lines"), {}, "line chunker"),
    ],
)
def test_a_set_up_error_names_its_cause(kit, words, env, cause):
    ran = kit.quick("chunking", *words, env=env)
    assert ran.status == 2
    assert cause in ran.err
