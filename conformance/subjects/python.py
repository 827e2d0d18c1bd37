"""`py:` subjects: a function, an object, a module, or a factory of one of these."""

import importlib
import inspect
import sys
import traceback
from collections.abc import Mapping
from functools import reduce
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType, SimpleNamespace

from conformance.contracts.values import SubjectDied
from conformance.contracts.wire import required_methods
from conformance.engine.calling import Raised, call, takes
from conformance.engine.errors import UsageError, suggest
from conformance.engine.suite import Adapted, AnySuite
from conformance.subjects.lifecycle import has_life_cycle, started
from conformance.subjects.subject import Subject
from conformance.suites import get_suite, suite_names, summaries


def load(spec: str) -> Subject:
    """`package.module:name` or `path/file.py:name`. Without a name, the module itself is the subject."""
    location, _, name = spec.rpartition(":")
    if not location or spec.endswith(".py"):
        location, name = spec, ""
    if not location:
        raise UsageError("py: needs a place; write py:package.module:name or py:path/file.py:name")
    module = _import(location)
    try:
        target: object = reduce(getattr, name.split("."), module) if name else module
    except AttributeError:
        public = [key for key in vars(module) if not key.startswith("_")]
        raise UsageError(f'{location} has no "{name}"; {suggest(name, public)}') from None
    return adapt(target, f"py:{spec}")


def adapt(target: object, label: str) -> Subject:
    declared, factory = _capabilities(target, label), None
    if _is_factory(target):
        assert callable(target)
        factory = target
        try:
            target = call(target)
        except (Raised, SubjectDied) as error:
            way_out = ", or ".join(["If it needs arguments, name a function that builds it", *_offer(target)[1]])
            raise UsageError(f"{label}: calling it with no arguments failed: {error}\n{way_out}.") from None
    if has_life_cycle(target) and not _contracts(target):
        return started(target, label, lambda entered: _subject(entered, label, declared, factory))
    return _subject(target, label, declared, factory)


def _is_factory(target: object) -> bool:
    if not inspect.isclass(target) and (_contracts(target) or not takes(target, 0)):
        return False
    # It may be a contract's own method, if that takes nothing but `self`.
    if any(takes(getattr(suite.contract, required_methods(suite.contract)[0]), 1) for suite in _named(target)):
        return False
    return inspect.isclass(target) or not _offer(target)[0]


def _subject(target: object, label: str, declared: dict[str, object], factory: object) -> Subject:
    if isinstance(target, Subject):
        return target
    try:
        served = {suite.name: _serving(suite, target) for suite in _named(target) or _contracts(target)}
        if factory and not served:
            served = _offer_factory(factory, target)
    except UsageError as error:
        raise UsageError(f"{label}: {error}") from None
    served, hints = (served, []) if served else _offer(target)
    if not served:
        firsts = ", ".join(suite.methods[0] for suite in summaries().values())
        way_out = "; ".join(hints) or f"give a function, or an object with a method, named one of {firsts}"
        raise UsageError(f"{label} serves no contract; {way_out}")
    implied = {key: value for each in served.values() for key, value in each.capabilities.items()}
    return Subject(
        {suite: each.part for suite, each in served.items()},
        implied | declared | _capabilities(target, label),
    )


def _serving(suite: AnySuite, target: object) -> Adapted:
    """For a target that has a method of the suite's contract, or is named as its only method."""
    methods, lone = required_methods(suite.contract), _named(target)
    if not lone and (missing := [method for method in methods if not callable(getattr(target, method, None))]):
        raise UsageError(f"it serves only part of the {suite.name} contract; it lacks {', '.join(missing)}")
    part = SimpleNamespace(**{methods[0]: target}) if lone else target
    return suite.adapt(target) or Adapted(part)


def _offer(target: object) -> tuple[dict[str, Adapted], list[str]]:
    """The first suite that can adapt the target, or else the suites' hints."""
    hints = []
    for suite in map(get_suite, suite_names()):
        try:
            if adapted := suite.adapt(target):
                return {suite.name: adapted}, []
        except UsageError as hint:
            hints.append(str(hint))
    return {}, hints


def _offer_factory(factory: object, made: object) -> dict[str, Adapted]:
    offers = ((name, get_suite(name).adapt_factory(factory, made)) for name in suite_names())
    return next(({name: adapted} for name, adapted in offers if adapted), {})


def _named(target: object) -> list[AnySuite]:
    """The suite whose contract has one method, if the target is a function of that name."""
    name = getattr(target, "__name__", None) if callable(target) else None
    return [get_suite(each) for each, suite in summaries().items() if suite.methods == (name,)][:1]


def _import(location: str) -> ModuleType:
    sys.dont_write_bytecode = True  # a passing run changes no file in a checkout
    sys.path.insert(0, str(Path.cwd()))
    path = Path(location).resolve()
    if location.endswith(".py") and not path.is_file():
        raise UsageError(f"{location}: no such file")
    try:
        if not location.endswith(".py"):
            return importlib.import_module(location)
        sys.path.insert(0, str(path.parent))
        name = path.stem if path.stem not in sys.modules else f"{path.stem}_subject"
        spec = spec_from_file_location(name, path)
        assert spec and spec.loader
        module = sys.modules[name] = module_from_spec(spec)
        spec.loader.exec_module(module)
        return module
    except (Exception, SystemExit) as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__)[1:] if "importlib" not in frame.filename]
        place = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
        raise UsageError(f"{location} could not be imported: {type(error).__name__}: {error}{place}") from None


def _contracts(target: object) -> list[AnySuite]:
    if isinstance(target, str | bytes):  # they have a `split` of their own
        return []
    return [
        get_suite(name)
        for name, suite in summaries().items()
        if any(callable(getattr(target, method, None)) for method in suite.methods)
    ]


def _capabilities(target: object, label: str) -> dict[str, object]:
    declared = getattr(target, "capabilities", {})
    if isinstance(declared, property):
        return {}
    if not isinstance(declared, Mapping):
        raise UsageError(f'{label}: `capabilities` must be a mapping, such as {{"size_unit": "byte"}}')
    return dict(declared)
