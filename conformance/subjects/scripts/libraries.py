"""Which distributions a subject loaded. This is worked out only once there is a finding."""

import builtins
import functools
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib import metadata
from types import ModuleType
from typing import Any

from conformance.subjects.subject import MODULES_BEFORE

_KIT = "conformance"


@contextmanager
def watching(tell: Callable[[str], None]) -> Iterator[None]:
    """In the worker: tell the top-level packages that the subject has loaded, or imports in the block."""
    original, told = builtins.__import__, set()
    kit = {name.partition(".")[0] for name in MODULES_BEFORE} | _kit_packages() | sys.stdlib_module_names

    def add(name: object) -> None:
        if isinstance(name, str) and (top := name.partition(".")[0]) not in told:
            told.add(top)
            tell(top)

    def survey() -> None:
        for name, module in list(sys.modules.items()):
            if name.partition(".")[0] not in kit and isinstance(module, ModuleType):
                add(name)
                # A package that the kit loads too counts if one of the subject's modules holds something of it.
                for value in list(object.__getattribute__(module, "__dict__").values()):
                    with suppress(Exception):
                        add(value.__name__ if type(value) is ModuleType else value.__module__)

    def importing(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> ModuleType:
        module = original(name, globals, locals, fromlist, level)
        if not level and globals and str(globals.get("__name__")).partition(".")[0] not in kit:
            add(name)
        return module

    survey()
    builtins.__import__ = importing
    try:
        yield
    finally:
        builtins.__import__ = original
        survey()


def versions(packages: Iterable[str]) -> dict[str, str]:
    wanted = set(packages) - sys.stdlib_module_names - {_KIT}
    names = {name for package in wanted for name in _distributions().get(package, ())}
    return {name: metadata.version(name) for name in sorted(names, key=str.lower)}


_distributions = functools.cache(metadata.packages_distributions)


@functools.cache
def _kit_packages() -> frozenset[str]:
    """The top-level packages of the kit, and of all that it requires."""
    packages, pending, seen = {_KIT}, ["conformance-kit"], set()
    while pending:
        if (name := pending.pop()) not in seen:
            seen.add(name)
            with suppress(metadata.PackageNotFoundError):
                found = metadata.distribution(name)
                pending += [re.split(r"[^\w.-]", each)[0] for each in found.requires or () if "extra" not in each]
                packages |= {re.split("[/.]", line)[0] for line in (found.read_text("RECORD") or "").splitlines()}
    return frozenset(packages)
