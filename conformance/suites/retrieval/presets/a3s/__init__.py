"""A3S Code: its Python SDK for the retrieval and pool contracts, and its Node binding for chunking too."""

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


def build(variant: str, *, lexical: str = "", overrides: Mapping[str, object] = {}) -> Subject:
    if variant == "node":
        # A3S's own default, zvec_rust, takes too long over each file for hundreds of cases.
        return node.subject(lexical or "portable", overrides)
    if lexical:
        raise UsageError("only a3s:node has the option lexical")
    sdk = Sdk(import_module("a3s_code"))  # only here, since importing it can download a native build
    pools = Pools(sdk)
    parts = {"retrieval": Engine(sdk), "pool": pools}
    return Subject(parts, capabilities_of(metadata.version("a3s-code")), prepare=pools.close_all)
