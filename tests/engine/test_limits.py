import json
import re

import msgspec
import pytest

from conformance.engine import corpus, files, limits, paths
from conformance.engine.errors import UsageError
from conformance.engine.results import Report
from conformance.reports.merge import merge_all
from conformance.runner.corpus_walk import MAX_FOLDER_DEPTH
from conformance.runner.replay import read_case
from conformance.runner.settings import Settings
from conformance.subjects.stdio.messages import MAX_MESSAGE_BYTES
from conformance.suites.learning import case as learning
from conformance.suites.memory import case as memory
from conformance.suites.pool import case as pool
from conformance.suites.retrieval import case as retrieval
from conformance.suites.retrieval.fixture import Corpus
from conformance.tiers.a3s.generation import fixture as generation
from conformance.tiers.verify import verify

BILLION = 10**9
FILL = {"op": "fill", "scope": "a", "count": 5000}
WRITE = {"op": "write", "path": "a", "content": ""}


def most(kind, name):
    [field] = (field.type for field in msgspec.inspect.type_info(kind).fields if field.name == name)
    return getattr(field, "types", [field])[0].le


def test_the_page_states_the_limits_that_hold(root):
    page = (root / "docs/limits.md").read_text(encoding="utf-8")
    rows = re.findall(r"(?m)^\| .* \| ([\d,]+)( MiB)? \|$", page)
    assert [int(number.replace(",", "")) << 20 * bool(unit) for number, unit in rows] == [
        *(files.MAX_FILE_BYTES, files.MAX_DEPTH, files.MAX_DIGITS, corpus.MAX_CORPUS_FILE_BYTES),
        *(MAX_FOLDER_DEPTH, MAX_MESSAGE_BYTES),
        *(paths.MAX_PATH_LENGTH, paths.MAX_NAME_BYTES, limits.MAX_STEPS),
        *(most(retrieval.Write, "size"), limits.MAX_WRITTEN_BYTES, most(retrieval.Provider, "dimension")),
        *(most(pool.Load, "threads"), most(pool.Load, "rounds"), most(memory.Fill, "count")),
        most(memory.Put, "length"),
        *(most(learning.Steps, "later_events"), limits.MAX_GENERATED, most(Corpus, "unrelated_file_count")),
        *(limits.MAX_TASKS, most(generation.Evaluation, "maximum_repetitions"), most(Settings, "jobs")),
    ]


@pytest.fixture
def case(tmp_path):
    def read(suite, **given):
        (path := tmp_path / "case.json").write_text(json.dumps({"suite": suite, "input": given}))
        return read_case(path)[1]

    return read


@pytest.mark.parametrize(
    ("suite", "given", "words"),
    [
        ("memory", {"steps": [FILL | {"count": BILLION}]}, r"steps\[0\].count: expected `int` <= 5000"),
        ("memory", {"steps": [FILL] * 201}, "1,005,000 items; the limit is 1,000,000"),
        ("retrieval", {"steps": [WRITE | {"size": BILLION}]}, r"steps\[0\].size"),
        ("retrieval", {"steps": [WRITE | {"size": 2**23}] * 129}, "bytes; the limit is"),
        ("retrieval", {"steps": [], "provider": {"dimension": BILLION}}, "provider.dimension"),
        ("learning", {"steps": [], "laterEvents": BILLION}, "laterEvents"),
        ("digest", {"files": [{"path": "a/" * 500 + "a"}]}, "is too long"),
    ],
)
def test_a_case_that_asks_too_much_is_refused(case, suite, given, words):
    with pytest.raises(UsageError, match=f"case.json: input: .*{words}"):
        case(suite, **given)


def test_real_sizes_are_within_the_limits(case):
    assert len(case("chunking", text="a b " * 3_000_000, size=512, overlap=64).text) == 12_000_000
    assert len(case("learning", steps=[{"op": "adopt", "item": 0}] * 100_001).steps) == 100_001


def first_pool_case(**step):
    return lambda data: data["cases"][next(iter(data["cases"]))].update(
        steps=[{"op": "load", "rounds": 1000} | step] * 8
    )


@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        ("pool", first_pool_case(threads=BILLION), "threads: expected `int` <= 128"),
        ("pool", first_pool_case(threads=128), "reservations; the limit"),
        ("retrieval-basic", lambda data: data["corpus"].update(unrelated_file_count=BILLION), "unrelated_file_count"),
        ("retrieval-basic", lambda data: data.update(tasks=data["tasks"] * 400), "tasks: .* <= 1000"),
        (
            "retrieval-basic",
            lambda data: data.update(tasks=data["tasks"] * 4, corpus=data["corpus"] | {"unrelated_file_count": 10**5}),
            "over all its tasks; the limit",
        ),
        (
            "generation",
            lambda data: data["tasks"][0].update(
                source_files=[{"path": "a", "content": "", "generated_boundary_filler_lines": 10**5}] * 10_000
            ),
            "over all its tasks; the limit",
        ),
    ],
)
def test_a_fixture_that_asks_too_much_is_refused(root, tmp_path, name, change, words):
    change(data := files.read_json(root / f"fixtures/{name}.json"))
    (path := tmp_path / "big.json").write_text(json.dumps(data))
    with pytest.raises(UsageError, match=f"big.json: .*{words}"):
        verify([path])


def test_a_file_past_the_size_or_depth_is_refused(tmp_path):
    with (path := tmp_path / "big.json").open("wb") as file:
        file.truncate(files.MAX_FILE_BYTES + 1)
    with pytest.raises(UsageError, match="larger than the limit"):
        files.read_json(path)
    deepest = "[" * files.MAX_DEPTH + "]" * files.MAX_DEPTH
    assert files.parse_json(deepest, "text")
    with pytest.raises(UsageError, match="nested deeper"):
        files.parse_json(f"[{deepest}]", "text")


def test_a_shard_of_a_billion_does_not_list_the_others():
    [merged] = merge_all([Report(1, "PASS", (), shard=(1, BILLION))])
    assert (merged.partial, merged.notes[0], len(merged.notes)) == (True, f"shard 2/{BILLION} is missing", 20)
