"""What touches a model, dsh or cargo: a package for each vendor, over the parts that they share.

A vendor's `__init__` registers all that it adds. `--help` loads it, so it imports nothing and only names things.
`COMMANDS` gives each command's module and summary. `REGISTERS` gives, as "module:attribute", any of these dicts:

    live       `LiveTier`s, by their names under `conformance live`
    snapshots  `Snapshot`s, by their names under `conformance snapshot`
    formats    the `Format`s that `verify` knows; a file is of the first that matches
    logs       functions from a file to its `LogRecord`s, by the mark that begins such a record
    schemas    the types that have a JSON Schema
"""

from conformance.tiers import a3s, dsh

_LIVE = {"live": ("conformance.tiers.command", "Replay recorded model samples, or record a new one.")}
COMMANDS = dsh.COMMANDS | _LIVE | a3s.COMMANDS
TYPE_CHECKING = False  # importing `typing` would slow `--help`
if TYPE_CHECKING:
    from typing import Any


def registered(key: str) -> "dict[str, Any]":
    from pkgutil import resolve_name

    tables = (resolve_name(tier.REGISTERS[key]) for tier in (dsh, a3s) if key in tier.REGISTERS)
    return {name: entry for table in tables for name, entry in table.items()}
