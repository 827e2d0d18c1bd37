"""A3S Code's Python SDK, for the retrieval and pool contracts."""

import inspect
import re
from importlib import import_module

from conformance.subjects.subject import Subject
from conformance.suites.retrieval.presets.a3s.pool import Pools
from conformance.suites.retrieval.presets.a3s.retrieval import Engine
from conformance.suites.retrieval.presets.a3s.sdk import Sdk

PACKAGES = ("a3s-code",)
VARIANTS = ("sdk",)

_STAND_INS = """\
import a3s_code

Admission = Embed = Json = JsonObject = Pool = object
Unavailable = UsageError = RuntimeError
"""
# Without the kit's rules for which files count, a change to any file is waited for.
_OPEN = """\
Watch._eligible = lambda self: {path: path.read_bytes() for path in self._root.rglob("*") if path.is_file()}
open = Engine(Sdk(a3s_code)).open"""


def build(variant: str) -> Subject:
    sdk = Sdk(import_module("a3s_code"))  # only here, since importing it can download a native build
    pools = Pools(sdk)
    parts = {"retrieval": Engine(sdk), "pool": pools}
    sources = {
        "retrieval": _source(("sdk", "watching", "retrieval"), _OPEN),
        "pool": _source(("sdk", "pool"), "open_pool = Pools(Sdk(a3s_code)).open_pool"),
    }
    capabilities = {"ranking": "a3s", "accounting": "a3s", "account": "none", "provider_slash": False}
    return Subject(parts, capabilities, prepare=pools.close_all, sources=sources)


def _source(modules: tuple[str, ...], ending: str) -> str:
    """The adapter itself, for scripts that run without the kit."""
    texts = (inspect.getsource(import_module(f"{__name__}.{name}")) for name in modules)
    return "\n".join([_STAND_INS, *(re.sub(r"(?m)^from conformance\..*\n", "", text) for text in texts), ending])
