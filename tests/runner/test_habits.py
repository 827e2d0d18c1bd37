import tomllib

import pytest

from conformance.runner.observing import observe
from conformance.runner.settings import Settings

WINDOWS = """
    def split(text, size, overlap):
        if not 0 <= overlap < size:
            raise ValueError("bad options")
        chunks = [text[at : at + size] for at in range(0, max(1, len(text) - overlap), size - overlap) if text]
        {}
"""


def run(kit, ending, *words):
    kit.write("mine.py", WINDOWS.format(ending))
    return kit.quick("--subject", "py:mine.py:split", "-k", "no-loss", "--strict", *words)


def test_an_exception_to_a_habit_warns_with_a_small_case_that_replays(kit):
    ran = run(kit, 'return [chunk for chunk in chunks if chunk.strip() or chunk.startswith(" ") or chunk[0] == "\\n"]')
    assert (ran.status, ran.having("FAIL")) == (0, {"chunking.habits"}), ran.out
    assert "WARN chunking.habits" in ran.out
    assert len(ran.case("chunking.habits")["text"]) <= 3
    assert "holds no saved case" in kit("replay", "--subject", "py:mine.py:split").err
    replay = ran.check("chunking.habits")["findings"][0]["replay"]
    assert kit(*replay.split()[1:]).having("FAIL") >= {"chunking.no-loss"}
    assert run(kit, "return chunks").having("FAIL") == set()


def test_a_habit_is_also_broken_by_a_case_that_could_not_have_shown_it(kit):
    ran = run(kit, "return chunks if text.strip() else []")
    assert ran.having("FAIL") == {"chunking.habits"} and "on every case" not in ran.out


def test_where_no_unit_fits_none_is_written(kit, monkeypatch):
    monkeypatch.chdir(kit.path)
    kit.write("mine.py", "def split(text, size, overlap): return [each + '.' for each in text.split('.')]")
    assert "size_unit" not in observe(Settings(subject="py:mine.py", jobs=1, profile="quick"))["chunking"]


@pytest.mark.parametrize(
    ("ending", "declared"),
    [("return [chunk.strip() for chunk in chunks]", ()), ("return chunks", ("--cap", "whitespace=trimmed"))],
)
def test_what_is_often_broken_or_was_declared_is_no_habit(kit, ending, declared):
    ran = run(kit, ending, *declared)
    assert (ran.status, "whitespace=preserved" in ran.out) == (0, False)


@pytest.mark.integration
@pytest.mark.nightly
def test_init_writes_the_unit_the_metric_and_the_promises_that_it_sees(kit):
    kit.write(
        "mine.py",
        """
        from conformance.contracts.vectors import VectorCaps
        from conformance.reference.memory import open_memory
        from conformance.reference.vectors import Store

        def split(text, size, overlap):
            chunks = [""]
            for character in text:
                if chunks[-1] and len((chunks[-1] + character).encode()) > size:
                    chunks.append("")
                chunks[-1] += character
            return chunks

        def open_vectors(dimension):
            return Store(dimension, VectorCaps(metric="l2", score="distance"))
        """,
    )
    assert kit("init", "--subject", "py:mine.py", report=False).status == 0
    seen = tomllib.loads((kit.path / "conformance.toml").read_text())["cap"]
    assert seen["chunking"].items() >= {"size_unit": "byte", "whitespace": "preserved"}.items()
    assert (seen["vectors"], seen["memory"]) == ({"metric": "l2", "score": "distance"}, {"list_order": "written"})
    assert kit.quick("vectors", "memory").status == 0
