import os
import subprocess
import threading
from types import SimpleNamespace

import pytest

from conformance.reference import retrieval
from conformance.reference.retrieval import tools

EMBEDDING = {"provider": "test", "model": "lengths", "dimension": 2}
KEY = "-----BEGIN RSA PRIVATE KEY-----\n" + "QUJD" * 16 + "\n-----END RSA PRIVATE KEY-----\n"


class Workspace:
    """A folder, and an embedder that plays `script` before it answers properly."""

    def __init__(self, root):
        self.root, self.script, self.sent, self.sessions = root, [], [], []

    def write(self, files):
        for path, content in files.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(content if isinstance(content, bytes) else content.encode())

    def embed(self, request):
        self.sent.append([item["text"] for item in request["inputs"]])
        scripted = self.script.pop(0) if self.script else None
        vectors = [{"id": item["id"], "values": [1, len(item["text"])]} for item in reversed(request["inputs"])]
        return (scripted(vectors) if callable(scripted) else scripted) or {"vectors": vectors}

    def open(self, files, wait=True, rerank=None, **limits):
        self.write(files)
        options = {"embedding": EMBEDDING, "rerank": rerank, "limits": {"retry_delay_ms": 0} | limits}
        self.sessions.append(session := retrieval.open(str(self.root), options, self.embed))
        if wait:
            session.wait(30)
        return session

    def hold_next_call(self):
        entered, release = threading.Event(), threading.Event()

        def hold(_):
            entered.set()
            release.wait(30)

        self.script.append(hold)
        return entered, release


@pytest.fixture
def space(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("HOME", str(tmp_path))
    (space := Workspace(tmp_path / "space")).root.mkdir()
    yield space
    for session in space.sessions:
        session.close()


def indexed(session):
    session.wait(30)
    return set(session.index.vectors)


def found(session, query="x", **request):
    return [hit["chunk"]["path"] for hit in session.search({"query": query, **request})["hits"]]


def test_admission(space):
    kept = {".env.example": "A=", "empty": "", "cut": "a" * 2047 + "é", "pem.py": f"HEAD = {KEY.split(chr(10))[0]!r}\n"}
    names = [".envrc", "prod.env", "a.PNG", "Build/a.py", "secrets.py", "a.key", "a/.DS_Store", "ID_RSA"]
    contents = {"key.txt": KEY, "key.json": repr(KEY), "nul.py": "a\0", "bell": "\a", "big.txt": "a" * 524_289}
    session = space.open(kept | dict.fromkeys(names, "x") | contents)
    assert indexed(session) == set(kept)
    assert (session.status()["phase"], session.status()["eligible_files"]) == ("ready", len(kept))


def test_links_and_bad_text_fail_and_are_never_sent(space):
    space.write({"../outside/a.txt": "no", ".env": "no", "twin.txt": "no", "real.txt": "yes", "latin.txt": b"\xe9"})
    links = {
        "out.txt": "../outside/a.txt",
        "env.txt": ".env",
        "in.txt": "real.txt",
        "dir": "../outside",
        "loop": "loop",
    }
    for name, target in links.items():
        (space.root / name).symlink_to(target)
    os.link(space.root / "twin.txt", space.root / "../twin")
    os.mkfifo(space.root / "pipe.txt")
    session = space.open({})
    assert set(session.failures()) == {"out.txt", "env.txt", "twin.txt", "latin.txt"}
    assert (session.status()["phase"], space.sent) == ("degraded", [["yes", "yes"]])


def test_ignore_files(space):
    rules = {
        "../.ignore": "*.log\n!\n\\",
        ".gitignore": "g.txt",
        "a/.ignore": "!keep.log\n!b/\n",
        "../config/git/ignore": "h.*",
    }
    session = space.open(rules | dict.fromkeys(["g.txt", "h.txt", "a/keep.log", "a/x.log", "a/b/y.log"], "x"))
    assert indexed(session) == {".gitignore", "a/.ignore", "g.txt", "h.txt", "a/keep.log"}
    space.write({".git/info/exclude": ".gitignore", "a/.ignore": ".ignore"})
    session.refresh()
    assert indexed(session) == set()


def test_what_git_tracks_is_listed_even_if_ignored(space, program):
    space.write({".gitignore": "out/\n.gitignore", "out/tracked.txt": "x", "out/other.txt": "x"})
    for words in (["init", "-q"], ["add", "-f", "out/tracked.txt"]):
        subprocess.run([program("git"), *words], cwd=space.root, check=True)
    assert indexed(space.open({})) == {"out/tracked.txt"}


@pytest.mark.parametrize(
    ("script", "calls", "phase"),
    [
        ([{"kind": "timeout"}, {"kind": "rate_limited", "retry_after_ms": 1}], 3, "ready"),
        ([{"kind": "unavailable"}] * 3, 3, "degraded"),
        ([{"kind": "authentication"}], 1, "degraded"),
        ([lambda vectors: 1 / 0], 1, "degraded"),
        ([lambda vectors: {"vectors": vectors * 2}], 1, "degraded"),
        *(
            ([lambda vectors, values=values: {"vectors": [vectors[0] | {"values": values}]}], 1, "degraded")
            for values in ([1], [0, 0], [1, float("nan")], [1, 1e300], None)
        ),
    ],
)
def test_retries_and_bad_replies(space, script, calls, phase):
    space.script += script
    status = space.open({"a.txt": "x"}).status()
    assert (len(space.sent), status["batching"]["document_provider_requests"], status["phase"]) == (calls, calls, phase)


def test_a_call_that_hangs_times_out(space):
    _, release = space.hold_next_call()
    session = space.open({"a.txt": "x"}, call_timeout_ms=1, max_retries=0)
    release.set()
    assert "timeout" in session.failures()["a.txt"]


def test_a_failed_batch_fails_only_its_files_until_a_refresh(space):
    space.script += [{"kind": "other"}]
    session = space.open({"a.txt": "a", "b.txt": "1\n2\n3\n", "c.txt": "c"}, max_batch_inputs=2, max_lines=1)
    assert (space.sent, indexed(session)) == ([["a", "1\n"], ["c"]], {"c.txt"})
    session.refresh()
    status = session.wait(30)
    assert space.sent[2:] == [["a", "1\n"], ["2\n", "3\n"]]
    assert (status["phase"], status["total_failures"], status["source_revision"]) == ("ready", 2, 1)


@pytest.mark.parametrize(
    ("limits", "counter", "flushes"),
    [
        ({"max_batch_inputs": 2, "max_batch_text_bytes": 6}, "input_limit_flushes", [2, 0]),
        ({"max_batch_text_bytes": 7}, "text_byte_limit_flushes", [1, 1]),
        ({"max_batch_vector_bytes": 16}, "vector_byte_limit_flushes", [2, 0]),
    ],
)
def test_flush_counters(space, limits, counter, flushes):
    counts = space.open({f"{name}.txt": "xyz" for name in "abcd"}, **limits).status()["batching"]
    assert [counts[counter], counts["generation_complete_flushes"]] == flushes
    assert counts["document_batches"] == counts["batch_limit_lower_bound"] == 2


@pytest.mark.parametrize(
    "limit", ["catalog_files=1", "catalog_chunks=1", "catalog_text_bytes=1", "vector_records=1", "vector_bytes=300"]
)
def test_a_budget_fails_the_later_file_until_there_is_room(space, limit):
    name, value = f"max_{limit}".split("=")
    session = space.open({"a.txt": "a", "b.txt": "b"}, **{name: int(value)})
    assert (session.failures(), space.sent) == ({"b.txt": f"it would pass limits.{name}"}, [["a"]])
    (space.root / "a.txt").unlink()
    session.refresh()
    assert (indexed(session), session.status()["phase"]) == ({"b.txt"}, "ready")


def test_the_chunk_limit_can_be_lifted(space):
    assert "128 chunks" in space.open({"a.txt": "x\n" * 129}, max_lines=1).failures()["a.txt"]
    assert space.open({}, max_lines=1, max_chunks_per_file=0).status()["indexed_chunks"] == 129


def test_an_edit_is_seen_by_content(space):
    session = space.open({"a.txt": "old", "b.txt": "same"})
    before = (space.root / "a.txt").stat()
    space.write({"a.txt": "new"})
    os.utime(space.root / "a.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert session.search({"query": "old"})["fallback"] == "filtered_stale_hits"
    assert found(session, "old") == found(session, "old", mode="semantic") == ["b.txt"]
    space.sent.clear()
    session.refresh()
    assert (session.wait(30)["source_revision"], space.sent) == (2, [["new"]])


def test_an_edit_during_the_build(space):
    entered, release = space.hold_next_call()
    session = space.open({"a.txt": "old", "b.txt": "1\n2\n"}, wait=False, max_batch_inputs=2, max_lines=1)
    assert entered.wait(30)
    space.write({"a.txt": "new"})
    session.refresh()
    assert (session.status()["phase"], session.search({"query": "new"})["fallback"]) == ("building", "building")
    with pytest.raises(TimeoutError):
        session.wait(0)
    release.set()
    assert (session.wait(30)["indexed_chunks"], space.sent) == (3, [["old", "1\n"], ["new", "2\n"]])


def test_trouble_during_a_query(space):
    session = space.open({"a.txt": "x"})
    space.script += [{"kind": "other"}, lambda _: space.write({"b.txt": "x"}) or session.refresh()]
    replies = [session.search({"query": "x"}) for _ in range(2)]
    assert [(len(r["hits"]), r["fallback"]) for r in replies] == [
        (1, "query_embedding_failed"),
        (0, "revision_changed"),
    ]


def test_close_stops_the_build(space):
    entered, release = space.hold_next_call()
    session = space.open({"a.txt": "a", "b.txt": "b"}, wait=False, max_batch_inputs=1, shutdown_timeout_ms=1)
    assert entered.wait(30)
    builder = session._builder
    session.close()
    release.set()
    builder.join(30)
    session.refresh()
    status = session.status()
    assert (status["phase"], status["vector_bytes"], status["queue_depth"], status["eligible_files"]) == (
        "closed",
        0,
        0,
        2,
    )
    assert session.search({"query": "a", "mode": "semantic"})["fallback"] == "closed"
    assert (space.sent, session.index.catalog, session.index.vectors) == ([["a"]], {}, {})
    with pytest.raises(ValueError, match="closed"):
        session.search({"query": "a"})


@pytest.mark.parametrize(
    ("scope", "paths"),
    [
        ({"path": "./src/"}, {"src/a.rs", "src/deep/b.py"}),
        ({"path": "src/a.rs"}, {"src/a.rs"}),
        ({"include": "src/**/*.rs"}, {"src/a.rs"}),
        ({"include": "[!a].??"}, {"src/deep/b.py", "src2/c.rs"}),
        ({"include": "*.{rs,py}"}, set()),
    ],
)
def test_scope(space, scope, paths):
    assert set(found(space.open(dict.fromkeys(["src/a.rs", "src/deep/b.py", "src2/c.rs"], "x")), **scope)) == paths


@pytest.mark.parametrize(
    "bad",
    [
        *({"query": query} for query in (" \x85", "x" * 2049, 5)),
        *({"limit": limit} for limit in (0, 26, True)),
        *({"path": path} for path in ("/etc", "a/../..")),
        *({"include": glob} for glob in ("", "/a", "../*", "a**", "[a")),
        {"mode": "grep"},
        {"limt": 1},
    ],
)
def test_a_bad_request_names_its_cause(space, bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        space.open({}).search({"query": "x"} | bad)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"embedding": EMBEDDING | {"model": " "}}, "model"),
        ({"chunking": {"strategy": "fixed"}}, "target_bytes"),
        ({"chunking": {"strategy": "fixed", "target_bytes": 8, "overlap_bytes": 8}}, "overlap"),
        ({"chunking": {"strategy": "recursive", "target_bytes": 8, "separators": []}}, "separators"),
        ({"rerank": {"max_candidates": 101}}, "max_candidates"),
        ({"limits": {"max_line": 1}}, "max_line"),
    ],
)
def test_bad_options_name_their_cause(space, bad, cause):
    with pytest.raises(ValueError, match=cause):
        retrieval.open(str(space.root), {"embedding": EMBEDDING} | bad, space.embed)


def test_the_rerankers_options(space):
    files, mode = {"a.txt": "x\n" * 3, "b.txt": "x\n"}, {"requested_mode": "deterministic"}
    assert found(space.open(files, max_lines=1)) == ["a.txt", "a.txt", "b.txt"]
    assert found(space.open({}, rerank=mode | {"max_candidates": 2}, max_lines=1)) == ["a.txt", "b.txt"]
    record = space.open({}, rerank=mode | {"max_scratch_bytes": 1}).search({"query": "x"})["rerank"]
    assert (record["applied_mode"], record["fallback"]) == ("rrf_only", "scratch_budget_exceeded")


def test_the_search_tool(space):
    session = space.open({"a.txt": "x\x1b\n" + "é" * 300 + "\n" + "y\n" * 18})
    result = tools.search(session, {"mode": "hybrid", "query": "x", "path": " ", "limit": None})
    lines = result.output.split("\n")
    assert lines[0].startswith("1. a.txt:1-20 (") and lines[0].endswith("; exact#1, lexical#1, semantic#1)")
    assert lines[1:3] == ["     1 | x\\x1b", f"     2 | {'é' * 250}..."]
    assert lines[16:] == ["    16 | y", "       | ...", "", "1 result"]
    assert (result.metadata["rerank"]["requestedMode"], result.metadata["algorithm"]) == ("rrf_only", "rrf_k60")
    [hit] = tools.search(session, {"mode": "semantic", "query": "x"}).metadata["results"]
    assert (hit["end_line"], hit["chunk_end_line"], hit["digest_verified"]) == (16, 20, True)
    for bad in ({"limit": 26}, {"path": ".."}, {"other": 1}, {"query": None}):
        assert tools.search(session, {"mode": "bm25", "query": "x"} | bad).exit_code == 1


def test_the_search_tool_over_a_bare_session():
    bare = SimpleNamespace(search=lambda _: {"hits": [{"chunk": {"path": "a", "text": "x"}}]})
    assert tools.search(bare, {"mode": "hybrid", "query": "x"}).output == "1. a:1-1\n     1 | x\n\n1 result"


def test_the_edit_tool(space):
    session = space.open({"a.txt": "x x\r\n", "../out.txt": "x"})
    (space.root / "link").symlink_to("../out.txt")
    call = {"file_path": "a.txt", "old_string": "x", "new_string": "y", "replace_all": True}
    refused = [{"replace_all": False}, {"old_string": "z"}, {"max_replacements": 1}, {"expected_replacements": 3}]
    for bad in refused + [{"file_path": path} for path in ("../out.txt", "link", "none", "\0")]:
        assert tools.edit(session, space.root, call | bad).exit_code == 1
    assert tools.edit(session, space.root, call | {"dry_run": True}).metadata["after"] == "y y\r\n"
    assert (space.root / "a.txt").read_bytes() + (space.root / "link").read_bytes() == b"x x\r\nx"
    assert tools.edit(session, space.root, call).metadata["replacement_count"] == 2
    assert found(session, "y", mode="bm25") == ["a.txt"]
