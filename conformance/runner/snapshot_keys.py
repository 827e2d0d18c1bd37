"""The folder of a suite's snapshots. It must stay the same when the kit gains a fixed case.

`snapshot-keys.json` lists the cases that the first release put into each key. It never changes.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from conformance.contracts.values import JsonObject, Value
from conformance.engine import codec
from conformance.reports.snapshots import suite_folder


@dataclass(frozen=True)
class Key:
    folder: str
    # The cases that are part of the key, and so are sure to have had a snapshot.
    cases: frozenset[str] = frozenset()


def snapshot_key(suite: str, capabilities: JsonObject, cases: Mapping[str, Value], shipped: Collection[str]) -> Key:
    """`shipped` names the kit's own cases. Any others were made from the user's fixtures."""
    first = _first_release().get(suite, ())
    keyed = codec.encode({name: case for name, case in cases.items() if name in first or name not in shipped})
    return Key(suite_folder(suite, capabilities, keyed), frozenset(keyed))


@cache
def _first_release() -> dict[str, list[str]]:
    return codec.read(Path(__file__).with_name("snapshot-keys.json"), dict[str, list[str]])
