"""JSON in parts. Each part is JSON, and holds its values under their whole path."""

import json
from collections.abc import Callable, Iterator

from conformance.contracts.values import Json


def split(text: str, fits: Callable[[str], bool]) -> Iterator[str]:
    return _parts(json.loads(text), lambda value: json.dumps(value, ensure_ascii=False, separators=(",", ":")), fits)


def _parts(value: Json, write: Callable[[Json], str], fits: Callable[[str], bool]) -> Iterator[str]:
    """`write` gives the chunk that holds a value at this path."""
    if fits(whole := write(value)) or not (value and isinstance(value, dict | list)):
        yield whole
        return

    def holding(members: list[tuple[Json, Json]]) -> str:
        return write(dict(members) if isinstance(value, dict) else [member for _, member in members])

    def under(key: Json) -> Callable[[Json], str]:
        return lambda part: holding([(key, part)])

    group: list[tuple[Json, Json]] = []
    for key, member in value.items() if isinstance(value, dict) else enumerate(value):
        if group and not fits(holding([*group, (key, member)])):
            yield holding(group)
            group = []
        if group or fits(holding([(key, member)])):
            group.append((key, member))
        else:
            yield from _parts(member, under(key), fits)
    if group:
        yield holding(group)
