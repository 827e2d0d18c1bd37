"""Every suite's mutants: its reference with one named, realistic fault. They show that every check can fail."""

import pkgutil
from importlib import import_module

from conformance.engine.errors import UsageError
from conformance.engine.mutant import REGISTER, Mutant
from conformance.engine.suite import AnySuite
from conformance.register import all_suites, get_suite, suite_names


def mutants_of(suite: AnySuite) -> list[Mutant]:
    try:
        package = import_module(suite.mutants) if suite.mutants else None
        for module in pkgutil.iter_modules(getattr(package, "__path__", ())):
            import_module(f"{suite.mutants}.{module.name}")
    except Exception as error:
        raise UsageError(f"the mutants of {suite.name} ({suite.mutants}) cannot be loaded: {error!r}") from None
    return [mutant for mutant in REGISTER.values() if mutant.suite == suite.name]


def find_mutant(name: str) -> Mutant | None:
    """Imports no more than it must: a worker starts for each mutant."""
    likely_first = map(get_suite, sorted(suite_names(), key=lambda suite: not name.startswith(suite)))
    return next((mutant for suite in likely_first for mutant in mutants_of(suite) if mutant.name == name), None)


def all_mutants() -> dict[str, Mutant]:
    return {mutant.name: mutant for suite in all_suites() for mutant in mutants_of(suite)}
