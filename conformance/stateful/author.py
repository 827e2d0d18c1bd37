"""The base of what draws a suite's cases."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Generic, TypeVar

from hypothesis import strategies as st
from hypothesis.control import current_build_context

from conformance.drawing import hard, identities
from conformance.engine import dictionary
from conformance.engine.check import Caps, Case

T = TypeVar("T")


class Author(ABC, Generic[Case, Caps]):
    """One is made for each case. A case has its own subset of the steps and of the hard values, so that long runs of
    one step, and values that collide, come up by themselves."""

    # Each method that makes a step: its weight, and the one in how many cases that use it.
    actions: Mapping[str, tuple[int, int]]

    def __init__(self, draw: st.DrawFn, caps: Caps) -> None:
        self._data = current_build_context().data
        self.draw, self.caps, self.palette = draw, caps, hard.Palette(draw, 2)
        used = [name for name, (_, odds) in self.actions.items() if self.one_in(odds)] or list(self.actions)
        self.chosen = [name for name in used for _ in range(self.actions[name][0])]

    @classmethod
    def cases(cls, caps: Caps) -> st.SearchStrategy[Case]:
        return st.composite(lambda draw: cls(draw, caps).case())()

    @abstractmethod
    def case(self) -> Case: ...

    def step(self, *args: Any) -> Any:
        """What one of this case's actions makes."""
        return getattr(self, self.pick(self.chosen))(*args)

    def pick(self, options: Sequence[T]) -> T:
        """It shrinks towards the first."""
        return options[self._index(len(options))]

    def one_in(self, count: int) -> bool:
        return self._index(count) == count - 1

    def count(self, most: int) -> int:
        """From 2 to `most` on a log scale, or beside a round limit or a number in the subject's source."""
        return hard.count(self.draw, most)

    def text(self, plain: str, without: Collection[str] = ()) -> str:
        """`plain`, or a hard value. `without` names the classes of those that the contract rules out."""
        return self.palette.among(without, plain)

    def names(self, count: int, without: Collection[str] = ()) -> list[str]:
        """A name, and then others that a careless comparison takes for it, or that may have a meaning of their own."""
        first = self.text(self.draw(identities.names()), without)
        names = [first, *(self.draw(identities.near_misses(first or "a")) for _ in range(count - 1))]
        special = [""] * ("empty" not in without) * (len(dictionary.words()) // 3 + 1) + [*dictionary.words()]
        if special and count > 1 and self.one_in(6) and (name := self.pick(special)) not in names:
            names[-1] = name
        return names

    def key(self) -> str:
        """A key of metadata or of a filter under which a store may keep whose a record is."""
        return hard.owner_key(self.draw)

    def _index(self, count: int) -> int:
        """Most of a case's draws are indexes, and going through a strategy for each would double their cost."""
        return self._data.draw_integer(0, count - 1) if count > 1 else 0
