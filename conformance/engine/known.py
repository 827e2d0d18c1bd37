"""What a baseline's entries excuse during one suite's run."""

from dataclasses import dataclass

from conformance.contracts.values import Value
from conformance.engine import codec
from conformance.engine.files import short_hash
from conformance.engine.judge import Fault, Judgement


@dataclass(frozen=True)
class Entry:
    reason: str
    # The digests of the cases that did not show the fault when the entry was written.
    passed: frozenset[str]


@dataclass(frozen=True)
class Examined:
    digest: str
    judged: frozenset[str]
    failed: frozenset[Fault]


class KnownFaults:
    def __init__(self) -> None:
        # Entries whose own case still fails.
        self.entries: dict[Fault, Entry] = {}
        # The same by check, for entries that name no kind.
        self.of_any_kind: dict[str, Entry] = {}
        # All of the baseline's faults, whether or not `-k` selects their checks.
        self.listed: set[Fault] = set()
        # The fixed cases and files by name, while a baseline is being written.
        self.examined: dict[str, Examined] | None = None

    def entry(self, fault: Fault) -> Entry | None:
        return self.entries.get(fault) or self.of_any_kind.get(fault[0])

    def passed_before(self, fault: Fault, case: Value) -> bool:
        entry = self.entry(fault)
        return entry is not None and bool(entry.passed) and _digest(case) in entry.passed

    def note(self, name: str, case: Value, judgement: Judgement) -> None:
        if self.examined is not None:
            judged = frozenset(() if judgement.refusal else judgement.judged)
            self.examined[name] = Examined(_digest(case), judged, frozenset(each.fault for each in judgement.failures))


def _digest(case: Value) -> str:
    return short_hash(codec.encode(case))
