"""Ten times the input should cost about ten times as much.

python benchmarks/scale.py [chunking learning] [--rounds 3]

Each line is the seconds for the whole input over those for a tenth of it. It exits with 1 if a goal is missed.
"""

import sys
import sysconfig
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from goals import Figure, in_turns, measure

from conformance.contracts.chunking import Chunk
from conformance.contracts.values import JsonObject
from conformance.engine.judge import Tester
from conformance.reference import learning
from conformance.subjects import LoadedSubject
from conformance.suites.chunking.case import Split

# Quadratic growth would be 100. Caches alone cost linear work a little over 10.
GOAL = 15
TEXT_BYTES = 10_000_000
ITEMS = 100_000
SIZE, OVERLAP = 512, 64
Reply = Callable[[list[Chunk]], list[Chunk] | list[str]]


class Stored:
    """A chunker that has its answer ready, so that only the checks are timed."""

    def __init__(self, chunks: list[Chunk] | list[str]) -> None:
        self.split = lambda *_: chunks


def texts() -> dict[str, str]:
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    # The tenth must be like the whole, and text that is all ASCII is cheaper to measure.
    source = "é" + "".join(file.read_text(encoding="utf-8") for file in files)[: TEXT_BYTES // 10]
    units = {"source": source, "one letter": "a", "one line": "the same words. \n", "CJK": "日本語。", "blanks": " "}
    return {name: unit * (TEXT_BYTES // len(unit.encode()) + 1) for name, unit in units.items()}


def judging(tester: Tester, text: str, reply: Reply, *, sound: bool) -> Callable[[], object]:
    stored = replace(tester, subject=Stored(reply(tester.subject.split(text, SIZE, OVERLAP))))

    def once() -> None:
        judgement = stored.judge(Split(text, SIZE, OVERLAP), 3600)
        assert judgement.passed and bool(judgement.failures) != sound, judgement

    return once


def chunking(rounds: int) -> Iterator[Figure]:
    tester = LoadedSubject("reference", {}).tester("chunking")
    plain = replace(tester, caps=tester.suite.capabilities({"size_unit": "byte", "whitespace": "preserved"}))
    replies: dict[str, tuple[Tester, Reply, bool]] = {
        "with offsets": (tester, list, True),
        "as strings": (plain, lambda chunks: [chunk.text for chunk in chunks], True),
        # A failing reply makes the checks try each weaker placement too.
        "a fifth lost": (plain, lambda chunks: [chunk.text for chunk in chunks[: len(chunks) * 4 // 5]], False),
    }
    for kind, text in texts().items():
        whole = text.encode()[:TEXT_BYTES].decode(errors="ignore")
        for form, (judge_with, reply, sound) in replies.items():
            sides = [judging(judge_with, part, reply, sound=sound) for part in (whole, whole[: len(whole) // 10])]
            yield Figure(f"checks on 10 MB of {kind}, {form}", *in_turns(sides, rounds), most=GOAL)


def items(count: int) -> list[JsonObject]:
    """All are due to the same prompt, and each has terms of its own."""
    return [
        {
            "id": f"item-{number}",
            "statement": f"Rule {number}.",
            "profileId": "a",
            "lifecycle": "active",
            "scope": {"level": "workspace", "workspaceId": "/w"},
            "trigger": {"keywordGroups": [[f"word{number}", "install"]], "overrideTerms": [f"tool{number}"]},
        }
        for number in range(count)
    ]


def recall(stored: list[JsonObject]) -> None:
    assert len(learning.recall_learning(stored, "please install it", "a", "/w")) == len(stored)


def reconstruct(events: list[JsonObject]) -> None:
    assert len(learning.reconstruct_learning_delivery(events)["items"]) == len(events)


def learning_core(rounds: int) -> Iterator[Figure]:
    stores = [items(ITEMS), items(ITEMS // 10)]
    yield Figure("recall of 100,000 items", *in_turns([partial(recall, each) for each in stores], rounds), most=GOAL)
    logs = [[{"message": learning.build_learning_message([item])} for item in each] for each in stores]
    times = in_turns([partial(reconstruct, log) for log in logs], rounds)
    yield Figure("reconstruction of 100,000 deliveries", *times, most=GOAL)


PARTS = {"chunking": chunking, "learning": learning_core}

if __name__ == "__main__":
    sys.exit(measure(__doc__, PARTS))
