"""The register of suites: each folder of `suites` that defines `SUITE`, and entry points in `conformance.suites`."""

import pkgutil
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from conformance.contracts.values import Capabilities, Value
from conformance.contracts.wire import required_methods
from conformance.engine.errors import UsageError, suggest
from conformance.engine.suite import AnySuite, Suite

ENTRY_POINT_GROUP = "conformance.suites"


class Summary(Value):
    """What a worker must know of a suite to tell whether it needs to import it."""

    methods: tuple[str, ...]
    capability_names: tuple[str, ...]
    # What each variant of its reference declares. Empty if it has no reference.
    references: Mapping[str, Mapping[str, object]]


# In a worker: the summaries that the command made, so that each start need not import every suite again.
GIVEN_SUMMARIES: dict[str, Summary] = {}
_FOLDERS = pkgutil.iter_modules([str(Path(__file__).with_name("suites"))])
_BUILT_IN = {each.name: f"conformance.suites.{each.name}:SUITE" for each in _FOLDERS if each.ispkg}


@cache
def _plugged_in() -> dict[str, str]:
    from importlib.metadata import entry_points  # slow, and a worker seldom needs it

    return {point.name: point.value for point in entry_points(group=ENTRY_POINT_GROUP)}


def _places() -> dict[str, str]:
    return _plugged_in() | _BUILT_IN


@cache
def _load(name: str) -> AnySuite | str:
    """The suite, or why it cannot be used."""
    place = _BUILT_IN.get(name) or _places()[name]
    try:
        found = pkgutil.resolve_name("".join(place.partition("[")[0].split()))  # an entry point may name extras
        found = getattr(found, "SUITE", found)
        suite = found() if isinstance(found, type) else found
        if not isinstance(suite, Suite):
            raise TypeError("it is not a conformance.Suite")
        if not required_methods(suite.contract) or not issubclass(suite.case_type, Value):
            raise TypeError("its contract needs a method, and its case_type must be a conformance.Value")
        if suite.name != name or any(not check.id.startswith(f"{name}.") for check in suite.checks):
            raise ValueError(f'its name must be "{name}", and each check\'s id must start with "{name}."')
    except (Exception, SystemExit) as error:
        if name in _BUILT_IN:  # a run must not pass without it
            raise
        return f'the suite "{name}" ({place}) cannot be loaded: {type(error).__name__}: {error}'
    return suite


def get_suite(name: str) -> AnySuite:
    if name not in _BUILT_IN and name not in _places():
        raise UsageError(f'there is no suite "{name}"; {suggest(name, suite_names())}')
    # Or the kit's checks would pass in place of the package's. A worker leaves this to the command.
    if name in _BUILT_IN and not GIVEN_SUMMARIES and (place := _plugged_in().get(name)):
        raise UsageError(f'the suite "{name}" is built in, and {place} has its name too; rename or uninstall that one')
    if isinstance(suite := _load(name), str):
        raise UsageError(f"{suite}; mend or uninstall its package")
    return suite


def all_suites() -> list[AnySuite]:
    """Without those that cannot be loaded."""
    loaded = (suite for name in _places() if not isinstance(suite := _load(name), str))
    return sorted(loaded, key=lambda suite: (suite.order, suite.name))


def summaries() -> dict[str, Summary]:
    return GIVEN_SUMMARIES or {
        suite.name: Summary(
            required_methods(suite.contract),
            suite.caps_type.__struct_fields__,
            {"": {}, **suite.reference_capabilities} if suite.reference else {},
        )
        for suite in all_suites()
    }


def suite_names() -> list[str]:
    return list(summaries())


def broken_suites() -> dict[str, str]:
    return {name: f"{cause}; it is skipped" for name in _places() if isinstance(cause := _load(name), str)}


def capabilities(suite: AnySuite, declared: Mapping[str, object]) -> Capabilities:
    """One suite's share of a subject's capabilities: `SUITE.KEY`, and each bare `KEY` whose value is one of its own."""
    bare, named = {}, {}
    for key, value in declared.items():
        owner, _, field = key.rpartition(".")
        if owner == suite.name and field in suite.caps_type.__struct_fields__:
            named[field] = value
        elif not owner and _takes(suite, field, value):
            bare[field] = value
        elif not GIVEN_SUMMARIES:  # the command checks them, and a worker would import other suites for it
            _check_elsewhere(key, value)
    caps: Capabilities = suite.capabilities(bare | named)
    return caps


def overridden(declared: Mapping[str, object], overrides: Mapping[str, object]) -> dict[str, object]:
    """A subject's capabilities under the user's, whose bare names win over the subject's `SUITE.KEY` too."""

    def replaced(key: str) -> bool:
        owner, _, field = key.rpartition(".")
        return bool(owner) and field in overrides and _takes(get_suite(owner), field, overrides[field])

    return {key: value for key, value in declared.items() if not replaced(key)} | dict(overrides)


def _takes(suite: AnySuite, key: str, value: object) -> bool:
    try:
        return key in suite.caps_type.__struct_fields__ and suite.capabilities({key: value}) is not None
    except UsageError:
        return False


def _check_elsewhere(key: str, value: object) -> None:
    owner, _, field = key.rpartition(".")
    suites = [get_suite(owner)] if owner else all_suites()
    if not (having := [suite for suite in suites if field in suite.caps_type.__struct_fields__]):
        known = dict.fromkeys(
            key[: -len(field) or None] + each for suite in suites for each in suite.caps_type.__struct_fields__
        )
        raise UsageError(f'there is no capability "{key}"; {suggest(key, known)}')
    if not any(_takes(suite, field, value) for suite in having):
        having[0].capabilities({field: value})  # raises, with the values that it takes
