import asyncio
import base64
import json
import socket
import time
from types import SimpleNamespace
from urllib.parse import quote

import pytest
from msgspec.structs import replace

from conformance.contracts.values import Capabilities
from conformance.engine import codec
from conformance.engine.errors import UsageError
from conformance.engine.judge import Tester
from conformance.engine.shrink import shrink
from conformance.reference import pool as reference
from conformance.suites.pool import SUITE
from conformance.suites.pool.case import Load
from conformance.suites.pool.fixture import is_fixture, load_fixture
from conformance.suites.pool.leaks import form_in
from conformance.suites.pool.listener import Listener

CAPS = Capabilities()
CASES = SUITE.fixed(CAPS, None)
ROUTE = CASES["idle"].route.json()
KEY = "Gq7+Ld/2Rw9=Pz4&Nk8/Vb3+Ys=="

HEALTH_ONLY = """
    from conformance.reference import pool

    class Plain:
        def __init__(self, route):
            self.inner = pool.open_pool(route | {"max_concurrency": 1})
            self.extra = {"scheduler": None, "id": route["model"], "keyHint": "..." + route["api_key"][-4:]}

        def health(self):
            return self.inner.health() | self.extra

    def open_pool(route):
        return Plain(route)
"""
ASYNC_QUEUE = """
    from conformance.reference import pool

    class Queue:
        def __init__(self, route):
            self.inner = pool.open_pool(route)
            self.inner.admitted = self.inner.released = 1000

        async def reserve(self):
            return self.inner.reserve()

        async def release(self):
            self.inner.release()

        async def health(self):
            health = self.inner.health()
            health["scheduler"]["pending"] = 100 if health["localReserved"] else 0
            return health

    async def open_pool(route):
        return Queue(route)
"""


@pytest.mark.parametrize(
    ("source", "unclaimed"),
    [(HEALTH_ONLY, {"pool.reservations", "pool.under-load", "pool.scheduler"}), (ASYNC_QUEUE, set())],
    ids=["health-only", "async-queue"],
)
def test_a_correct_pool_raises_no_false_alarm(kit, source, unclaimed):
    kit.write("mine.py", source)
    ran = kit.quick("--subject", "py:mine.py:open_pool")
    assert ran.status == 0, ran.out
    assert ran.having("NOT_CLAIMED") == unclaimed | {"pool.snapshot"}


def test_the_fixed_cases_alone_prove_every_check():
    judgements = [Tester(SUITE, CAPS, reference).judge(case, 30) for case in CASES.values()]
    assert not [one for one in judgements if one.failures or one.kit_fault]
    assert {need for check in SUITE.rules for need in check.needs} <= {s for one in judgements for s in one.situations}


def test_a_leak_is_shrunk_and_replays_alone(kit):
    ran = kit.quick("--subject", "mutant:pool-shows-header", "-k", "no-leak")
    assert ran.status == 1
    assert "steps" not in ran.case("pool.no-leak")
    case = ran.check("pool.no-leak")["case"]
    assert kit("replay", case, "--subject", "mutant:pool-shows-header").status == 1
    assert kit("replay", case, "--subject", "reference").status == 0


@pytest.mark.parametrize("name", ["padded-names", "url-with-password", "fill-and-drain"])
def test_no_step_of_shrinking_blames_a_correct_pool(name):
    def fails(case):
        judgement = Tester(SUITE, CAPS, reference).judge(case, 30)
        assert not (judgement.failures or judgement.kit_fault), case
        return True

    small = shrink(CASES[name], fails, lambda case: (), time.time() + 120)
    assert small.route != CASES[name].route
    assert small.limits == CASES[name].limits


def test_a_secret_late_in_a_long_refusal_is_found():
    class Wordy:
        def open_pool(self, route):
            raise ValueError("no " * 200 + route["api_key"])

    judgement = Tester(SUITE, CAPS, Wordy()).judge(CASES["blank-name"], 30)
    assert [failure.fault for failure in judgement.failures] == [("pool.discreet-refusal", "credential")]


@pytest.mark.parametrize(
    "text",
    [
        *(KEY[:12], KEY[-12:], KEY.upper(), quote(KEY, safe=""), quote(quote(KEY, safe="")), KEY.encode().hex()),
        *(base64.b64encode(f"{'u' * pad}{KEY}".encode()).decode() for pad in range(3)),
    ],
)
def test_an_encoded_secret_is_found(text):
    assert form_in(f"<{text}>", KEY)


def test_the_listener_counts_each_connection_but_its_own():
    listener = Listener()
    for _ in range(3):
        socket.create_connection(("127.0.0.1", int(listener.authority.partition(":")[2]))).close()
    assert (listener.close(), Listener().close()) == (3, 0)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"sample_limit": 0}, "sample_limit"),
        ({"schema_version": 2}, "upgrade the kit"),
        ({"aggregate_fields": ["admited"]}, "admitted"),
        ({"forbidden_fields": ["digest"]}, 'has "digest"'),
    ],
)
def test_a_bad_fixture_is_refused_with_its_cause(root, tmp_path, change, cause):
    data = json.loads((root / "fixtures/pool-health.json").read_bytes()) | change
    (path := tmp_path / "mine.json").write_text(json.dumps(data), encoding="utf-8")
    assert is_fixture(data)
    with pytest.raises(UsageError, match=cause):
        load_fixture(path)


def test_a_saved_case_with_edited_limits_is_told_its_new_seal():
    data = codec.encode(CASES["idle"])
    data["limits"]["sample_limit"] = 2
    with pytest.raises(UsageError, match="set seal to") as refusal:
        codec.decode(data, SUITE.case_type, "case")
    data["seal"] = str(refusal.value).split('"')[-2]
    assert codec.decode(data, SUITE.case_type, "case").limits.sample_limit == 2


@pytest.mark.parametrize(
    ("url", "origin"),
    [("HTTP://[::1]:80/v1", "http://[::1]"), ("https://bücher.invalid:80", "https://xn--bcher-kva.invalid:80")],
)
def test_the_reference_normalizes_hosts_that_cases_leave_out(url, origin):
    assert reference.identity_fields(ROUTE | {"base_url": url})["endpoint_origin"] == origin


@pytest.mark.parametrize(
    "change",
    [{"base_url": "https://a.invalid:x"}, {"base_url": "a.invalid"}, {"model": None}, {"max_concurrency": 0}],
)
def test_the_reference_names_the_field_that_it_refuses(change):
    with pytest.raises(reference.RouteRefused, match=next(iter(change))):
        reference.open_pool(ROUTE | change)


def test_the_identity_of_upstreams_route_is_the_derived_one(kit, upstream):
    ran = kit.quick("pool", "--strict", "--fixtures", upstream / "a3s")
    assert ran.status == 0, ran.out
    assert "pool.identity" in ran.having("PASS")
    case = SUITE.fixed(CAPS, upstream / "a3s")["idle"]
    observed = Tester(SUITE, CAPS, reference).judge(case, 30, observe=True).observed
    assert observed["digest"] == "sha256:12436c25bf73045b69b6cab5c0c4ce048a7152d21bf66e88edad8b6ddfe3b1b6"
    fixture = json.loads((upstream / "a3s/model-generation-pool-health-v1.json").read_bytes())
    assert observed["aggregate"] == dict.fromkeys(fixture["aggregate_fields"], 0) | {"sampleCount": 8}


def test_an_asynchronous_pools_calls_overlap():
    class Pool:
        """Waits between looking for room and taking it."""

        def __init__(self, route):
            self.inner = reference.open_pool(route)
            self.health, self.held = self.inner.health, 0

        async def reserve(self):
            room = self.held < 1
            await asyncio.sleep(0.05)
            self.held += room
            return room

        async def release(self):
            self.held -= 1

    case = replace(next(case for case in CASES.values() if case.route.valid), steps=(Load(threads=4, rounds=1),))
    [load] = SUITE.run(SimpleNamespace(open_pool=Pool), case, CAPS).loads
    assert load.granted > 1
