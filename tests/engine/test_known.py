from conformance.engine.known import bulk
from conformance.engine.strangers import alike
from conformance.suites.chunking.case import Split


def test_a_long_text_makes_a_case_unlike_a_small_one_and_a_large_number_does_not():
    small = bulk(Split("a", 1, 0))
    assert alike(small, bulk(Split("a", 2**24 + 1, 0)))
    assert not alike(small, bulk(Split("a" * 500, 1, 0)))
