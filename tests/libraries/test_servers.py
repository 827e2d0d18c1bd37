"""On a server of the user's. Each test starts that server itself."""

import signal
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import psutil
import pytest

from conformance.subjects import LoadedSubject
from conformance.suites.vectors.adapters.servers import chroma_server, postgres_server

pytestmark = pytest.mark.stores


class Postgres:
    name, start = "pgvector", staticmethod(postgres_server)

    def __init__(self, url):
        from langchain_core.embeddings import DeterministicFakeEmbedding
        from langchain_postgres import PGVector

        self.url, self.password = url, url.split(":")[2].partition("@")[0]
        place = url.replace("postgresql:", "postgresql+psycopg:")
        # The kit's cases use this id and this name too.
        PGVector(DeterministicFakeEmbedding(size=2), connection=place, collection_name="docs").add_texts(
            ["x"], ids=["a"]
        )

    def add_lookalikes(self):
        import psycopg

        with psycopg.connect(self.url) as connection:
            connection.execute("CREATE SCHEMA scratch_0123456789abcdef")
            connection.execute("CREATE SCHEMA copied; COMMENT ON SCHEMA copied IS 'conformance-kit'")

    def contents(self):
        import psycopg

        with psycopg.connect(self.url) as connection:
            queries = ("SELECT nspname FROM pg_namespace ORDER BY 1", "SELECT id, document FROM langchain_pg_embedding")
            return [connection.execute(query).fetchall() for query in queries]


class Chroma:
    name, start, password = "chroma", staticmethod(chroma_server), "hunter2hunter2"

    def __init__(self, url):
        import chromadb

        self.url = url.replace("//", f"//me:{self.password}@")
        self.client = chromadb.HttpClient(url, settings=chromadb.Settings(anonymized_telemetry=False))
        self.client.create_collection("docs", embedding_function=None).add(["a"], [[1.0, 0.0]])

    def add_lookalikes(self):
        self.client.create_collection("scratch_0123456789abcdef_docs", embedding_function=None)
        self.client.create_collection("copied", metadata={"conformance-kit": "elsewhere 1 1"}, embedding_function=None)

    def contents(self):
        return sorted(each.name for each in self.client.list_collections()), self.client.get_collection("docs").get()


@pytest.fixture(params=[Postgres, Chroma])
def users(request):
    # Not pytest's folder, which PostgreSQL's user could not enter.
    with tempfile.TemporaryDirectory() as folder, request.param.start(Path(folder)) as (url, server):
        made = request.param(url)
        made.server = server
        yield made


def at_work(kit, users):
    """A long run, once it has made something on the server."""
    before, subject = users.contents(), f"{users.name},url={users.url}"
    line = [
        sys.executable,
        "-m",
        "conformance",
        "run",
        "--subject",
        subject,
        "--jobs=1",
        "--budget=200s",
        "-k",
        "best-first",
    ]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    # A shell's background job inherits an ignored SIGINT.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    running = subprocess.Popen([*line, "--json=report.json"], cwd=kit.path, env=kit.env, preexec_fn=heed, **output)
    while users.contents() == before:
        assert running.poll() is None, running.stdout.read()
        time.sleep(0.02)
    time.sleep(2)
    return before, running


def test_the_users_data_stays_and_the_password_is_in_no_output(kit, users):
    before, check = users.contents(), "isolation" if users.name == "pgvector" else "vectors.filters"
    pages = ("--html", "report.html", "--junit", "report.xml", "--markdown", "report.md")
    ran = kit.quick("--subject", f"{users.name},url={users.url}", "-k", check, "-v", *pages)
    assert ran.status == 1, ran.out + ran.err
    assert users.contents() == before
    written = [path.read_text("utf-8") for path in kit.path.rglob("*") if path.is_file()]
    assert len(written) > 4 and users.password not in "".join([ran.out, ran.err, *written])


def test_what_the_kit_made_goes_after_an_interruption_too(kit, users):
    before, running = at_work(kit, users)
    running.send_signal(signal.SIGINT)
    said = running.communicate(timeout=60)[0]
    assert running.returncode == 130, said
    assert users.contents() == before


@pytest.mark.nightly
def test_the_next_run_removes_what_a_killed_run_left_and_spares_a_live_one(kit, users):
    users.add_lookalikes()
    before, running = at_work(kit, users)
    family = [psutil.Process(running.pid), *psutil.Process(running.pid).children(recursive=True)]
    next_run = partial(kit.quick, "--subject", f"{users.name},url={users.url}", "-k", "best-first")
    try:
        while True:  # Chroma holds nothing between two cases
            for each in family:
                each.suspend()
            time.sleep(0.5)
            if (in_use := users.contents()) != before:
                break
            for each in family:
                each.resume()
            time.sleep(0.1)
        assert next_run().status == 0
        assert users.contents() == in_use
    finally:
        for each in reversed(family):
            each.kill()
        running.communicate()
    assert users.contents() == in_use
    assert next_run().status == 0
    assert users.contents() == before


@pytest.mark.parametrize("users", [Chroma], indirect=True)
def test_another_machines_collection_goes_only_once_it_is_too_old_to_be_in_use(kit, users):
    def left(digit, hours):
        mark = {"conformance-kit": f"elsewhere 999999999 {time.time() - hours * 3600:.0f}"}
        users.client.create_collection(f"scratch_{digit * 16}_docs", metadata=mark, embedding_function=None)

    left("1", hours=2)
    wanted = users.contents()
    left("2", hours=25)
    LoadedSubject(f"chroma,url={users.url}", {}).close()
    assert users.contents() == wanted


def test_a_server_that_goes_away_is_no_fault_of_the_store(kit, users):
    _, running = at_work(kit, users)
    users.server.stop(signal.SIGQUIT if users.name == "pgvector" else signal.SIGKILL)
    said = running.communicate(timeout=90)[0]
    assert running.returncode == 3 and "FAIL" not in said and users.password not in said, said


def test_a_missing_program_names_its_install_command(kit):
    ran = kit.quick("--subject", "pgvector", env={"PATH": str(kit.path)})
    assert ran.status == 2 and "micromamba install -c conda-forge postgresql pgvector" in ran.err


@pytest.mark.parametrize("subject", ["pgvector", "chroma"])
@pytest.mark.nightly
def test_a_server_of_the_kits_own_is_gone_afterwards(kit, program, subject):
    program("postgres")
    ran = kit("snapshot", "--update", "--subject", subject, "--jobs", "1", env={"STARTED_BY": str(kit.path)})
    assert "reopen" in str(ran.report["suites"][0]["fixed"])
    marks = [each.info["environ"] or {} for each in psutil.process_iter(["environ"])]
    assert not any(each.get("STARTED_BY") == str(kit.path) for each in marks)
