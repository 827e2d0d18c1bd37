import json
import subprocess
import sys

import pytest

from conformance.reference.learning import InvalidItem, StoreError, create_learning_store, recall_learning

ITEM = {
    "statement": "用 pnpm",
    "profileId": "p",
    "scope": {"level": "profile"},
    "trigger": {"keywordGroups": [["install"]]},
}
WRITER = f"""
import sys
from conformance.reference.learning import create_learning_store
store = create_learning_store(sys.argv[1])
for _ in range(int(sys.argv[2])):
    print(store.record({ITEM!a})["id"], flush=True)
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "store.json"


def writer(path, count):
    return subprocess.Popen([sys.executable, "-c", WRITER, path, str(count)], stdout=subprocess.PIPE, text=True)


def test_the_file_has_upstreams_format(path):
    item = create_learning_store(path).record(ITEM)
    wanted = json.dumps({"schemaVersion": 1, "items": [item]}, indent=2, ensure_ascii=False) + "\n"
    assert path.read_bytes() == wanted.encode()


def test_opening_and_adopting_an_unknown_id_create_nothing(tmp_path):
    assert create_learning_store(tmp_path / "new" / "store.json").adopt("x") is None
    assert not list(tmp_path.iterdir())


def test_two_writers_lose_nothing_and_a_reader_never_sees_half_a_file(path):
    writers, store, counts = [writer(path, 100), writer(path, 100)], create_learning_store(path), [0]
    while any(process.poll() is None for process in writers):
        counts.append(len(store.list()))
    acknowledged = {line for process in writers for line in process.communicate()[0].split()}
    assert len(acknowledged) == 200
    assert {item["id"] for item in store.list()} == acknowledged
    assert counts == sorted(counts)


def test_a_killed_writer_loses_no_acknowledged_item_and_holds_no_lock(path):
    acknowledged = set()
    for trial in range(8):
        with writer(path, 10_000) as process:
            acknowledged |= {process.stdout.readline().strip() for _ in range(1 + 3 * trial)}
            process.kill()
            acknowledged |= set(process.stdout.read().split())
        assert acknowledged <= {item["id"] for item in create_learning_store(path).list()}


@pytest.mark.parametrize("content", [b"", b" \r\n", b"\xef\xbb\xbf[]", '{"items": []}'.encode("utf-16")])
def test_files_as_editors_save_them_open(path, content):
    path.write_bytes(content)
    store = create_learning_store(path)
    assert [store.record(ITEM)] == store.list()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"schemaVersion": 2, "items": []}', "schemaVersion is 2"),
        (b'{"items": [{"statement": "caf\xe9"}]}', "byte 29"),
        (b'{"items": [', "not valid JSON"),
        (b'{"items": [1], "items": []}', "given twice"),
        (b'{"other": 1}', "not a learning store"),
        (b'{"items": [], "size": 1e999}', "too large"),
    ],
)
def test_a_file_that_is_not_understood_is_named_and_left_alone(path, content, cause):
    store = create_learning_store(path)
    path.write_bytes(content)
    with pytest.raises(StoreError, match=cause):
        store.record(ITEM)
    assert path.read_bytes() == content


@pytest.mark.parametrize("statement", ["日本語", "half \ud83d of an emoji"])
def test_any_statement_is_stored_whole_in_an_indented_file(path, statement):
    item = create_learning_store(path).record(ITEM | {"statement": statement})
    assert create_learning_store(path).list() == [item]
    assert path.read_bytes().startswith(b'{\n  "schemaVersion": 1,\n  "items": [\n    {\n')


def test_keys_and_entries_of_others_are_kept(path):
    path.write_text('{"schemaVersion": 1, "note": "mine", "items": [null, {"id": "x"}]}')
    store = create_learning_store(path)
    item = store.adopt(store.record(ITEM)["id"])
    assert json.loads(path.read_bytes()) == {"schemaVersion": 1, "note": "mine", "items": [None, {"id": "x"}, item]}
    assert recall_learning([None, *store.list()], "install", "p") == [item]


def test_blank_means_what_javascript_means(path):
    store = create_learning_store(path)
    assert store.record(ITEM | {"statement": "\x1c\x85"})["lifecycle"] == "candidate"
    with pytest.raises(InvalidItem, match="statement"):
        store.record(ITEM | {"statement": "\ufeff "})
