"""The engine's figures: upstream's on upstream's corpora, and the golden hits of our hard fixture."""

import json
from functools import reduce
from pathlib import PurePosixPath

import pytest

from conformance.reference import retrieval
from conformance.reference.retrieval.channels import Channels
from conformance.reference.retrieval.fingerprints import fingerprints
from conformance.reference.retrieval.fusion import Fusion
from conformance.reference.retrieval.tokens import tokens
from conformance.reference.retrieval.tools import edit
from conformance.suites.retrieval.fixture import SourceFile, corpus_digest, filler, load_fixture

SCOPE = {"path": ".", "include": "*.rs", "limit": 5}


class Oracle:
    def __init__(self, tasks, dimension):
        self.tasks, self.dimension, self.documents, self.requests = tasks, dimension, [], 0

    def axis(self, text):
        named = (n for n, task in enumerate(self.tasks) if task.expected_identifier in text)
        fnv = reduce(lambda value, byte: (value ^ byte) * 16777619 % 2**32, text.encode(), 2166136261)
        return next(named, len(self.tasks) + fnv % (self.dimension - len(self.tasks)))

    def __call__(self, request):
        inputs = request["inputs"]
        if inputs[0]["id"] == "workspace-query":
            axes = [[task.query for task in self.tasks].index(inputs[0]["text"])]
        else:
            axes = [self.axis(item["text"]) for item in inputs]
            self.documents += axes
            self.requests += 1
        rows = ([float(n == axis) for n in range(self.dimension)] for axis in axes)
        return {"vectors": [{"id": item["id"], "values": row} for item, row in zip(inputs, rows, strict=True)]}


@pytest.fixture
def start(tmp_path):
    sessions = []

    def start(files, oracle, **options):
        for file in files:
            (tmp_path / file.path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / file.path).write_bytes(file.content.encode())
        embedding = {"provider": "test", "model": "oracle", "dimension": oracle.dimension, "normalization": "unit"}
        sessions.append(retrieval.open(str(tmp_path), {"embedding": embedding, **options}, oracle))
        assert sessions[-1].wait(30)["phase"] == "ready"
        return sessions[-1]

    yield start
    for session in sessions:
        session.close()


@pytest.fixture
def run(start):
    def run(path, dimension=None, **changes):
        fixture, raw = load_fixture(path), json.loads(path.read_bytes())
        oracle = Oracle(fixture.tasks, dimension or fixture.embedding.dimension)
        session = start(fixture.files(), oracle, **{"chunking": raw["chunking"], "rerank": raw["rerank"]} | changes)
        return session, oracle, [session.search({"query": task.query, **SCOPE})["hits"] for task in fixture.tasks]

    return run


@pytest.fixture
def qa(upstream):
    return upstream / "a3s/workspace-retrieval-deepseek-v1.json"


@pytest.fixture
def hard(root):
    return root / "fixtures/retrieval-hard.json"


def place(hit):
    return PurePosixPath(hit["chunk"]["path"]).stem, hit["chunk"]["start_byte"]


def ranks(oracle, results):
    paths = ([hit["chunk"]["path"] for hit in hits] for hits in results)
    pairs = zip(oracle.tasks, paths, strict=True)
    return [found.index(task.expected_path) + 1 if task.expected_path in found else None for task, found in pairs]


def test_tokens_and_fingerprints():
    expected = "parsehttpresponse2_ok parsehttpresponse2 parse http response 2 ok 会 话 会话 结 话结"
    assert " ".join(tokens("parseHTTPResponse2_ok 会话结")) == expected
    assert list(tokens("___ का")) == ["का"]
    assert fingerprints(["Ab 会".encode()], 128) == {0x089C4407B545986A, 0x1E67181B67958DC5, 0xB6B4D11A33CBF487}


def test_qa_counts(run, qa):
    session, oracle, _ = run(qa)
    status = session.status()
    keys = ("indexed_files", "vector_records", "vector_bytes", "vector_revision", "source_revision")
    assert [status[key] for key in keys] == [30, 39, 9595, 30, 1]
    keys = ("document_text_bytes", "document_provider_requests", "generation_complete_flushes")
    assert [status["batching"][key] for key in keys] == [6598, 1, 1]
    assert [oracle.documents.count(axis) for axis in range(8)] == [1, 1, 2, 6, 9, 6, 8, 6]
    assert run(qa, dimension=384)[0].status()["vector_bytes"] == 68_251


def test_qa_chunks(run, qa):
    catalog = run(qa)[0].index.catalog
    chunks, [fence] = catalog["src/embedding_admission.rs"].chunks, catalog["src/replay_fence.rs"].chunks
    expected = [(0, 504), *((start, start + 484) for start in range(440, 2961, 420)), (3380, 3829), (3765, 3917)]
    assert [(chunk.start_byte, chunk.end_byte) for chunk in chunks] == expected
    assert [(chunk.start_line, chunk.end_line) for chunk in chunks[-2:]] == [(81, 92), (90, 95)]
    assert fence.id == "sha256:e1e76ff04a8e8ba55f714097e72868bb6b537972ed1db5033418e2f311ea45e4"


def test_qa_bm25(run, qa):
    hits = run(qa)[0].search({"mode": "bm25", "query": "unrelated worker 07", "limit": 3})["hits"]
    assert [(*place(hit), round(hit["score"], 6)) for hit in hits] == [
        ("unrelated_07", 0, 4.313069),
        ("embedding_admission", 0, 1.641809),
        ("unrelated_00", 0, 0.917767),
    ]


def test_qa_rerank_table(run, qa):
    def row(hit):
        return *place(hit), round(hit["rerank_score"], 6), round(hit["redundancy_score"], 6)

    assert [list(map(row, hits)) for hits in run(qa)[2]] == [
        [("reconnect_notes", 0, 0.95, 0), ("replay_fence", 0, 0.558333, 0.083333)],
        [("cleanup_notes", 0, 0.95, 0), ("session_projection", 0, 0.566045, 0.044776)],
        [
            ("queue_notes", 0, 0.95, 0),
            ("embedding_admission", 3380, 0.564041, 0.054795),
            ("embedding_admission", 3765, 0.485144, 0.421053),
        ],
    ]


@pytest.mark.parametrize(
    ("chunking", "chunks"),
    [({"strategy": "lines"}, 31), ({"strategy": "fixed", "target_bytes": 512, "overlap_bytes": 64}, 38)],
)
def test_qa_ranks_do_not_depend_on_the_chunker(run, qa, chunking, chunks):
    session, oracle, results = run(qa, chunking=chunking)
    assert (session.status()["indexed_chunks"], ranks(oracle, results)) == (chunks, [2, 2, 2])


def generation_files(corpus, task):
    files = {
        file["path"]: filler(file.get("generated_boundary_filler_lines", 0)) + file["content"]
        for file in task["source_files"]
    } | {task["target_path"]: task["target_source"]}
    files["src/lib.rs"] = "".join(f"pub mod {name};\n" for name in sorted(PurePosixPath(path).stem for path in files))
    files["Cargo.toml"] = (
        '[package]\nname = "wsr-generation-fixture"\nversion = "0.1.0"\nedition = "2021"\n\n'
        '[lib]\npath = "src/lib.rs"\n'
    )
    worker = "pub fn background_worker_{0:02}(value: usize) -> usize {{ value.wrapping_add({0}) }}\n"
    files |= {f"src/distractor_{n:02}.rs": worker.format(n) for n in range(corpus["distractor_file_count"])}
    files |= {file["path"]: file["content"] for file in corpus["non_text_files"]}
    return [SourceFile(*file) for file in files.items()]


@pytest.mark.parametrize(("number", "chunks", "size"), [(0, 24, 42_680), (1, 24, 42_680), (2, 32, 55_917)])
def test_generation_counts_and_revisions(start, upstream, tmp_path, number, chunks, size):
    fixture = json.loads((upstream / "a3s/workspace-retrieval-generation-v1.json").read_bytes())
    task, oracle = fixture["tasks"][number], Oracle((), 384)
    files = generation_files(fixture["corpus"], task)
    assert corpus_digest(files) == task["expected_digest"]
    session = start(files, oracle, chunking=fixture["chunking"])
    keys = ("indexed_chunks", "vector_bytes", "source_revision", "vector_revision")
    assert [session.status()[key] for key in keys] == [chunks, size, 1, 24]
    marker = 'unimplemented!("GENERATION_TASK")'
    edit(session, tmp_path, {"file_path": task["target_path"], "old_string": marker, "new_string": "todo!()"})
    status = session.wait(30)
    assert (status["source_revision"], status["vector_revision"], oracle.requests) == (2, 26, 2)
    assert status["batching"]["document_inputs"] == len(oracle.documents) - chunks == 1


def test_the_basic_fixture_has_the_v1_shape(run, root):
    session, oracle, results = run(root / "fixtures/retrieval-basic.json")
    assert (session.status()["eligible_files"], len(oracle.documents), ranks(oracle, results)) == (30, 39, [2, 2, 2])


def test_the_hard_fixture_gives_its_golden_hits(run, hard):
    session, oracle, results = run(hard)
    for task, hits in zip(oracle.tasks, results, strict=True):
        assert [(hit["chunk"]["path"], hit["chunk"]["start_byte"], round(hit["rerank_score"], 6)) for hit in hits] == [
            (hit.path, hit.start_byte, hit.rerank_score) for hit in task.expected_hits
        ]
    assert None not in ranks(oracle, results)
    assert any(hits[0]["exact_identifier"] for hits in results)
    assert session.status()["batching"]["input_limit_flushes"] == 1
    # This window would have ended inside a character.
    first = session.index.catalog["src/cold/alarm.rs"].chunks[0]
    assert first.size == session.options.chunking.target_bytes - 1
    assert not first.text[-1].isascii()


CHANGES = {
    "line chunker": {"chunking": {"strategy": "lines"}},
    "fixed chunker": {"chunking": {"strategy": "fixed", "target_bytes": 256, "overlap_bytes": 48}},
    "no reranker": {"rerank": {}},
    "BM25 without length": (Channels, "b", 0),
    "BM25 over all files": (Channels, "population", lambda self, terms, documents: list(documents)),
    "fusion with k = 1": (Fusion, "weight", lambda self, rank: 1 / (1 + rank)),
}


@pytest.mark.parametrize("name", CHANGES)
def test_the_hard_fixture_ranks_files_differently_after(run, hard, monkeypatch, name):
    def paths(**options):
        return [[hit["chunk"]["path"] for hit in hits] for hits in run(hard, **options)[2]]

    before, change = paths(), CHANGES[name]
    if isinstance(change, tuple):
        monkeypatch.setattr(*change)
    assert paths(**change if isinstance(change, dict) else {}) != before
