"""`py:` subjects: a function, an object, a module, or a factory of one of these."""

import importlib
import sys
import sysconfig
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial, reduce
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from conformance.contracts.values import JsonObject, SubjectDied
from conformance.engine import dictionary
from conformance.engine.calling import Raised, call
from conformance.engine.errors import UsageError, suggest
from conformance.subjects.lifecycle import has_life_cycle, started
from conformance.subjects.serving import by_methods, contracts_of, is_factory, with_neighbours
from conformance.subjects.subject import Subject
from conformance.subjects.varying import configured, with_optional_methods


def load(spec: str, suites: Sequence[str] = (), defaults: JsonObject | None = None) -> Subject:
    """`package.module:name` or `path/file.py:name`. Without a name, the module itself is the subject."""
    location, _, name = spec.rpartition(":")
    if not location or spec.endswith(".py"):
        location, name = spec, ""
    if not location:
        raise UsageError("py: needs a place; write py:package.module:name or py:path/file.py:name")
    before = set(sys.modules)
    module = _import(location)
    dictionary.note_modules(module, sys.modules.keys() - before)
    try:
        target: object = reduce(getattr, name.split("."), module) if name else module
    except AttributeError:
        public = [key for key in vars(module) if not key.startswith("_")]
        raise UsageError(f'{location} has no "{name}"; {suggest(name, public)}') from None
    return varied(with_neighbours(target, module), f"py:{spec}", suites, defaults or {})


def varied(target: object, label: str, suites: Sequence[str], keywords: JsonObject) -> Subject:
    try:
        bound = configured(target, keywords)
    except UsageError as error:
        raise UsageError(f"{label}: {error}") from None
    subject = with_optional_methods(adapt(bound, label, suites), keywords)
    return subject if subject.configured else replace(subject, configured=partial(varied, target, label, suites))


def adapt(target: object, label: str, suites: Sequence[str] = ()) -> Subject:
    """`suites` are those that the command names."""
    declared, factory = _capabilities(target, label), None
    if is_factory(target, suites):
        assert callable(target)
        try:
            factory, target = target, call(target)
        except (Raised, SubjectDied) as error:
            way_out = "If it needs arguments, name a function that builds it, or wrap it in the contract's method"
            raise UsageError(f"{label}: calling it with no arguments failed: {error}\n{way_out}.") from None

    def subject(target: object) -> Subject:
        if isinstance(target, Subject):
            return target
        try:
            served = contracts_of(target, factory, suites)
        except UsageError as error:
            raise UsageError(f"{label}: {error}") from None
        implied = {key: value for each in served.values() for key, value in each.capabilities.items()}
        parts = {suite: each.part for suite, each in served.items()}
        return Subject(parts, implied | declared | _capabilities(target, label))

    return (
        started(target, label, subject)
        if has_life_cycle(target) and not by_methods(target, suites)
        else subject(target)
    )


def _import(location: str) -> ModuleType:
    sys.dont_write_bytecode = True  # a passing run changes no file in a checkout
    path = Path(location).resolve()
    if location.endswith(".py") and not path.is_file():
        raise UsageError(f"{location}: no such file")
    with _searching(Path.cwd()), _searching(path.parent) if location.endswith(".py") else nullcontext():
        return _imported(location, path)


def _imported(location: str, path: Path) -> ModuleType:
    try:
        if not location.endswith(".py"):
            return importlib.import_module(location)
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


@contextmanager
def _searching(folder: Path) -> Iterator[None]:
    """A project may have a `chunk.py` or an `email.py`, and the kit later imports from the standard library."""

    def behind_it() -> int:
        return sys.path.index(library) + 1 if (library := sysconfig.get_path("stdlib")) in sys.path else 0

    sys.path.insert(behind_it() if (folder / "__init__.py").exists() else 0, str(folder))
    try:
        yield
    finally:
        with suppress(ValueError):
            sys.path.remove(str(folder))
        sys.path.insert(behind_it(), str(folder))


def _capabilities(target: object, label: str) -> dict[str, object]:
    declared = getattr(target, "capabilities", {})
    if isinstance(declared, property):
        return {}
    if not isinstance(declared, Mapping):
        raise UsageError(f'{label}: `capabilities` must be a mapping, such as {{"size_unit": "byte"}}')
    return dict(declared)
