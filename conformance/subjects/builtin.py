"""The subjects that come with the suites: their references, and their mutants."""

import inspect
import pkgutil
from collections.abc import Iterator, Mapping
from dataclasses import replace

from conformance.engine import dictionary
from conformance.engine.errors import UsageError, suggest
from conformance.register import capabilities, get_suite, overridden, summaries
from conformance.subjects.python import varied
from conformance.subjects.subject import Subject


def reference(variant: str, overrides: Mapping[str, object]) -> Subject:
    """It follows the capabilities, so that `--cap max_chunks=N` sets the chunker's cap."""
    own = {name: suite.references[variant] for name, suite in summaries().items() if variant in suite.references}
    if not own:
        variants = [name for suite in summaries().values() for name in suite.references if name]
        raise UsageError(f'the reference has no variant "{variant}"; {suggest(variant, variants)}')
    declared = {_key(suite, key): value for suite in own for key, value in own[suite].items()}
    return Subject(_Parts(list(own), overridden(declared, overrides)), declared)


def _key(suite: str, key: str) -> str:
    shared = any(name != suite and key in other.capability_names for name, other in summaries().items())
    return f"{suite}.{key}" if shared else key


class _Parts(Mapping[str, object]):
    """Each is imported when it is first needed, which keeps a worker's start short."""

    def __init__(self, suites: list[str], declared: Mapping[str, object]) -> None:
        self.suites, self.declared = suites, declared
        self.made: dict[str, object] = {}

    def __getitem__(self, name: str) -> object:
        if name not in self.suites:
            raise KeyError(name)
        if name not in self.made:
            found = pkgutil.resolve_name(str((suite := get_suite(name)).reference))
            try:
                self.made[name] = found(capabilities(suite, self.declared)) if callable(found) else found
            except ValueError as error:
                raise UsageError(f"capabilities: {error}") from None
        return self.made[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.suites)

    def __len__(self) -> int:
        return len(self.suites)


def mutant(name: str) -> Subject:
    from conformance.mutants import all_mutants, find_mutant

    if not (found := find_mutant(name)):
        raise UsageError(f'there is no mutant "{name}"; {suggest(name, all_mutants())}')
    stands_for = "reference" if found.check == get_suite(found.suite).snapshot.id else None
    for part in (found.target, *vars(found.target).values()):
        if inspect.isclass(code := getattr(part, "func", part)) or inspect.isfunction(code):
            dictionary.note_code(code)
    # A mutant's `vary` is what a user would pass as `--vary`.
    space = getattr(found.target, "vary", {})
    subject = varied(found.target, f"mutant:{name}", [found.suite], {})
    return replace(subject, capabilities=found.capabilities, stands_for=stands_for, space=space)
