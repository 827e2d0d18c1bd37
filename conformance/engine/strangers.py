"""Another fault may hide behind a known one of the same check and kind. Two signs give it away.

A generated case that passed when the entry was written now fails. Or an excused case cannot be shrunk to about the
size of the entry's. Nothing finer than size is compared, since one fault of a real library has many smallest cases.
"""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

from conformance.contracts.values import Value
from conformance.engine.campaign import Campaign
from conformance.engine.causes import Shown
from conformance.engine.judge import Fault, Judgement
from conformance.engine.known import Entry, bulk
from conformance.engine.shrink import reworded, shrink, strings
from conformance.engine.supervisor import Supervisor

# For one case. Most come down in a few attempts; only one of another fault needs them all.
_SHRINK_SECONDS = 30
# A case that fails by chance, or only in a first call, is no sign of another fault.
_IN_A_ROW = 4
# A text longer than this is cut or moved at each of these parts of its length.
_LONG, _PARTS = 48, (0.1, 0.3, 0.5, 0.7, 0.9)
_GUESSES = 8


def alike(one: int, other: int) -> bool:
    return max(one, other) <= 4 * min(one, other) + 100


class _CameDown(Exception):
    pass


@dataclass(frozen=True)
class Inquiry:
    campaign: Campaign
    supervisor: Supervisor
    fault: Fault
    notes: list[str]

    def regression(self) -> Shown | None:
        suspects = self.campaign.known.regressions[self.fault]
        return next(filter(None, (self._confirmed(each.case) for each in suspects)), None)

    def strangers(self, entries: Sequence[Entry], until: float) -> Iterator[tuple[Shown, str]]:
        """Shrunk cases that are like no entry's, each with its origin. None is begun after `until`, but the first."""
        sizes = [entry.size for entry in entries]
        for suspect in self.campaign.known.suspects(self.fault):
            small = self._stuck(suspect.case, sizes)
            # An entry's own case may never have been shrunk in full.
            larger = (entry.case for entry in entries if small and entry.case and entry.size > bulk(small))
            if small and all(self._stuck(each, [bulk(small)]) for each in larger) and (shown := self._confirmed(small)):
                sizes.append(bulk(small))
                yield shown, suspect.origin
            if time.time() > until:
                return

    def _stuck(self, case: Value, sizes: Sequence[int]) -> Value | None:
        """The case, shrunk in full, if its fault needs a size that is far from all of these."""
        tester, deadline = self.campaign.tester, time.time() + _SHRINK_SECONDS

        def simpler(best: Value) -> Iterable[Value]:
            return tester.suite.simpler(best, tester.caps)

        def near(candidate: Value) -> bool:
            size = bulk(candidate)
            return any(alike(size, other) for other in sizes)

        def fails(candidate: Value) -> bool:
            # A subject may hang on a case that it should refuse.
            if tester.hang_check(candidate) not in (None, tester.hang_check(case)):
                return False
            limit = min(self.campaign.limits.timeout, 4 * self.campaign.pace.short_timeout)
            if (failed := self._judge(candidate, limit).failure(self.fault) is not None) and near(candidate):
                raise _CameDown
            return failed

        # Small cases are quick to judge, and one of these usually shows the known fault.
        clipped = (each for part in _PARTS for each in reworded(case, partial(_clipped, part=part)))
        guesses = (each for start in clipped for each in (start, *islice(simpler(start), _GUESSES)) if near(each))
        try:
            if near(case) or any(map(fails, guesses)):
                return None
            small = shrink(case, fails, simpler, deadline)
            if time.time() > deadline:
                check, kind = self.fault
                self.notes.append(f"{check} ({kind}): an excused case took too long to shrink; it may be another fault")
                return None
            # Shrinking also sticks where a cut must fall on a certain word. Then moving the text ends the failure.
            moved = [each for part in _PARTS for each in reworded(small, partial(_moved, part=part))]
            # And it sticks in a text with a syntax, which cannot be moved.
            movable = moved or all(len(text) <= _LONG for text in strings(small))
            return small if movable and all(map(fails, moved)) else None
        except _CameDown:
            return None

    def _confirmed(self, case: Value) -> Shown | None:
        self.supervisor.end_worker()
        for _ in range(_IN_A_ROW):
            if not (judgement := self._judge(case, self.campaign.limits.timeout, observe=True)).failure(self.fault):
                return None
        return Shown(case, judgement)

    def _judge(self, case: Value, timeout: float, *, observe: bool = False) -> Judgement:
        limit = self.campaign.tester.limit(case, timeout)
        return self.campaign.pace.judge(self.supervisor, case, limit, observe=observe)


def _clipped(text: str, part: float) -> str:
    return text[int(part * (len(text) - _LONG)) :][:_LONG] if len(text) > _LONG else text


def _moved(text: str, part: float) -> str:
    """It also grows a little, since a shrunk text is only just long enough."""
    at = int(part * len(text))
    return f"{text[at:]}{text[:at]}{text[at:][:_LONG][::-1]}" if len(text) > _LONG else text
