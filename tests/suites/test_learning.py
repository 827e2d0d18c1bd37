from dataclasses import replace
from types import SimpleNamespace

import pytest

from conformance.contracts.values import Capabilities
from conformance.reference import learning as reference
from conformance.suites.learning import SUITE, mentions, recall_checks
from conformance.suites.learning.case import Adopt, Recall, Record, Scope, Steps


@pytest.mark.parametrize(
    ("term", "prompt"),
    [("npm", "use NPM."), ("npm", "npm-ci"), ("yarn", "用yarn装"), ("pip源", "install PIP源"), ("npm", "pnpm, npm")],
)
def test_a_term_that_is_written_out_must_count(term, prompt):
    assert mentions.written(term, prompt)


@pytest.mark.parametrize(
    ("term", "prompt", "kind"),
    [
        ("café", "cafe\u0301", "normal-form"),
        ("straße", "STRASSE", "case-folding"),
        ("yarn", "ｙａｒｎ", "width"),
        ("yarn", "with _yarn_", "emphasis"),
        ("real API", "real\xa0API", "spacing"),
    ],
)
def test_other_spellings_should_count(term, prompt, kind):
    assert not mentions.written(term, prompt)
    assert mentions.spelling(term, prompt) == kind


@pytest.mark.parametrize(
    ("term", "prompt"),
    [
        *[("yarn", "yarn4"), ("yarn", "yarnpkg"), ("real API", "real APIs"), ("prod", "prod_eu")],
        *[("English-only", "English only"), ("sum", "résumé"), (".env", "process.env")],
    ],
)
def test_where_the_contract_leaves_room_either_answer_is_right(term, prompt):
    assert mentions.perhaps(term, prompt, any_ending=True)
    assert not mentions.standalone(term, prompt)
    assert mentions.spelling(term, prompt) is None


@pytest.mark.parametrize(("term", "prompt"), [("npm", "pnpm"), ("c++", "abc++"), (".env", ".envrc"), ("v1.2", "v1x2")])
def test_part_of_another_word_must_not_count(term, prompt):
    assert not mentions.perhaps(term, prompt)


def test_a_line_break_parts_a_term_from_the_punctuation_before_it():
    assert mentions.standalone("test", "Install it.\ntest")


def test_two_items_that_shrinking_gave_one_number_are_told_apart():
    record = Record(0, "a", "p", Scope("profile"), (("a",),))
    case = Steps((record, record, Adopt(0), Recall("a", "p")))
    same = SUITE.run(reference, case, Capabilities())
    assert [decision.recalled for decision in same.decisions] == [False, True]
    recall_checks.locale.holds(case, replace(same, localized=same), Capabilities())


def test_recalled_items_may_come_from_a_generator():
    core = SimpleNamespace(**vars(reference))
    core.recall_learning = lambda **arguments: (item for item in reference.recall_learning(**arguments))
    case = Steps((Record(0, "a", "p", Scope("profile"), (("a",),)), Adopt(0), Recall("a", "p")))
    assert [decision.recalled for decision in SUITE.run(core, case, Capabilities()).decisions] == [True]
