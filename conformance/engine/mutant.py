"""What a mutant is, and the register of them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

Maker = TypeVar("Maker")


@dataclass(frozen=True)
class Mutant:
    name: str
    fault: str
    # The id of the check that must catch it.
    check: str
    # What a `py:` subject would name: a function of the contract, or a class or factory.
    target: object
    capabilities: Mapping[str, object]

    @property
    def suite(self) -> str:
        return self.check.partition(".")[0]


REGISTER: dict[str, Mutant] = {}


def mutant(name: str, check: str, **capabilities: object) -> Callable[[Maker], Maker]:
    """Register a mutant. Its docstring says what its fault is."""

    def register(target: Maker) -> Maker:
        if name in REGISTER or not target.__doc__:
            raise ValueError(f"the mutant {name} needs a name of its own and a docstring")
        REGISTER[name] = Mutant(name, " ".join(target.__doc__.split()), check, target, capabilities)
        return target

    return register
