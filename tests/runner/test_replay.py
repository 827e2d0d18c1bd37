"""`replay` runs what was asked for, or says why it cannot."""

import json
import shlex

import pytest

from conformance.engine import codec
from conformance.register import all_suites

CASE = {"suite": "chunking", "check": "chunking.size-bound", "input": {"text": "abcd", "size": 2, "overlap": 0}}
TOO_WIDE = "size += size > 0"


@pytest.fixture
def saved(kit):
    def save(name="case.json", **more):
        return kit.write(name, json.dumps(CASE | {"subject": "py:mine.py:split"} | more))

    return save


def test_a_case_of_another_subject_is_not_replayed_on_the_default(kit, saved):
    ran = kit("replay", saved())
    assert ran.status == 2
    assert "add --subject py:mine.py:split" in ran.err
    assert kit("replay", "case.json", "--subject", "reference").status == 0


def test_nor_does_it_pass_on_the_configs_subject(kit, saved):
    kit.write("conformance.toml", 'subject = "reference"')
    ran = kit("replay", saved())
    assert ran.status == 3
    assert "was found on py:mine.py:split, not on the config's subject" in ran.out


def test_k_may_not_leave_out_the_cases_own_check(kit, saved):
    ran = kit("replay", saved(), *kit.chunker(TOO_WIDE), "-k", "order")
    assert ran.status == 2
    assert 'which -k "order" leaves out; drop -k' in ran.err


def test_a_case_does_not_pass_without_the_capability_that_it_was_found_under(kit, saved):
    ran = kit("replay", saved(capabilities={"size_unit": "byte"}), *kit.chunker())
    assert ran.status == 3
    assert "was found with --cap size_unit=byte; add that" in ran.out


def test_the_replay_line_of_a_hang_has_its_timeout(kit, saved):
    mine = kit.chunker("time.sleep(0.5 * (text == 'abcd'))")
    [finding] = kit("replay", saved(), *mine, "--timeout", "200ms").check("chunking.terminates")["findings"]
    assert kit(*shlex.split(finding["replay"])[1:]).status == 1
    without = kit("replay", finding["case"], *mine)
    assert without.status == 3
    assert "was found with --timeout 0.2s" in without.out


def test_with_no_file_it_replays_all_that_is_saved(kit, saved):
    mine = kit.chunker(TOO_WIDE)
    assert "holds no saved case" in kit("replay", *mine).err
    saved(".conformance/chunking.size-bound-00000001.json")
    saved(".conformance/chunking.order-00000002.json", check="chunking.order", input=CASE["input"] | {"size": 9})
    ran = kit("replay", *mine)
    assert ran.status == 1
    assert [note.rpartition(": ")[2] for note in ran.report["notes"]] == ["fixed", "still failing"]


def test_each_term_of_k_must_match(kit):
    ran = kit.quick("chunking", "-k", "size-bound or no-los5")
    assert ran.status == 2
    assert 'did you mean "chunking.no-loss"' in ran.err


def test_a_case_of_each_suite_replays_from_a_file(kit):
    for suite in all_suites():
        case = next(iter(suite.fixed(suite.capabilities({}), None).values()))
        kit.write(f"cases/{suite.name}.json", json.dumps({"suite": suite.name, "input": codec.encode(case)}))
    ran = kit("replay", *(kit.path / "cases").iterdir(), "--subject", "reference")
    assert ran.status == 0, ran.out + ran.err
    assert [suite["cases"] for suite in ran.report["suites"]] == [1] * len(all_suites())
