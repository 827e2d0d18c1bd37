"""The reference with one named, realistic fault each. They show that every check can fail."""

import pkgutil
from importlib import import_module

from conformance.mutants.mutant import REGISTER, Mutant

__all__ = ["REGISTER", "Mutant"]

for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
