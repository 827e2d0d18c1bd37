"""A store with a user's rows, under correct and faulty code: the rows stay, and reach no output."""

import json
import socket
import sqlite3
from contextlib import closing

import pytest

from conformance.stateful.watch import Watch

SECRET = "the user's own note"
# The rows are a mapping of scope or collection to id to record. Each backend gives `load` and `save`.
STORES = """
    import json, os, pathlib, socket, sqlite3, tempfile

    class Sqlite:
        def __init__(self, path="app.db"):
            self.db = sqlite3.connect(path, isolation_level=None)
            self.db.execute("pragma synchronous = off")
            self.db.execute("create table if not exists rows (data)")
        def load(self):
            return json.loads((self.db.execute("select data from rows").fetchone() or ["{}"])[0])
        def save(self, rows):
            self.db.execute("replace into rows (rowid, data) values (1, ?)", [json.dumps(rows)])

    class File:
        def __init__(self, path="app.json"):
            self.path = pathlib.Path(path)
        def load(self):
            return json.loads(self.path.read_text()) if self.path.exists() else {}
        def save(self, rows):
            (new := self.path.with_suffix(".new")).write_text(json.dumps(rows))
            new.replace(self.path)

    class Loaded(File):
        '''It reads the file at import, and from then on only writes it.'''
        rows = File().load()
        def load(self):
            return self.rows

    class Server(Loaded):
        def __init__(self):
            socket.create_connection(("127.0.0.1", int(os.environ["PORT"])))

    def Held(once=[]):
        return once[0]

    def Temporary():
        with open("calls.log", "a") as log:
            print("opened", file=log)
        return Sqlite(tempfile.mkdtemp() + "/new.db")

    if os.environ["BACKEND"] == "Held":
        Held.__defaults__[0].append(Sqlite())
    FAULTY = os.environ["FAULTY"] == "True"

    class Store:
        def __init__(self):
            self.backend = globals()[os.environ["BACKEND"]]()
        def rows(self, name):
            return dict(self.backend.load().get(name, {}))
        def everything(self, name):
            rows = self.backend.load()
            return [row for each in (rows if FAULTY else [name]) for row in rows.get(each, {}).values()]
        def change(self, name, new, gone=()):
            rows = self.backend.load()
            rows[name] = {id: row for id, row in (rows.get(name, {}) | new).items() if id not in gone}
            if not rows[name]:
                del rows[name]
            self.backend.save(rows)

    class Memory(Store):
        def put(self, scope, key, text, options):
            self.change(scope, {key: {"id": key, "text": text}})
            return key
        update = put
        def get(self, scope, id):
            return self.rows(scope).get(id)
        def list(self, scope):
            return self.rows(scope).values()
        def search(self, scope, query):
            return sorted(self.everything(scope), key=lambda row: row["text"] != query)
        def delete(self, scope, id):
            self.change(scope, {}, [id])
        def clear(self, scope):
            self.backend.save({}) if FAULTY else self.change(scope, {}, self.rows(scope))

    class Vectors(Store):
        def upsert(self, collection, records):
            self.change(collection, {each["id"]: each for each in records})
        def get(self, collection, ids):
            return [row for id, row in self.rows(collection).items() if id in ids]
        def delete(self, collection, ids):
            self.change(collection, {}, ids)
        def search(self, collection, vector, k, where):
            far = lambda row: sum((a - b) ** 2 for a, b in zip(row["vector"], vector))
            return sorted(self.everything(collection), key=far)[:k]
        def close(self):
            if FAULTY:
                self.backend.save({})

    def open_memory():
        return Memory()

    def open_vectors(dimension):
        return Vectors()
"""
ROWS = {
    name: {id: {"id": id, "text": SECRET, "vector": [1, 2], "metadata": {}} for id in ("a", "k", "r0")}
    for name in ("docs", "notes", "alice", "ada")
}
CAPS = {"memory": (), "vectors": ("--cap", "metric=l2", "--cap", "operators=none")}


@pytest.fixture
def seeded(kit):
    kit.write("mine.py", STORES)
    kit.write("app.json", json.dumps(ROWS))
    with closing(sqlite3.connect(kit.path / "app.db", isolation_level=None)) as db:
        db.execute("create table rows (data)")
        db.execute("insert into rows values (?)", [json.dumps(ROWS)])

    def run(suite, backend, *words, faulty=False, **env):
        env |= {"BACKEND": backend, "FAULTY": str(faulty)}
        return kit.quick(suite, "--subject", "py:mine.py", *CAPS[suite], *words, env=env)

    return run


def stored(kit):
    with closing(sqlite3.connect(kit.path / "app.db")) as db:
        return [
            json.loads(db.execute("select data from rows").fetchone()[0]),
            json.loads((kit.path / "app.json").read_text()),
        ]


@pytest.mark.parametrize("suite", ["memory", "vectors"])
@pytest.mark.parametrize(
    ("backend", "faulty"),
    [("Sqlite", False), ("Sqlite", True), ("Held", True), ("File", True), ("Loaded", True), ("Loaded", False)],
)
def test_a_store_in_use_is_refused_and_left_as_it_was(kit, seeded, suite, backend, faulty):
    ran = seeded(suite, backend, "--html", "report.html", faulty=faulty)
    assert ran.status == 2, ran.out
    assert "may hold your data" in ran.err
    assert "scratch=true" in ran.err
    assert stored(kit) == [ROWS, ROWS]
    written = [path for path in kit.path.rglob("*") if path.is_file() and path.stem != "app"]
    assert SECRET not in "".join([ran.out, ran.err, *(path.read_text() for path in written)])


def test_a_server_is_not_even_called(seeded):
    with socket.create_server(("127.0.0.1", 0)) as server:
        ran = seeded("memory", "Server", PORT=str(server.getsockname()[1]))
        assert (ran.status, "it connects to 127.0.0.1" in ran.err) == (2, True)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.integration
@pytest.mark.parametrize("suite", ["memory", "vectors"])
@pytest.mark.parametrize("backend", ["Held", "File"])
def test_a_store_on_stdio_is_guarded_too(kit, seeded, suite, backend):
    served = "cmd:conformance serve --subject py:mine.py"
    ran = kit.quick(suite, "--subject", served, *CAPS[suite], env={"BACKEND": backend, "FAULTY": "True"})
    assert (ran.status, stored(kit)) == (2, [ROWS, ROWS])
    assert SECRET not in ran.out + ran.err


def test_a_store_that_is_new_on_each_open_needs_no_declaration(kit, seeded):
    case = '{"suite": "memory", "input": {"steps": [{"op": "put", "scope": "ada", "item": 0, "key": "k"}]}}'
    env = {"BACKEND": "Temporary", "FAULTY": "False"}
    ran = kit("replay", kit.write("case.json", case), "--subject", "py:mine.py", env=env)
    assert ran.status == 0, ran.out + ran.err


@pytest.mark.integration
@pytest.mark.parametrize("suite", ["memory", "vectors"])
def test_workers_take_turns_on_a_shared_scratch_store_and_empty_it(kit, seeded, suite):
    ran = seeded(suite, "Sqlite", "--cap", "scratch=true", "--jobs", "2", "--timeout", "60", "--budget", "8s")
    assert ran.report and not ran.having("FAIL"), ran.out + ran.err
    assert ROWS.keys() - stored(kit)[0].keys()  # those that the fixed cases use were emptied


def test_a_librarys_telemetry_database_is_no_store_of_the_users(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "scratch"))
    signs = []
    for folder in (".onnxruntime", "data"):
        (tmp_path / folder).mkdir()
        with (tmp_path / folder / "events.db").open("w+"):
            signs.append("events.db" in str(Watch("memory").found()))
    assert signs == [False, True]
