"""The same code gets the same verdict."""

import json

import pytest

from conformance.runner.run import chosen_seed, run
from conformance.runner.settings import Settings

LOGS = "open('cases.log', 'a').write(f'{hash((len(text), size, overlap))}\\n')"


@pytest.fixture(autouse=True)
def project(kit, monkeypatch):
    monkeypatch.chdir(kit.path)
    monkeypatch.delenv("CI", raising=False)


def ran(update=False, **more):
    usual = {"subject": "py:mine.py:split", "baseline": "known.json", "k": "no-loss", "profile": "quick", "jobs": 1}
    return run(Settings(**usual | more), update_baseline=update)


def test_the_seed_is_fixed_with_a_baseline_or_under_ci_unless_a_random_one_is_asked_for(monkeypatch):
    def seeds(**settings):
        return len({chosen_seed(Settings(**settings)) for _ in range(5)})

    assert seeds() > 1 and seeds(baseline="known.json") == 1 and seeds(baseline="known.json", seed="random") > 1
    monkeypatch.setenv("CI", "false")
    assert seeds() > 1
    monkeypatch.setenv("CI", "true")
    assert seeds() == 1 and seeds(seed="random") > 1


@pytest.mark.integration
def test_the_gate_generates_no_case_that_the_update_did_not_whatever_the_number_of_workers(kit):
    kit.chunker(LOGS, "return [chunk for chunk in chunks if '\\0' not in chunk]")
    log = kit.path / "cases.log"
    assert ran(update=True, seed="random").verdict == "PASS"
    met = set(log.read_text().split())
    log.unlink()
    assert ran(jobs=2).verdict == "PASS"
    assert len(cases := set(log.read_text().split())) > 50 and cases <= met


def test_a_kind_that_fails_on_another_case_is_new_and_not_stale(kit):
    kit.chunker(ending="return [chunk for chunk in chunks if '\\0' not in chunk]")
    entry = {
        "check": "chunking.no-loss",
        "kind": "text",
        "reason": "r",
        "input": {"text": "a", "size": 1, "overlap": 0},
    }
    kit.write("known.json", json.dumps({"schemaVersion": 1, "known": [entry]}))
    report = ran()
    assert (report.verdict, report.checks[0].stale, report.checks[0].known) == ("FAIL", (), False)
    assert any("an entry's own case passes now" in note for note in report.notes)


@pytest.mark.integration
def test_fixed_cases_that_outlast_a_budget_are_given_up(kit, monkeypatch):
    monkeypatch.setattr("conformance.runner.session._LEAST_SECONDS", 0.5)
    kit.chunker("time.sleep(2)")
    report = ran(baseline=None, budget="1s")
    assert (report.verdict, report.partial) == ("UNPROVEN", False)
    assert "the budget ended before" in report.suites[0].unproven[0]
