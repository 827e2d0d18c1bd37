import pytest

from conformance.reference.chunking import ChunkingRefused, FixedChunker, LineChunker, RecursiveChunker
from conformance.reference.digest import digest


def test_a3s_published_ranges():
    assert LineChunker().ranges(b"alpha\nbeta\n", 65536) == [(0, 11)]
    assert FixedChunker().ranges(b"abcdefghij", 4, 1) == [(0, 4), (3, 7), (6, 10)]
    recursive = RecursiveChunker(separators=("\n\n", "\n", " "))
    assert recursive.ranges(b"alpha beta\n\nsecond paragraph\n\nthird", 20, 0) == [(0, 12), (12, 30), (30, 35)]


@pytest.mark.parametrize(
    ("text", "size", "overlap"), [("a", 3, 0), ("a", 8, 8), ("a", 65537, 0), ("aa😀", 4, 1), ("a" * 57_409, 512, 64)]
)
def test_refusals(text, size, overlap):
    with pytest.raises(ChunkingRefused):
        FixedChunker().split(text, size, overlap)


def test_the_cap_is_inclusive_and_can_be_lifted():
    assert len(FixedChunker().split("a" * 57_408, 512, 64)) == 128
    assert len(FixedChunker(max_chunks=0).split("a" * 57_409, 512, 64)) == 129


def test_an_overlong_line_shares_no_chunk():
    assert [chunk.text for chunk in LineChunker().split("a\n日本語\nb\nc", 7)] == ["a\n", "日本", "語\n", "b\nc"]


def test_the_digest_of_nothing_is_that_of_no_bytes():
    assert digest({}).startswith("e3b0c44298fc1c14")
