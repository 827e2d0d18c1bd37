"""`py:` subjects: a function, an object, a module, or a factory of one of these."""

import importlib
import inspect
import keyword
import sys
import traceback
from collections.abc import Mapping
from functools import reduce
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from conformance.contracts.values import SubjectDied
from conformance.engine.calling import Raised, call
from conformance.engine.errors import UsageError, suggest
from conformance.subjects.subject import Subject
from conformance.suites import METHODS

_SINGLE_METHODS = {methods[0] for methods in METHODS.values() if len(methods) == 1}
_WRAP = "\nIf it needs arguments, name a function that builds it, or wrap it in split(text, size, overlap)."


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
    return adapt(target, f"py:{spec}", _import_source(location, module, name))


def adapt(target: object, label: str, source: str | None = None) -> Subject:
    """`source` is Python that binds `subject` to the target, for scripts that run without the kit."""
    built, lone = "", False
    declared = _capabilities(target, label)
    factory = inspect.isclass(target) or (not _contracts(target) and _takes(target, 0) and not _splitter(target))
    if factory and getattr(target, "__name__", None) != "open_memory":
        assert callable(target)
        try:
            [made] = call(lambda function: [function()], target)
            built = f"subject = {'finish(subject())' if inspect.isawaitable(made) else 'subject()'}\n"
            target = call(lambda: made)
        except (Raised, SubjectDied) as error:
            raise UsageError(f"{label}: calling it with no arguments failed: {error}{_WRAP}") from None
        if isinstance(target, Subject):
            return target
        declared |= _capabilities(target, label)
    if getattr(target, "__name__", None) == "open_memory":
        target, lone = SimpleNamespace(open_memory=target), True
    if not _contracts(target) and (method := _method_for(target)):
        target, lone = SimpleNamespace(**{method: target}), True
    for suite, methods in METHODS.items():
        missing = [method for method in methods if not callable(getattr(target, method, None))]
        if 0 < len(missing) < len(methods):
            raise UsageError(f"{label} serves only part of the {suite} contract; it lacks {', '.join(missing)}")
    if not (contracts := _contracts(target)):
        raise UsageError(f"{label} serves no contract; {_way_out(target)}")
    parts = dict.fromkeys(contracts, target)
    found = {name: "subject" if lone else f"subject.{name}" for suite in contracts for name in METHODS[suite]}
    if "chunking" in parts:
        if not (split := _splitter(getattr(target, "split", None))):
            raise UsageError(f"{label}: split must take three arguments: text, size and overlap")
        parts["chunking"] = SimpleNamespace(split=split)
        if not _takes(getattr(target, "split", None), 3):
            found["split"] = f"lambda text, size, overlap: {found['split']}(text, size=size, overlap=overlap)"
    sources = {
        suite: source + built + "".join(f"{name} = {found[name]}\n" for name in METHODS[suite])
        for suite in contracts
        if source
    }
    return Subject(parts, declared, sources=sources)


def _import_source(location: str, module: ModuleType, name: str) -> str:
    """The folder in which a script is run comes first, so that it also works in another checkout."""
    file = Path(getattr(module, "__file__", None) or "site-packages")
    if location.endswith(".py"):
        folders = [str(Path(location).parent), ".", str(file.parent), str(Path.cwd())]
    else:
        above = file.parents[location.count(".") + (file.stem == "__init__") :]
        folders = [".", *(str(folder) for folder in above[:1] if "site-packages" not in file.parts)]
    loading = f"subject = importlib.import_module({module.__name__!a})"
    if location.endswith(".py") and (module.__name__ != file.stem or "." in file.stem):
        loading = (
            f"spec = importlib.util.spec_from_file_location({module.__name__!a}, {str(file)!a})\n"
            "subject = sys.modules[spec.name] = importlib.util.module_from_spec(spec)\nspec.loader.exec_module(subject)"
        )
    for part in name.split(".") if name else ():
        plain = part.isascii() and part.isidentifier() and not keyword.iskeyword(part)
        loading += f"\nsubject = subject.{part}" if plain else f"\nsubject = getattr(subject, {part!a})"
    return f"import importlib.util\n\nsys.path[:0] = {list(dict.fromkeys(folders))!a}\n{loading}\n"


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


def _contracts(target: object) -> list[str]:
    if isinstance(target, str | bytes):  # they have a `split` of their own
        return []
    return [suite for suite, methods in METHODS.items() if any(callable(getattr(target, m, None)) for m in methods)]


def _method_for(function: object) -> str | None:
    """A lone function is known by its name, or else by its number of arguments."""
    if (name := str(getattr(function, "__name__", ""))) in _SINGLE_METHODS:
        return name
    return "split" if _splitter(function) else "digest" if _takes(function, 1) and not _takes_text(function) else None


def _takes_text(function: Any) -> bool:
    """A chunker with other arguments than ours would otherwise be tested as a digest, and fail to no purpose."""
    first = next(iter(inspect.signature(function).parameters.values()))
    return first.name == "text" or first.annotation in (str, "str")


def _way_out(target: object) -> str:
    if all(callable(getattr(target, method, None)) for method in ("put", "get")):
        return "it looks like a memory store: name a function open_memory() that returns one"
    if inspect.isfunction(target):
        return f"it takes {inspect.signature(target)}; for a chunker, wrap it in split(text, size, overlap)"
    firsts = ", ".join(methods[0] for methods in METHODS.values())
    return f"give a function split(text, size, overlap), or an object with one of {firsts}"


def _splitter(function: Any) -> object:
    """The function as `split`, or None if its arguments do not fit."""
    if _takes(function, 3):
        return function
    if _takes(function, 1, size=1, overlap=0):
        return lambda text, size, overlap: function(text, size=size, overlap=overlap)
    return None


def _takes(function: object, count: int, **keywords: int) -> bool:
    if not callable(function):
        return False
    try:
        inspect.signature(function).bind(*range(count), **keywords)
    except TypeError:
        return False
    except ValueError:  # native code need not have a signature
        return count == 3
    return True


def _capabilities(target: object, label: str) -> dict[str, object]:
    declared = getattr(target, "capabilities", {})
    if isinstance(declared, property):
        return {}
    if not isinstance(declared, Mapping):
        raise UsageError(f'{label}: `capabilities` must be a mapping, such as {{"size_unit": "byte"}}')
    return dict(declared)
