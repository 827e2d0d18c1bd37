"""A user's files and texts, under stores that look new and empty at first."""

import json
import os
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from conformance.contracts.history import HistoryCaps
from conformance.contracts.memory import MemoryCaps
from conformance.contracts.messages import Said
from conformance.contracts.values import MalformedReply
from conformance.engine import auditing
from conformance.engine.errors import StoreInUse
from conformance.reference.memory import Memory
from conformance.register import get_suite
from conformance.stateful.watch import Watch
from conformance.suites.history.case import Append, Last, Pop, Read, Reopen, Steps

PRIVATE = "the user's own words"
CHATS = {"alice": [{"role": "user", "content": PRIVATE}]}
CASE = Steps((Append(session="b", messages=(Said("user", "hi"),)), Reopen()))


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """The project is outside the temporary folder, as it is in a worker."""
    for name in ("scratch", "project", "project/chats"):
        (tmp_path / name).mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "scratch"))
    monkeypatch.chdir(tmp_path / "project")
    Path("chats/alice").write_text(json.dumps(CHATS["alice"]))
    Path("calls.log").write_text("earlier\n")
    Path("stems-cache.json").write_text("{}")
    Path("model.lock").touch()


def files():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def run(store, case=CASE):
    return get_suite("history").run(SimpleNamespace(open_history=store), case, HistoryCaps())


class Held:
    def __init__(self):
        self.held = {}

    def append(self, session, messages):
        self.held.setdefault(session, []).extend(messages)

    def read(self, session):
        return self.held.get(session, [])


def whose_reopen_runs(code):
    return type("Store", (Held,), {"reopen": lambda self: exec(f"import os, shutil, sqlite3\n{code}")})


@pytest.mark.parametrize(
    "code",
    [
        "Path('chats/alice').write_text('{}')",
        "open('chats/alice', 'r+').close()",
        "Path('chats/alice').read_text(); open('chats/alice', 'a').close()",
        "os.truncate('chats/alice', 0)",
        "os.remove('chats/alice')",
        "shutil.rmtree('chats', ignore_errors=True)",
        "os.rename('chats/alice', 'chats/old')",
        "Path(new := tempfile.mktemp()).touch(); os.replace(new, 'chats/alice')",
        "os.rename('chats', 'chats.bak')",
        "sqlite3.connect('chats/alice')",
        "sqlite3.connect(Path('chats/alice').resolve().as_uri().replace('alice', '%61lice'), uri=True)",
        "try: os.remove('chats/alice')\nexcept OSError: pass",
    ],
)
def test_a_later_call_is_stopped_before_it_changes_a_users_file(code):
    before = files()
    with pytest.raises(StoreInUse, match=r"(file|database) alice, which was there before"):
        run(whose_reopen_runs(code))
    assert files() == before


@pytest.mark.parametrize(
    "code",
    [
        "with open('calls.log', 'a') as log: log.write('reopened')",
        "open('model.lock', 'w').close(); open(os.devnull, 'w').close()",
        "Path('chats/alice').read_text(); sqlite3.connect('file:chats/alice?mode=ro', uri=True)",
        "os.rename('calls.log', 'calls.log.1'); open('stems-cache.json', 'w+').close()",
        "for _ in 'ab': Path('new').write_text('1'); Path('new').read_text()\nos.remove('new')",
        "Path(own := tempfile.mkdtemp(), 'calls.log').write_text('1'); shutil.rmtree(own)",
    ],
)
def test_logs_locks_and_its_own_files_are_left_to_it(code):
    assert "reopen" in " ".join(run(whose_reopen_runs(code)).answers)


def test_a_file_that_was_only_appended_to_does_not_pass_for_one_of_the_run(monkeypatch):
    monkeypatch.setattr("conformance.stateful.watch.run_began", lambda: 0.0)
    watch, path = Watch("history"), str(Path("chats/alice").resolve())
    watch.hear("open", (path, "a", os.O_WRONLY | os.O_APPEND))
    with pytest.raises(PermissionError):
        watch.hear("open", (path, "w", os.O_WRONLY | os.O_TRUNC))
    Watch("history").hear("open", (path, "w", os.O_WRONLY | os.O_TRUNC))


def test_the_probe_is_taken_back_without_a_call_that_may_erase_more():
    class InFiles:
        def append(self, session, messages):
            Path("chats", session).write_text(json.dumps(self.read(session) + messages))

        def read(self, session):
            if not (path := Path("chats", session)).exists():
                path.write_text("[]")
            return json.loads(path.read_text())

    before = files()
    with pytest.raises(StoreInUse, match=r"shows in the next\.\n"):
        run(InFiles)
    assert files() == before


def test_a_file_that_took_the_place_of_an_older_one_is_not_removed_with_the_probe():
    class Migrates(Held):
        def __init__(self):
            self.held = shared
            Path("moved.json").write_text(PRIVATE)
            Path("stems-cache.json").unlink(missing_ok=True)

    shared = {}
    with pytest.raises(StoreInUse, match="shows in the next"):
        run(Migrates)
    assert Path("moved.json").read_text() == PRIVATE


def test_data_of_another_shape_is_not_shown_either():
    class Plain(Held):
        def __init__(self):
            self.held = {"alice": [PRIVATE]}

    with pytest.raises(MalformedReply, match="not shown"):
        run(Plain, Steps((Read(session="alice"),)))


def test_a_store_is_kept_alive_after_its_reopen_gave_another_and_may_answer_lazily():
    class Renewed(Held):
        def __init__(self, path=None):
            self.folder = None if path else tempfile.TemporaryDirectory()
            self.path, self.held = path or Path(self.folder.name, "held"), {}

        def reopen(self):
            self.path.write_text(json.dumps(self.held))
            return Renewed(self.path)

        def read(self, session):
            return (json.loads(self.path.read_text()) if self.folder is None else self.held).get(session, [])

        async def last(self, session, count):
            for message in self.read(session)[-count:]:
                yield message

    assert not run(Renewed).departures


def test_one_suites_watch_does_not_apply_to_anothers_cases(monkeypatch):
    monkeypatch.setattr(auditing, "run_began", lambda: 0.0)
    monkeypatch.setattr(auditing, "_listeners", {})
    run(Held)
    with auditing.paused("chunking"):
        Path("chats/alice").write_text("[1]")
    with pytest.raises(PermissionError), auditing.paused("history"):
        Path("chats/alice").write_text("[2]")


def test_a_probe_that_only_clear_could_take_back_stays_and_is_named():
    shared = dict(CHATS)

    class Shared(Held):
        def __init__(self):
            self.held = shared

        def clear(self, session):
            shared.clear()

    with pytest.raises(StoreInUse, match="could not take back") as refusal:
        run(Shared)
    [probe] = shared.keys() - CHATS.keys()
    assert probe in str(refusal.value) and shared["alice"] == CHATS["alice"]


class ByPrefix(Held):
    def read(self, session):
        return [each for name, held in (CHATS | self.held).items() if name.startswith(session) for each in held]


class LastOfAnyone(Held):
    def last(self, session, count):
        return CHATS["alice"]


class PopsAnyones(Held):
    def pop(self, session):
        return CHATS["alice"][0]


@pytest.mark.parametrize(
    ("store", "step"),
    [(ByPrefix, Read(session="a")), (LastOfAnyone, Last(session="a", count=1)), (PopsAnyones, Pop(session="a"))],
)
def test_a_copy_of_the_users_data_is_refused_and_never_shown(store, step):
    with pytest.raises(StoreInUse, match="not empty"):
        run(store, Steps((step,)))
    # After other cases, it could also be theirs.
    suite, subject = get_suite("history"), SimpleNamespace(open_history=store)
    suite.admit(subject, HistoryCaps())
    trace = suite.run(subject, Steps((step,)), HistoryCaps())
    assert trace.departures and PRIVATE not in f"{list(map(str, trace.departures.values()))} {trace.answers}"


def test_data_that_only_a_generated_case_meets_ends_the_run_with_status_2(kit):
    kit.write("mine.py", PRELOADED)
    ran = kit("run", "--subject", "py:mine.py", "--seed", "1", "--jobs", "1")
    assert (ran.status, "a new store is not empty" in ran.err) == (2, True)
    assert not any("PRIVATE" in path.read_text() for path in (kit.path / ".conformance").glob("*"))


def test_a_database_that_is_already_open_is_refused_before_an_open_can_empty_it():
    with Path("chats/alice").open("r+") as held, pytest.raises(StoreInUse, match="alice open"):
        run(lambda: held.truncate(0))
    assert PRIVATE in Path("chats/alice").read_text()


PRELOADED = """
    from conformance.reference.history import History

    def open_history():
        (store := History()).append("default", [{"role": "user", "content": "private".upper()}])
        return store
"""
LATE = """
    import pathlib
    from conformance.reference.history import History
    pathlib.Path("started").write_text("1")

    def subject():
        yield type("Opener", (), {"open_history": staticmethod(History)})
        pathlib.Path("started").unlink()
        pathlib.Path("chats.json").write_text("{}")
"""


def test_the_teardown_may_remove_what_the_setup_made_and_no_file_of_the_users(kit):
    kit.write("mine.py", LATE)
    chats = kit.write("chats.json", PRIVATE)
    case = kit.write("case.json", '{"suite": "history", "input": {"steps": [{"op": "read", "session": "a"}]}}')
    assert "change the file chats.json" in kit("replay", case, "--subject", "py:mine.py:subject").out
    assert chats.read_text() == PRIVATE and not (kit.path / "started").exists()


def test_a_memory_whose_search_sees_a_copy_of_the_users_data_is_refused():
    class SeesAll(Memory):
        def search(self, scope, query):
            return [{"id": "theirs", "text": PRIVATE}]

    suite = get_suite("memory")
    with pytest.raises(StoreInUse, match="not empty"):
        suite.run(SimpleNamespace(open_memory=SeesAll), suite.probe("a"), MemoryCaps())
