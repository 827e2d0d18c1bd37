"""What a baseline's entries excuse during one suite's run, and what is needed to tell if they excuse too much."""

import threading
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from conformance.contracts.values import Value
from conformance.engine import codec
from conformance.engine.files import short_hash
from conformance.engine.judge import HANG, Fault, Judgement
from conformance.engine.shrink import weight

GENERATED = "generated"
# How many cases are kept for a closer look: of each fault, from each of fixed cases, files and generated cases.
_KEPT = 3


@dataclass(frozen=True)
class Entry:
    reason: str
    # The digests of the cases that did not show the fault when the entry was written.
    passed: frozenset[str]
    # The `bulk` of its shrunk case, and that case unless it came from a file.
    size: int
    case: Value | None


@dataclass(frozen=True)
class Examined:
    origin: str
    digest: str
    judged: frozenset[str]
    failed: frozenset[Fault]


@dataclass(frozen=True)
class Suspect:
    case: Value
    size: int
    origin: str

    @cached_property
    def digest(self) -> str:
        return case_digest(self.case)


class KnownFaults:
    def __init__(self) -> None:
        # The entries that are in force.
        self.entries: dict[Fault, list[Entry]] = {}
        # All of the baseline's faults, whether or not `-k` selects their checks.
        self.listed: set[Fault] = set()
        # While a baseline is being written: each fixed case, file and repeated slice of the search, by name.
        self.examined: defaultdict[str, list[Examined]] | None = None
        # The smallest of the generated cases that fail now and had passed.
        self.regressions: defaultdict[Fault, list[Suspect]] = defaultdict(list)
        # The smallest excused case and the largest ones, from each source.
        self._extremes: defaultdict[Fault, dict[str, list[Suspect]]] = defaultdict(dict)
        self._lock = threading.Lock()

    def reason(self, fault: Fault) -> str | None:
        return next((entry.reason for entry in self.entries.get(fault, ())), None)

    def passed_before(self, fault: Fault, case: Value) -> bool:
        records = [entry.passed for entry in self.entries.get(fault, ()) if entry.passed]
        return any(case_digest(case) in record for record in records)

    def suspects(self, fault: Fault) -> list[Suspect]:
        """The largest first."""
        return sorted((each for kept in self._extremes[fault].values() for each in kept), key=lambda each: -each.size)

    def note(self, case: Value, judgement: Judgement, origin: str, name: str | None) -> None:
        """A case has a `name` if later runs judge it too."""
        faults = frozenset(failure.fault for failure in judgement.failures)
        with self._lock:
            if name and self.examined is not None:
                judged = frozenset(() if judgement.refusal else judgement.judged)
                self.examined[name].append(Examined(origin, case_digest(case), judged, faults))
            # Whether a case hangs depends on the machine's load, and each try would cost a timeout.
            for fault in (each for each in faults if each[1] != HANG):
                if self.examined is None and fault not in self.entries:
                    continue
                suspect = Suspect(case, bulk(case), origin)
                kept = self._extremes[fault].setdefault(origin.split()[0], [])
                _insert(kept, suspect, slice(1, -_KEPT))
                if name and origin == GENERATED and self.passed_before(fault, case):
                    _insert(self.regressions[fault], suspect, slice(_KEPT, None))


def case_digest(case: Value) -> str:
    return short_hash(codec.encode(case))


def bulk(case: Value) -> int:
    """Its text and structure. Numbers do not count: two that must be equal cannot be shrunk, however large."""
    return weight(case)[0]


def _insert(kept: list[Suspect], suspect: Suspect, dropped: slice) -> None:
    if suspect not in kept:
        kept.append(suspect)
        # Workers finish in any order, which must not decide between cases of one size.
        kept.sort(key=lambda each: (each.size, each.digest))
        del kept[dropped]
