"""Loads presets: the modules in each suite's `presets` package, and the entry points in `conformance.presets`.

A preset defines `PACKAGES`, the distributions to install; `VARIANTS`, whose first is the default; and `build(variant)`.
`VARIANT_PACKAGES` may name more distributions for single variants, and `OLDEST` gives for a distribution the oldest
release that the preset is known to drive. The keyword-only parameters of `build` are the preset's options, except
`overrides`, which gets the user's `--cap` values.
"""

import inspect
import json
import os
import pkgutil
import re
import sys
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib import import_module, metadata
from types import ModuleType, SimpleNamespace
from typing import Any, NamedTuple

from conformance.contracts.values import JsonObject
from conformance.contracts.wire import required_methods
from conformance.engine import mismatches, redaction
from conformance.engine.errors import UsageError, suggest
from conformance.engine.excerpts import excerpt
from conformance.engine.options import Space
from conformance.engine.suite import Adapted
from conformance.register import get_suite, suite_names
from conformance.subjects.lifecycle import has_life_cycle, set_up, started
from conformance.subjects.subject import Subject
from conformance.subjects.varying import pinned, with_keywords

ENTRY_POINT_GROUP = "conformance.presets"
# Set before a library is imported, since some read these only then.
NO_TELEMETRY = {
    "ANONYMIZED_TELEMETRY": "False",
    "DO_NOT_TRACK": "1",
    "HAYSTACK_TELEMETRY_ENABLED": "False",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "MEM0_TELEMETRY": "False",
    "ORT_DISABLE_TELEMETRY": "1",  # Chroma loads ONNX Runtime
    "LANGCHAIN_TRACING_V2": "false",
    "LANGSMITH_TRACING": "false",
}
# For each option's value that was read from the environment, the Python that reads it. Scripts must not hold it.
_LOOKUPS: dict[str, str] = {}


def available(first: Sequence[str] = ()) -> Iterator[tuple[str, str]]:
    """Each preset's name and place, beginning with those of the suites in `first`. A name may recur."""
    for suite in map(get_suite, dict.fromkeys([*first, *suite_names()])):
        with suppress(ImportError):  # one suite's broken package must not hide the other presets
            for module in pkgutil.iter_modules(import_module(suite.presets).__path__ if suite.presets else []):
                yield module.name.replace("_", "-"), f"{suite.presets}.{module.name}"
    yield from ((point.name, point.value) for point in metadata.entry_points(group=ENTRY_POINT_GROUP))


class Named(NamedTuple):
    """An argument of a factory that is no literal. `source` binds it to `name` in a script."""

    name: str
    value: object
    source: str


def from_factory(contract: str, capabilities: Mapping[str, object], factory: Callable[..., Any], *args: Any) -> Subject:
    """`factory(*args)` returns or yields the contract's only method, or else an object with all its methods."""
    methods = required_methods(get_suite(contract).contract)

    def adapt(made: object) -> Adapted:
        if methods[1:]:
            return Adapted(made, "".join(f"{method} = subject.{method}\n" for method in methods))
        return Adapted(SimpleNamespace(**{methods[0]: made}), f"{methods[0]} = subject\n")

    return _built(contract, capabilities, factory, args, adapt)


def from_library(
    contract: str,
    capabilities: Mapping[str, object],
    factory: Callable[..., Any],
    *args: Any,
    options: Space | None = None,
) -> Subject:
    """`factory(*args)` returns or yields a function that makes a library's object, as a `py:` subject may be.

    `capabilities` are those that follow from how it is made, and that the object does not tell. `options` has the
    values that cases try, the default first; that function takes them by keyword, and is not given a default.
    """

    def adapt(make: Any) -> Adapted:
        if adapted := get_suite(contract).adapt_preset(make):
            return adapted
        raise UsageError(f"{factory.__name__}: the {contract} suite does not recognise what it makes")

    return _built(contract, capabilities, factory, args, adapt, options)


def _built(
    contract: str,
    capabilities: Mapping[str, object],
    factory: Callable[..., Any],
    args: tuple[Any, ...],
    adapt: Callable[[Any], Adapted],
    space: Space | None = None,
) -> Subject:
    made = factory(*(each.value if isinstance(each, Named) else each for each in args))
    code, entered = f"{factory.__name__}({', '.join(map(_code, args))})", has_life_cycle(made)
    lines = [
        "import os\n" * ("os.environ" in code) + excerpt(factory, *[set_up] * entered) + "\n",
        *(each.source for each in args if isinstance(each, Named)),
        f"subject = set_up({code})" if entered else f"subject = {code}",
    ]

    def subject(target: Any, options: JsonObject = {}) -> Subject:  # noqa: B006
        adapted = adapt(with_keywords(target, options) if space else target)
        bound = [f"import functools\nsubject = functools.partial(subject, **{_code(options)})"] * bool(options)
        sources = {contract: "\n".join([*lines, *bound, adapted.source])} if adapted.source else {}
        built = Subject({contract: adapted.part}, {**adapted.capabilities, **capabilities}, sources=sources)
        return replace(built, space=space, configured=partial(subject, target)) if space else built

    return started(made, factory.__name__, subject) if entered else subject(made)


def from_source(contract: str, source: str, capabilities: Mapping[str, object]) -> Subject:
    """The subject is this very source, so that a bug report's snippet cannot drift from what was tested."""
    module = ModuleType("preset")
    exec(compile(source := textwrap.dedent(source), "preset", "exec"), vars(module))
    return Subject({contract: module}, capabilities, sources={contract: source})


def _code(value: object) -> str:
    if isinstance(value, Named):
        return value.name
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!a}: {_code(each)}" for key, each in value.items()) + "}"
    return (_LOOKUPS.get(value) or ascii(redaction.masked(value))) if isinstance(value, str) else ascii(value)


def load(
    name: str,
    variant: str,
    options: str = "",
    overrides: Mapping[str, object] | None = None,
    suites: Sequence[str] = (),
) -> Subject:
    """`options` is `KEY=VALUE,...`. Of the presets with this name and variant, that of the first of `suites` wins."""
    os.environ.update(NO_TELEMETRY)
    preset = _find(name, variant, suites)
    variant = variant or next(iter(preset.VARIANTS))
    keywords, pins = _keywords(name, preset.build, options, overrides or {})
    packages = (*preset.PACKAGES, *getattr(preset, "VARIANT_PACKAGES", {}).get(variant, ()))
    try:
        versions = {package: metadata.version(package) for package in packages}
        mismatches.LOADED[:] = [_described(name, preset, versions)]
        made = preset.build(variant, **keywords)
    except (ImportError, AttributeError, TypeError, KeyError) as error:
        if _is_missing(error):
            raise UsageError(f"{name} cannot be loaded ({error}); run: pip install {' '.join(packages)}") from None
        raise mismatches.LOADED[0].mismatch(f"{type(error).__name__}: {error}") from None

    def checked(subject: object) -> Subject:
        if not isinstance(subject, Subject):
            raise UsageError(f"{name}: build must return or yield a Subject, not {type(subject).__name__}")
        if unknown := pins.keys() - subject.space.keys():
            own = set(inspect.getfullargspec(inspect.unwrap(preset.build)).kwonlyargs) - {"overrides"}
            raise UsageError(
                f'{name} has no option "{min(unknown)}"; {suggest(min(unknown), sorted({*own, *subject.space}))}'
            )
        caveat = _caveat(getattr(preset, "OLDEST", {}), versions)
        return replace(pinned(subject, pins), versions={**subject.versions, **versions}, caveat=caveat)

    return started(made, name, checked) if has_life_cycle(made) else checked(made)


def _is_missing(error: Exception) -> bool:
    """A whole package is. A part of one may be missing from just this release."""
    if not isinstance(error, ModuleNotFoundError):
        return False
    return isinstance(error, metadata.PackageNotFoundError) or "." not in str(error.name) or error.name in sys.modules


def _described(name: str, preset: Any, versions: Mapping[str, str]) -> mismatches.Preset:
    def listed(releases: Mapping[str, str]) -> str:
        return ", ".join(f"{package} {version}" for package, version in releases.items())

    oldest = {package: version for package, version in getattr(preset, "OLDEST", {}).items() if package in versions}
    known = f"The oldest release that it is known to drive is {listed(oldest)}. " * bool(oldest)
    upgrade = f"For the newest, run: pip install --upgrade {' '.join(versions)}" * bool(versions)
    problem = f"the preset {name} cannot drive {listed(versions) or 'its library'}"
    return mismatches.Preset(preset.build.__module__, problem, known + upgrade)


def _caveat(oldest: Mapping[str, str], versions: Mapping[str, str]) -> str | None:
    from packaging.version import InvalidVersion, Version

    for package in sorted(oldest.keys() & versions.keys()):
        with suppress(InvalidVersion):
            if Version(versions[package]) < Version(oldest[package]):
                return (
                    f"{package} {versions[package]} is older than {oldest[package]}, the oldest that the preset is "
                    "known to drive. It may fail for a feature that it lacks; --cap says what it promises"
                )
    return None


def _find(name: str, variant: str, suites: Sequence[str]) -> Any:
    variants: list[str] = []
    for place in (place for each, place in available(suites) if each == name):
        try:
            preset = pkgutil.resolve_name(place if ":" in place else f"{place}:")
            variants += preset.VARIANTS
        except ImportError as error:  # another package's preset may import its library at once
            raise UsageError(f"{name} cannot be loaded ({error}); install what {place} needs") from None
        except AttributeError as error:
            raise UsageError(f"{name}: {place} must have PACKAGES, VARIANTS and build ({error})") from None
        if not variant or variant in variants:
            return preset
    raise UsageError(f'{name} has no variant "{variant}"; {suggest(variant, variants)}')


def _keywords(name: str, build: Any, options: str, overrides: Mapping[str, object]) -> tuple[JsonObject, JsonObject]:
    """The options that `build` takes, and the others, which may pin one of the library's."""
    pins: JsonObject = {}
    known = inspect.getfullargspec(inspect.unwrap(build)).kwonlyargs
    keywords: dict[str, object] = {"overrides": overrides} if "overrides" in known else {}
    known = [key for key in known if key != "overrides"]
    for option in re.split(r",(?=\w+=)", options) if options else ():
        key, equals, value = option.partition("=")
        if not equals:
            raise UsageError(f'{name} has no option "{key}"; write {name}[:VARIANT],KEY=VALUE')
        if key not in known:
            pins[key] = value
            with suppress(ValueError):
                pins[key] = json.loads(value)
            continue
        if variable := re.fullmatch(r"\$(\w+)", value):
            if not (value := os.environ.get(variable[1], "")):
                raise UsageError(f"{name}: {option}, but the environment variable {variable[1]} is not set")
            _LOOKUPS[value] = f"os.environ[{variable[1]!a}]"
        if redaction.MASK in value and redaction.masked(value) == value and "://" in value:
            raise UsageError(f"{name}: the password in {key} is masked; fill it in, or write {key}=$VARIABLE")
        redaction.remember(redaction.secrets_in(f"{key}={value}"))
        keywords[key] = value
    try:
        inspect.signature(build).bind("", **keywords)
    except TypeError as error:
        if pins:
            raise UsageError(f'{name} has no option "{min(pins)}"; {suggest(min(pins), known)}') from None
        raise UsageError(f"{name}: {error}; write {name}[:VARIANT],KEY=VALUE") from None
    return keywords, pins
