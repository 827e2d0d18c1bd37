from pathlib import Path

from conformance.engine.scratch import Scratch, scratch_folder


def test_a_cases_folder_is_removed_with_the_workers(monkeypatch):
    scratch = Scratch()
    for name, value in scratch.env.items():
        monkeypatch.setenv(name, value)
    folder = Path((held := scratch_folder()).name)
    assert str(folder.parent) in scratch.folders
    scratch.remove()
    assert not any(Path(each).exists() for each in [folder, *scratch.folders])
    held.cleanup()


def test_a_place_that_the_user_chose_is_the_only_one_used(monkeypatch, tmp_path):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr("tempfile.tempdir", None)
    assert {Path(value).parent for value in Scratch().env.values()} == {tmp_path}
