"""The base of a suite's model. It plays the steps, since a store's lawful choices decide what it must answer next."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from typing import Any, Generic, Self

from conformance.contracts.values import Json
from conformance.engine.check import AnyCheck, Caps, Case
from conformance.engine.display import show
from conformance.engine.errors import StoreInUse
from conformance.engine.suite import REFUSED
from conformance.stateful.refusals import Refused
from conformance.stateful.store import Store
from conformance.stateful.trace import Departure, Trace

REOPENS = "the store has reopen"
REOPENED = "a store that held something was reopened"
# Gives a model of this case on a new store.
Fresh = Callable[[Case], AbstractContextManager[Any]]


class Undecided(Exception):
    """Several lawful outcomes read alike, so the model cannot follow the store any further."""


class Model(ABC, Generic[Case, Caps]):
    """One is made for each case, on an empty store."""

    def __init__(self, store: Store, case: Case, caps: Caps) -> None:
        self.store, self.case, self.caps, self.trace = store, case, caps, Trace()
        self._refusals = 0
        self.saw(REOPENS, store.reopenings)

    @abstractmethod
    def do(self, number: int, step: Any) -> Json:
        """Make the step's calls, and judge the replies. Gives what snapshots hold of it, or None.

        A `Departure` that it raises ends the case. One that it gives to `note` does not.
        """

    @abstractmethod
    def look(self) -> Mapping[str, Json]:
        """What the store holds under each of the case's names, by reading only. An empty value stands for nothing."""

    def holds(self) -> bool:
        """Whether any read shows something under the case's names."""
        return any(self.look().values())

    def gives_anything(self) -> bool:
        """The same for a store that may be changed, and so by any call that shows what it holds."""
        return self.holds()

    def wipe(self) -> None:
        """Remove all that is held under the case's names. Only a scratch store that all cases share needs it."""
        raise StoreInUse("its stores share their data, and this suite needs a new, empty one for each case")

    def conclude(self, fresh: Fresh[Case]) -> None:
        """After the store was closed: ask again in new stores, to compare them or to tell a fault's cause."""

    def reopened(self, method: str) -> None:
        """Judge the store just after `reopen` or `second_client`, beyond what `look` shows."""

    def label(self, number: int, step: Any) -> str:
        """The step's key in a snapshot."""
        return f"{number:02} {step.words()}"

    def saw(self, situation: str, arose: object = True) -> None:
        if arose:
            self.trace.situations.add(situation)

    def note(self, departure: Departure) -> bool:
        """True if it is the first of its rule."""
        return self.trace.departures.setdefault(departure.rule.id, departure) is departure

    def refused(self, refusal: Refused) -> None:
        """For a refusal that the model catches itself, to see what it left."""
        self.trace.refusal, self._refusals = self.trace.refusal or str(refusal), self._refusals + 1

    def play(self, steps: Sequence[Any]) -> Self:
        taken = False
        with suppress(Undecided):
            for number, step in enumerate(steps):
                refusals = self._refusals
                try:
                    answer = self.do(number, step)
                except Refused as refusal:
                    self.refused(refusal)
                    answer = "refused"
                except Departure as departure:
                    self.note(departure)
                    break  # what the store holds is now unknown
                if answer is not None:
                    self.trace.answers[self.label(number, step)] = answer
                    taken |= refusals == self._refusals
        self.saw(REFUSED, self.trace.refusal and not taken and not self.trace.departures)
        return self

    def reopen(self, rule: AnyCheck, methods: Sequence[str] = ()) -> bool:
        """Reopen the store in these ways, or in each that it has. That must change nothing. False if it has none."""
        for method in methods or self.store.reopenings:
            before = self.look()
            self.store.renew(method)
            self.saw(REOPENED, any(before.values()))
            after = self.look()  # at once, since another call may mend what was loaded
            self.reopened(method)
            # Unless the model has seen the change itself, it would blame the next step for it.
            if (words := _difference(after, before)) and rule.id not in self.trace.departures:
                raise Departure(rule, "answer-changed", f"after {method}, {words} as before")
        return bool(self.store.reopenings)

    def compare(self, rule: AnyCheck, edited: Mapping[str, Json], fresh: Fresh[Case], case: Case) -> None:
        """Hold what `look` gave for this store to a new store's, after a `case` that should leave the same there."""
        with fresh(case) as other:
            trace = other.play(other.case.steps).trace
            if not (trace.departures or trace.refusal) and (words := _difference(edited, other.look())):
                self.note(Departure(rule, "differs", f"{words} as in a store built afresh"))


def _difference(got: Mapping[str, Json], wanted: Mapping[str, Json]) -> str | None:
    for name in {**wanted, **got}:
        if (got.get(name) or None) != (wanted.get(name) or None):
            return f"{show(name)} holds {show(got.get(name))}, not {show(wanted.get(name))}"
    return None
