"""Shrinking moves that change all steps at once, since a name or an id must stay the same in all its places."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import takewhile
from string import ascii_lowercase
from typing import Any

from msgspec.structs import replace

from conformance.engine.check import Case
from conformance.engine.shrink import reworded, strings

# The shrinker's own moves suffice for names up to this length.
_SHORT = 8


def with_fewer_owners(case: Case, field: str) -> Iterator[Case]:
    names = _values(case, field)
    for name in names[1:]:
        yield _changed(case, (field,), partial(_renamed, {name: names[0]}))
        yield _changed(case, (field,), partial(_renamed, {name: names[0], names[0]: name}))


def with_lower_counts(case: Case, fields: Sequence[str]) -> Iterator[Case]:
    for divisor in (8, 2):
        yield _changed(case, fields, partial(_divided, divisor))


def with_shorter_names(case: Case, fields: Sequence[str]) -> Iterator[Case]:
    counts = Counter(strings(case))
    unused = next((letter for letter in ascii_lowercase if letter not in counts), "")
    changes = [
        {name: short}
        for name, count in counts.items()
        if count > 1 and len(name) > _SHORT
        for short in (unused, name[: len(name) // 2], name[len(name) // 2 :], name[: len(name) * 7 // 8])
    ]
    for field in fields:
        # Near misses share their start or their end, and must stay near.
        long = [name for name in _values(case, field) if len(name) > _SHORT]
        start, end = _shared(long), _shared([name[::-1] for name in long])
        for divisor in (1, 2, 8) if long else ():
            changes.append({name: name[max(start - 1, 0) // divisor :] for name in long})
            changes.append({name: name[: len(name) - max(end - 1, 0) // divisor] for name in long})
    for change in changes:
        yield from reworded(case, partial(_renamed, change))


def _values(case: Any, field: str) -> list[str]:
    return list(dict.fromkeys(name for step in case.steps if isinstance(name := getattr(step, field, None), str)))


def _shared(names: list[str]) -> int:
    return len(list(takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))))


def _renamed(names: Mapping[str, str], name: str) -> str:
    return names.get(name, name)


def _divided(divisor: int, count: int) -> int:
    return -(-count // divisor)


def _changed(case: Any, fields: Sequence[str], change: Callable[[Any], Any]) -> Any:
    def changed(step: Any) -> Any:
        return replace(step, **{name: change(getattr(step, name)) for name in fields if hasattr(step, name)})

    return replace(case, steps=tuple(map(changed, case.steps)))
