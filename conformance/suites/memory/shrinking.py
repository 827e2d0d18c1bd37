"""A scope or key stands in many steps, so it can only get shorter in all of them at once."""

from collections.abc import Iterator, Mapping
from itertools import takewhile
from string import ascii_lowercase

from msgspec.structs import replace

from conformance.suites.memory.case import AnyStep, Put, Steps, Write

# The shrinker's own moves suffice for names up to this length.
_SHORT = 8


def with_shorter_names(case: Steps) -> Iterator[Steps]:
    for names in (case.scopes, list(dict.fromkeys(step.key for step in case.steps if isinstance(step, Put)))):
        long = [name for name in names if len(name) > _SHORT]
        unused = next((letter for letter in ascii_lowercase if letter not in names), "")
        for name in long:
            for short in (unused, name[: len(name) // 2], name[len(name) // 2 :]):
                yield _renamed(case, {name: short})
        # Near misses share their start or their end, and must stay near.
        start, end = _shared(long), _shared([name[::-1] for name in long])
        for divisor in (1, 2, 8):
            yield _renamed(case, {name: name[max(start - 1, 0) // divisor :] for name in long})
            yield _renamed(case, {name: name[: len(name) - max(end - 1, 0) // divisor] for name in long})


def _shared(names: list[str]) -> int:
    return len(list(takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))))


def _renamed(case: Steps, names: Mapping[str, str]) -> Steps:
    def renamed(step: AnyStep) -> AnyStep:
        step = replace(step, scope=names.get(step.scope, step.scope))
        if isinstance(step, Write) and step.claims:
            step = replace(step, claims=(step.claims[0], names.get(step.claims[1], step.claims[1])))
        return replace(step, key=names.get(step.key, step.key)) if isinstance(step, Put) else step

    return replace(case, steps=tuple(map(renamed, case.steps)))
