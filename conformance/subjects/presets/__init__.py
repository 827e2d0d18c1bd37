"""Adapters for libraries. Each is one module here, or an entry point in the group `conformance.presets`.

It defines `PACKAGES`, the distributions to install; `VARIANTS`, whose first is the default; and `build(variant)`.
`VARIANT_PACKAGES` may name more distributions for single variants.
"""

import os
import pkgutil
import textwrap
from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module, metadata
from types import ModuleType

from conformance.engine.errors import UsageError, suggest
from conformance.subjects.subject import Subject

ENTRY_POINT_GROUP = "conformance.presets"
# Set before a library is imported, since some read these only then.
NO_TELEMETRY = {
    "ANONYMIZED_TELEMETRY": "False",
    "DO_NOT_TRACK": "1",
    "HAYSTACK_TELEMETRY_ENABLED": "False",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "MEM0_TELEMETRY": "False",
    "LANGCHAIN_TRACING_V2": "false",
    "LANGSMITH_TRACING": "false",
}


def names() -> dict[str, str]:
    """Each preset's name, with its module."""
    own = {module.name.replace("_", "-"): f"{__name__}.{module.name}" for module in pkgutil.iter_modules(__path__)}
    return {point.name: point.value for point in metadata.entry_points(group=ENTRY_POINT_GROUP)} | own


def from_source(contract: str, source: str, capabilities: Mapping[str, object]) -> Subject:
    """The subject is this very source, so that a bug report's snippet cannot drift from what was tested."""
    module = ModuleType("preset")
    exec(compile(source := textwrap.dedent(source), "preset", "exec"), vars(module))
    return Subject({contract: module}, capabilities, sources={contract: source})


def load(name: str, variant: str) -> Subject:
    os.environ.update(NO_TELEMETRY)
    module = names()[name]
    try:
        preset = import_module(module)
    except ImportError as error:  # another package's preset may import its library at once
        raise UsageError(f"{name} cannot be loaded ({error}); install what {module} needs") from None
    if variant and variant not in preset.VARIANTS:
        raise UsageError(f'{name} has no variant "{variant}"; {suggest(variant, preset.VARIANTS)}')
    variant = variant or next(iter(preset.VARIANTS))
    packages = (*preset.PACKAGES, *getattr(preset, "VARIANT_PACKAGES", {}).get(variant, ()))
    try:
        subject: Subject = preset.build(variant)
        return replace(subject, versions={package: metadata.version(package) for package in packages})
    except ImportError as error:
        raise UsageError(f"{name} cannot be loaded ({error}); run: pip install {' '.join(packages)}") from None
