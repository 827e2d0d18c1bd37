"""The base of every suite whose case is a list of steps on a store."""

import pkgutil
import secrets
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from conformance.contracts.values import JsonObject, MalformedReply
from conformance.engine.check import Caps, Case
from conformance.engine.errors import StoreInUse
from conformance.engine.suite import Suite
from conformance.stateful import guard, shrinking
from conformance.stateful.model import Model
from conformance.stateful.names import confined
from conformance.stateful.store import Store
from conformance.stateful.trace import Trace
from conformance.stateful.turns import turn, wait_for_turn
from conformance.stateful.watch import Watch

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

_STORY_LINES = 40


class _Admitted(NamedTuple):
    """A subject that has passed the guard."""

    subject: object
    # It is a scratch store that all cases share.
    shared: bool
    # Unless it was known to be disposable.
    watch: Watch | None


class StatefulSuite(Suite[Case, Trace, Caps]):
    """Its case has `steps`, and its capabilities have `scratch`."""

    model: type[Model[Case, Caps]]
    # `module:class` of its `Author`. Only a search then pays to import Hypothesis.
    author: str
    # The field of a step that says whose data it touches, and those that count something. Shrinking changes each in
    # all steps at once.
    owner: str | None = None
    counts: tuple[str, ...] = ("count",)
    # The other fields that hold a name or an id. None of these is sent in a form that is a path out of a folder.
    names: tuple[str, ...] = ("key", "id", "ids")
    # Whether the contract has `close`, which then ends each case.
    closes = True

    @abstractmethod
    def open(self, subject: Any, case: Case) -> object:
        """Ask the subject for a store."""

    @abstractmethod
    def probe(self, name: str) -> Case:
        """Two steps: the plainest write under this name, and the narrowest step that undoes it."""

    def is_disposable(self, subject: Any, caps: Caps) -> bool:
        """Whether that is known without asking the store."""
        return bool(getattr(caps, "scratch", False))

    def strategy(self, caps: Caps) -> "SearchStrategy[Case]":
        cases: SearchStrategy[Case] = pkgutil.resolve_name(self.author).cases(caps)
        return cases.map(self._confined)

    def prepare(self, subject: Any, case: Case) -> None:
        if self._is_shared(subject):
            wait_for_turn()

    def run(self, subject: Any, case: Case, caps: Caps) -> Trace:
        is_first = id(subject) not in self._admitted
        self.admit(subject, caps)
        # Shrinking, or a stored case, may give a name that no strategy would.
        case, shared = self._confined(case), self._is_shared(subject)

        @contextmanager
        def fresh(case: Case) -> Iterator[Model[Case, Caps]]:
            with (model := self._start(subject, case, caps)).store:
                if shared:  # a run that was killed may have left something
                    model.wipe()
                try:
                    yield model
                finally:
                    if shared:
                        with suppress(Exception):
                            model.wipe()

        watch = self._admitted[id(subject)].watch
        with turn() if shared else guard.guarding(watch, self._in_use) if watch else nullcontext():
            if watch and is_first and guard.starts_with_data(fresh, case):
                raise self._in_use("a new store is not empty")
            try:
                with fresh(case) as model:
                    model.play(_steps(case))
            except MalformedReply as error:
                if watch:
                    guard.withhold_malformed(error, fresh, case)
                raise
            # Only now, since a subject need not keep two stores open at once.
            model.conclude(fresh)
            if watch and not is_first and model.trace.departures and guard.starts_with_data(fresh, case):
                guard.withhold(model.trace)
        return model.trace

    def situations(self, case: Case, trace: Trace, caps: Caps) -> Iterable[str]:
        return trace.situations

    def refusal(self, case: Case, trace: Trace, caps: Caps) -> str | None:
        return trace.refusal

    def observe(self, case: Case, trace: Trace, caps: Caps) -> JsonObject:
        return dict(trace.answers)

    def measure(self, case: Case, trace: Trace, caps: Caps) -> JsonObject | None:
        return dict(trace.figures) or None

    def story(self, case: Case) -> list[str]:
        return [f"{number}. {step.words()}" for number, step in enumerate(_steps(case))]

    def show(self, case: Case) -> list[str]:
        lines = self.story(self._confined(case)) or ["no steps: the store is only opened, and tried with one record"]
        return lines if len(lines) <= _STORY_LINES else [*lines[:12], "… the case file has the rest", *lines[-8:]]

    def simpler(self, case: Case, caps: Caps) -> Iterator[Case]:
        yield from shrinking.with_fewer_owners(case, str(self.owner))
        yield from shrinking.with_lower_counts(case, self.counts)
        yield from shrinking.with_shorter_names(case, (str(self.owner), *self.names))

    def _confined(self, case: Case) -> Case:
        safe: Case = confined(case, (str(self.owner), *self.names))
        return safe

    def _start(self, subject: Any, case: Case, caps: Caps) -> Model[Case, Caps]:
        return self.model(Store(partial(self.open, subject, case), closes=self.closes), case, caps)

    def admit(self, subject: Any, caps: Caps) -> None:
        """Within a case, so that a crash or a hang here is reported as any other is."""
        if id(subject) in self._admitted:
            return
        start = partial(self._start, subject, self.probe(f"ck{secrets.token_hex(8)}"), caps)
        watch = None if self.is_disposable(subject, caps) else Watch(self.name)
        with turn():
            if watch and (cause := guard.why_not_disposable(start, watch)):
                raise self._in_use(cause)
            self._admitted[id(subject)] = _Admitted(subject, not watch and guard.is_shared(start), watch)

    @cached_property
    def _admitted(self) -> dict[int, _Admitted]:
        return {}

    def _is_shared(self, subject: object) -> bool:
        return id(subject) in self._admitted and self._admitted[id(subject)].shared

    def _in_use(self, cause: str) -> StoreInUse:
        way_out = "Give a new, empty store on each call, and write only under the system's temporary folder."
        if "scratch" in self.caps_type.__struct_fields__:
            way_out += " If all of this store may be erased, pass --cap scratch=true."
        stopped = "The cases overwrite and delete, so the run was stopped."
        return StoreInUse(f"{self.name}: this store may hold your data: {cause}.\n{stopped} {way_out}")


def _steps(case: Any) -> tuple[Any, ...]:
    return tuple(case.steps)
