"""The kit's hold on one store of the subject."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from conformance.engine.calling import Raised, ask, call, expect, takes
from conformance.engine.limits import MAX_GENERATED
from conformance.engine.replies import listed
from conformance.stateful.refusals import MayRefuse, refusable

T = TypeVar("T")


class Store:
    """It opens a store with `opener`, and closes it at the end of a `with` block."""

    def __init__(self, opener: Callable[[], object], *, closes: bool = True) -> None:
        self.opener, self.closes = opener, closes
        self.target = self.another()
        # Each store that `renew` replaced, with its method. To drop one may remove its temporary folder.
        self._earlier: list[tuple[object, str]] = []

    def __enter__(self) -> "Store":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            self.close()
        except Exception:
            if not failure:  # the first failure is the one to report
                raise

    def another(self) -> object:
        with refusable():
            return call(self.opener)

    def has(self, method: str) -> bool:
        return callable(call(getattr, self.target, method, None))

    def ask(self, method: str, /, *args: object, may_refuse: MayRefuse = None) -> Any:
        """Raises `Refused` if the store turns the call down, and `may_refuse` gives it a ground."""
        return self._guarded(method, may_refuse, lambda: ask(self.target, method, *args))

    def items(self, kind: type[T], method: str, /, *args: object, may_refuse: MayRefuse = None) -> tuple[T, ...]:
        """The same for a reply of several values, which may come as any iterable."""
        # A generator does its work, and raises, only when it is read.
        reply = self._guarded(
            method, may_refuse, lambda: listed(ask(self.target, method, *args), method, 2 * MAX_GENERATED)
        )
        many: Any = tuple
        found: tuple[T, ...] = expect(reply, many[kind, ...], method)
        return found

    @property
    def reopenings(self) -> list[str]:
        """A second client comes first, since closing may flush what it could not see."""
        return list(filter(self._takes_nothing, ("second_client", "reopen")))

    def renew(self, method: str) -> None:
        """One of `reopenings`. If it gives a new store, to go on with the old one would prove nothing."""
        if type(made := self.ask(method)) is type(self.target) and made is not self.target:
            self._earlier.append((self.target, method))
            self.target = made

    def close(self) -> None:
        if self.closes and self._takes_nothing("close"):
            self.ask("close")
            for client in (client for client, method in self._earlier if method == "second_client"):
                with suppress(Raised):  # they may share what is closed by now
                    ask(client, "close")

    def _takes_nothing(self, method: str) -> bool:
        """A method of that name that needs arguments is not the contract's."""
        return self.has(method) and not (takes(found := getattr(self.target, method), 1) and not takes(found, 0))

    def _guarded(self, method: str, ground: MayRefuse, act: Callable[[], T]) -> T:
        try:
            with refusable(ground):
                return act()
        except Raised as error:
            error.args = (f"{error}, in {method}",)
            raise
