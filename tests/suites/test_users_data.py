"""The suites that hand a subject a path keep to their scratch folders, and show nothing of the user's."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from conformance.contracts.retrieval import RetrievalCaps
from conformance.contracts.values import Capabilities
from conformance.engine.errors import UsageError
from conformance.engine.judge import Tester
from conformance.reference import learning, retrieval
from conformance.register import get_suite
from conformance.suites.learning import case as learning_case
from conformance.suites.retrieval.case import Delete, Open, Search, Steps, Write

RECORD = learning_case.Steps((learning_case.Record(0, "a", "p", learning_case.Scope("profile"), (("a",),)),))


def judged_engine(open_session, *steps):
    engine = SimpleNamespace(open=open_session)
    judgement = Tester(get_suite("retrieval"), RetrievalCaps(), engine).judge(Steps(steps), 60, observe=True)
    assert not judgement.kit_fault
    return judgement


def judged_core(create):
    core = SimpleNamespace(**vars(learning) | {"create_learning_store": create})
    return Tester(get_suite("learning"), Capabilities(), core).judge(RECORD, 60)


@pytest.mark.parametrize("step", [Write("src/a.rs", "edited"), Delete("src/a.rs")])
@pytest.mark.parametrize("link", ["folder", "file", "hard", None])
def test_nothing_is_written_or_deleted_through_an_engines_link(tmp_path, link, step):
    (users := tmp_path / "a.rs").write_text("private")

    def open_session(root, options, embed):
        shutil.rmtree(folder := Path(root, "src"))
        if link == "folder":
            folder.symlink_to(tmp_path)
        elif link:
            folder.mkdir()
            (Path.hardlink_to if link == "hard" else Path.symlink_to)(folder / "a.rs", users)
        return retrieval.open(root, options, embed)

    judged_engine(open_session, Write("src/a.rs", "word"), Open(), step)
    assert users.read_text() == "private"


@pytest.mark.parametrize("name", ["a.rs", "private.md"])
def test_hits_from_the_users_files_fail_without_being_shown(tmp_path, name):
    (tmp_path / name).write_text("shared private")
    judgement = judged_engine(
        lambda root, options, embed: retrieval.open(str(tmp_path), options, embed),
        *(Write("a.rs", "shared words"), Open(), Search("shared")),
    )
    assert "retrieval.coverage" in {failure.check for failure in judgement.failures}
    assert "retrieval.hits-faithful" in {failure.check for failure in judgement.failures}
    assert "private" not in repr(judgement)


@pytest.mark.parametrize("path", [None, "absent"])
def test_an_engines_server_that_goes_away_is_neither_a_crash_nor_a_refusal(path):
    class Session(retrieval.Session):
        def search(self, request):
            raise ConnectionRefusedError

    judgement = judged_engine(Session, Write("a.rs", "word"), Open(), Search("word", path=path))
    assert judgement.outcome == "unavailable"


def test_a_core_that_opens_the_users_store_is_refused_before_any_write(tmp_path):
    item = {
        "statement": "private",
        "profileId": "p",
        "scope": {"level": "profile"},
        "trigger": {"keywordGroups": [["a"]]},
    }
    learning.create_learning_store(path := str(tmp_path / "store.json")).record(item)
    before = json.loads(Path(path).read_text())
    with pytest.raises(UsageError, match="did not record") as refusal:
        judged_core(lambda _: learning.create_learning_store(path))
    assert "private" not in str(refusal.value) and json.loads(Path(path).read_text()) == before


def test_a_core_that_shares_only_the_kits_items_is_faulty_in_every_case(tmp_path):
    for _ in range(2):
        judgement = judged_core(lambda _: learning.create_learning_store(str(tmp_path / "store.json")))
        assert judgement.failures


def test_a_cores_links_are_not_followed_out_of_the_scratch_folder(tmp_path):
    (tmp_path / "diary").write_text("private")
    copied = []

    def create(path):
        folder = Path(path).parent
        copied.extend(folder.glob("users/*") if folder.name == "copy" else ())
        if not folder.exists():
            folder.mkdir()
            (folder / "users").symlink_to(tmp_path)
            (folder / "lock").symlink_to("nowhere")
        return learning.create_learning_store(path)

    judgement = judged_core(create)
    assert judgement.outcome == "judged" and not judgement.failures and not copied
