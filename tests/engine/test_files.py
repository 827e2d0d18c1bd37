import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from conformance.engine.errors import UsageError
from conformance.engine.files import write_text


@pytest.mark.parametrize(
    ("cut", "raised"), [(OSError(28, "No space"), UsageError), (KeyboardInterrupt(), KeyboardInterrupt)]
)
def test_a_write_that_is_cut_short_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch, cut, raised):
    def fail(_):
        raise cut

    write_text(path := tmp_path / "report.json", "old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(raised):
        write_text(path, "new")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"report.json": "old"}


def test_a_reader_among_writers_sees_whole_files(tmp_path):
    path, texts = tmp_path / "shared", [letter * 200_000 for letter in "abcd"]

    def write_and_read(text):
        write_text(path, text)
        return path.read_text()

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(write_and_read, texts * 4)) <= set(texts)


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX modes")
def test_a_private_file_stays_private(tmp_path):
    (path := tmp_path / "evidence.json").touch(0o600)
    write_text(path, "new")
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("name", ["a\0b", "file/below", "."])
def test_a_place_that_cannot_be_written_is_named(tmp_path, name):
    (tmp_path / "file").touch()
    with pytest.raises(UsageError, match="cannot be written"):
        write_text(tmp_path / name, "")
