"""Which distributions a subject loaded. This is worked out only once there is a finding."""

import functools
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib import metadata

from conformance.subjects.subject import MODULES_BEFORE


def loaded_packages() -> set[str]:
    """In the worker: the top-level packages that neither Python nor the kit would have loaded."""
    before, now = ({name.partition(".")[0] for name in list(names)} for names in (MODULES_BEFORE, sys.modules))
    return now - before - _kit_packages() - sys.stdlib_module_names


def versions_of(packages: Iterable[str]) -> dict[str, str]:
    names = {name for package in packages for name in _distributions().get(package, ())}
    return {name: metadata.version(name) for name in sorted(names, key=str.lower)}


_distributions = functools.cache(metadata.packages_distributions)


@functools.cache
def _kit_packages() -> frozenset[str]:
    """The top-level packages of the kit, and of all that it requires."""
    packages, pending, seen = {"conformance"}, ["conformance-kit"], set()
    while pending:
        if (name := pending.pop()) not in seen:
            seen.add(name)
            with suppress(metadata.PackageNotFoundError):
                found = metadata.distribution(name)
                pending += [re.split(r"[^\w.-]", each)[0] for each in found.requires or () if "extra" not in each]
                packages |= {re.split("[/.]", line)[0] for line in (found.read_text("RECORD") or "").splitlines()}
    return frozenset(packages)
