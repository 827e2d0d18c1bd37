"""A3S Code: its Python SDK for the retrieval and pool contracts, and its Node binding for chunking too."""

import inspect
import re
from collections.abc import Mapping
from importlib import import_module, metadata

from conformance.engine.errors import UsageError
from conformance.subjects.subject import Subject
from conformance.suites.retrieval.presets.a3s import node
from conformance.suites.retrieval.presets.a3s.pool import Pools
from conformance.suites.retrieval.presets.a3s.releases import capabilities_of
from conformance.suites.retrieval.presets.a3s.retrieval import Engine
from conformance.suites.retrieval.presets.a3s.sdk import Sdk

PACKAGES = ()
VARIANTS = ("sdk", "node")
VARIANT_PACKAGES = {"sdk": ("a3s-code",)}

_STAND_INS = """\
import a3s_code

Embed = Json = JsonObject = Pool = object
Unavailable = UsageError = RuntimeError
"""
# Without the kit's rules for which files count, a change to any file is waited for.
_OPEN = """\
Watch._listed = lambda self: list(self._root.rglob("*"))
open = Engine(Sdk(a3s_code)).open"""


def build(variant: str, *, lexical: str = "", overrides: Mapping[str, object] = {}) -> Subject:
    if variant == "node":
        # A3S's own default, zvec_rust, takes too long over each file for hundreds of cases.
        return node.subject(lexical or "portable", overrides)
    if lexical:
        raise UsageError("only a3s:node has the option lexical")
    sdk = Sdk(import_module("a3s_code"))  # only here, since importing it can download a native build
    pools = Pools(sdk)
    parts = {"retrieval": Engine(sdk), "pool": pools}
    sources = {
        "retrieval": _source(("sdk", "watching", "retrieval"), _OPEN),
        "pool": _source(("sdk", "pool"), "open_pool = Pools(Sdk(a3s_code)).open_pool"),
    }
    return Subject(parts, capabilities_of(metadata.version("a3s-code")), prepare=pools.close_all, sources=sources)


def _source(modules: tuple[str, ...], ending: str) -> str:
    """The adapter itself, for scripts that run without the kit."""
    texts = (inspect.getsource(import_module(f"{__name__}.{name}")) for name in modules)
    return "\n".join([_STAND_INS, *(re.sub(r"(?m)^from conformance\..*\n", "", text) for text in texts), ending])
