"""The folder of a suite's snapshots. It must stay the same when the kit gains a fixed case or a capability.

`snapshot-keys.json` lists the cases and capabilities that the first release put into each key. It never changes.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from conformance.contracts.values import JsonObject, Value
from conformance.engine import codec
from conformance.reports.snapshots import suite_folder


class _First(Value):
    capabilities: frozenset[str] = frozenset()
    cases: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Key:
    folder: str
    # Where they are if they were written before a capability that the subject now declares existed.
    earlier: str
    # The cases that are part of the key, and so are sure to have had a snapshot.
    cases: frozenset[str]


def snapshot_key(suite: str, capabilities: JsonObject, cases: Mapping[str, Value], shipped: Collection[str]) -> Key:
    """`shipped` names the kit's own cases. Any others were made from the user's fixtures."""
    first = _first_release().get(suite, _First())
    keyed = codec.encode({name: case for name, case in cases.items() if name in first.cases or name not in shipped})
    then = {key: value for key, value in capabilities.items() if key in first.capabilities or not first.cases}
    return Key(suite_folder(suite, capabilities, keyed), suite_folder(suite, then, keyed), frozenset(keyed))


@cache
def _first_release() -> dict[str, _First]:
    return codec.read(Path(__file__).with_name("snapshot-keys.json"), dict[str, _First])
