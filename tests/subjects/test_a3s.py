"""The `a3s` subject, against the stand-in in tests/fakes. The real SDK is never imported."""

import os
import sys
import threading

import pytest

from conformance.contracts.values import Unavailable
from conformance.engine.errors import UsageError
from conformance.register import capabilities, get_suite
from conformance.runner.baseline import read_baseline
from conformance.subjects import LoadedSubject, resolve
from conformance.suites.retrieval.case import Refresh
from conformance.suites.retrieval.presets.a3s import watching
from conformance.suites.retrieval.presets.a3s.releases import capabilities_of
from conformance.suites.retrieval.presets.a3s.sdk import Route

OPTIONS = {"embedding": {"provider": "p", "model": "m", "dimension": 2}}
ROUTE = {"provider": "p", "model": "org/m", "api_key": "key", "base_url": "https://host.invalid"}


@pytest.fixture
def fake(kit, root, monkeypatch):
    """The stand-in comes first on the path, here and in the commands that a test runs."""
    kit.write("site/a3s_code-0.dist-info/METADATA", "Name: a3s-code\nVersion: 7.0.1+stand.in\n")
    folders = [str(root / "tests/fakes"), str(kit.path / "site"), str(root)]
    kit.env |= {"PYTHONPATH": os.pathsep.join(folders), watching.QUIET_VARIABLE: "0"}
    monkeypatch.setenv(watching.QUIET_VARIABLE, "0")
    for folder in folders:
        monkeypatch.syspath_prepend(folder)
    yield __import__("a3s_code")
    for name in ("a3s_code", "a3s_code.acl"):
        del sys.modules[name]


def embed(request):
    return {"vectors": [{"id": each["id"], "values": [1.0, 0.0]} for each in request["inputs"]]}


def watched(watch, revisions):
    """How many of these (source, catalog) revisions `catch_up` reads. The last one stands."""
    reads = []

    def status():
        reads.append(1)
        source, catalog = revisions[min(len(reads), len(revisions)) - 1]
        return {"phase": "ready", "source_revision": source, "catalog_revision": catalog}

    watch.catch_up(status)
    return len(reads)


def test_the_pool_suite_runs_through_the_sdks_api(fake, kit):
    ran = kit.quick("pool", "--subject", "a3s")
    assert ran.report["versions"]["a3s-code"] == "7.0.1+stand.in"
    assert ran.status == 0, ran.out
    assert {"pool.identity", "pool.no-leak", "pool.names", "pool.url-credentials"} <= ran.having("PASS")


@pytest.mark.parametrize("name", ["search", "full-batches", "two-sessions", "kit-retrieval-hard-v1.locker_hold"])
def test_retrieval_options_and_requests_reach_the_sdk(fake, name):
    tester = LoadedSubject("a3s", {}).tester("retrieval")
    judgement = tester.judge(tester.suite.fixed(tester.caps, None)[name], 60)
    assert "retrieval.a3s-ranking" in judgement.judged
    assert not judgement.failures
    assert not fake.Agent.live


@pytest.mark.parametrize(
    ("version", "exact"), [("7.0.1", "a3s"), ("8.6.0", "a3s-8.6"), ("8.60.0", "any"), ("9", "any")]
)
def test_exact_behaviour_is_claimed_only_for_releases_that_showed_it(version, exact):
    caps = capabilities(get_suite("retrieval"), capabilities_of(version))
    assert (caps.ranking, caps.accounting) == (exact, exact)


@pytest.mark.parametrize(("path", "reads"), [("a.txt", 4), (".env", 4), ("node_modules/a.js", 1), ("a.log", 1)])
def test_a_revision_is_awaited_for_any_listed_file(kit, path, reads):
    kit.write(".ignore", "*.log")
    watch = watching.Watch(kit.path, 0)
    kit.write(path, "new")
    assert watched(watch, [(1, 1)] * 3 + [(2, 2)]) == reads


def test_refresh_waits_while_the_catalog_moves(kit):
    assert watched(watching.Watch(kit.path, 0.05), [(1, catalog) for catalog in range(9)]) > 9


def test_refresh_gives_up_on_a_dead_watcher(kit, monkeypatch):
    monkeypatch.setattr(watching, "PATIENCE_SECONDS", 0.05)
    watch = watching.Watch(kit.path, 0)
    kit.write("a.txt", "new")
    assert watched(watch, [(1, 1)] * 20 + [(2, 2)]) < 20


def test_indexing_goes_on_between_calls(fake, kit):
    kit.write("workspace/a.txt", "text")
    called = threading.Event()
    engine = resolve("a3s", {}).parts["retrieval"]
    session = engine.open(str(kit.path / "workspace"), OPTIONS, lambda request: called.set() or embed(request))
    assert called.wait(30)
    session.close()


@pytest.mark.parametrize("text", ['a" { } b = "', "a\\", "\\n", "a\nb\r\t", "# // ${x} env('K')", "模型\0\u2028"])
def test_any_route_stays_inside_its_strings(fake, text):
    block = {"api_key": text, "base_url": text, "models": {text: {"name": "Conformance route"}}}
    wanted = {"default_model": f"{text}/{text}", "providers": {text: block}}
    assert fake.acl.parse(Route(text, text, text, text).acl()) == wanted


def test_pools_are_closed_and_no_route_is_changed(fake):
    subject = resolve("a3s", {})
    pools = subject.parts["pool"]
    assert pools.open_pool(ROUTE).health()["localAvailable"] == 1
    for change in ({"account_id": "a"}, {"provider": "a/b"}):
        with pytest.raises(Unavailable):
            pools.open_pool(ROUTE | change)
    with pytest.raises(ValueError, match="no pool"):
        pools.open_pool(ROUTE | {"model": " "})
    assert len(fake.Agent.live) == 2
    subject.prepare()
    assert not fake.Agent.live


def test_the_baseline_counts_on_no_case_to_win_the_start_up_race(root):
    """`--update-baseline` lists a case that won it once, and CI would fail whenever that case lost."""
    suite = get_suite("retrieval")
    fixed = suite.fixed(capabilities(suite, {}), None)
    edited = {f"fixed case {name}" for name, case in fixed.items() if Refresh() in case.steps}
    known = {entry.check: entry for entry, _ in read_baseline(root / "baselines/a3s-code-8.6.json")}
    passed = known["retrieval.amplification"].passed
    assert edited and passed and edited.isdisjoint(passed)


def test_a_missing_sdk_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "a3s_code", None)
    with pytest.raises(UsageError, match="pip install a3s-code"):
        resolve("a3s", {})


def test_a_bad_quiet_time_is_named(fake, monkeypatch):
    monkeypatch.setenv(watching.QUIET_VARIABLE, "1s")
    with pytest.raises(UsageError, match="whole milliseconds"):
        resolve("a3s", {})
