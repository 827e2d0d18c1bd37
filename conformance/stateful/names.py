"""A store may use a name as a path, and clear a scope by removing its folder. No name may lead it out of its own."""

import os
import re
from collections.abc import Collection
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

_DRIVE = "|[A-Za-z]:" if os.name == "nt" else ""
# Before a root or a home at the start, and before each `..`. A store may trim a name, or fold full-width letters.
_ESCAPES = re.compile(rf"^(?=\s*(?:[/\\~／＼～]{_DRIVE}))|(?<![^\s/\\])(?=\.\.)")


def confined(value: Any, fields: Collection[str], named: bool = False) -> Any:
    """With a letter put in wherever a string in one of these fields would escape: `/a` is `x/a`, and `..` is `x..`."""
    if isinstance(value, str):
        return _ESCAPES.sub("x", value) if named else value
    if isinstance(value, tuple):
        return tuple(confined(each, fields, named) for each in value)
    if not isinstance(value, Struct):
        return value
    parts = {name: getattr(value, name) for name in value.__struct_fields__}
    inner = {
        name: confined(each, fields, name in fields) for name, each in parts.items() if isinstance(each, str | tuple)
    }
    changed = {name: each for name, each in inner.items() if each != parts[name]}
    return replace(value, **changed) if changed else value
