import json

import pytest

pytestmark = pytest.mark.integration


def saved(kit, name, *words):
    return kit.write(name, json.dumps(kit.quick(*words).report))


def test_shards_merge_to_the_whole_and_a_missing_one_cannot_pass(kit):
    first, second = (saved(kit, f"{index}.json", "digest", "pool", "--shard", f"{index}/2") for index in (1, 2))
    whole = kit("report", first, second)
    assert whole.status == 0
    assert [suite["name"] for suite in whole.report["suites"]] == ["digest", "pool"]
    half = kit("report", first)
    assert half.status == 3
    assert "shard 2/2 is missing" in half.out


@pytest.mark.nightly
def test_subjects_side_by_side_have_their_differences_named(kit):
    reference = saved(kit, "a.json", "digest")
    same = saved(kit, "b.json", "--subject", "py:conformance.reference.digest:digest")
    other = saved(kit, "c.json", "--subject", "mutant:digest-utf16-order")
    assert kit("report", reference, same).status == 0
    ran = kit("report", reference, same, other)
    assert ran.status == 1
    assert [each["where"] for each in ran.report["differences"]] == ["digest.path-order", "digest/astral-after-bmp"]


def test_the_cases_do_not_depend_on_the_jobs(kit):
    one, two = (kit("run", "digest", "--seed", "3", "--jobs", jobs).report["checks"] for jobs in (1, 2))
    assert one == two
