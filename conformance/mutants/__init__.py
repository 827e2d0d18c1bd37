"""The reference with one named, realistic fault each. They show that every check can fail."""

import pkgutil
from importlib import import_module

from conformance.mutants.mutant import REGISTER, Mutant

__all__ = ["Mutant", "all_mutants", "find_mutant"]


def find_mutant(name: str) -> Mutant | None:
    """Imports no more modules than it must: a worker starts for each mutant."""
    for module in pkgutil.iter_modules(__path__):
        if name not in REGISTER:
            import_module(f"{__name__}.{module.name}")
    return REGISTER.get(name)


def all_mutants() -> dict[str, Mutant]:
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return REGISTER
