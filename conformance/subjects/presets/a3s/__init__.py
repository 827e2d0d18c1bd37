"""A3S Code's Python SDK, for the retrieval and pool contracts."""

from importlib import import_module

from conformance.subjects.presets.a3s.pool import Pools
from conformance.subjects.presets.a3s.retrieval import Engine
from conformance.subjects.presets.a3s.sdk import Sdk
from conformance.subjects.subject import Subject

PACKAGES = ("a3s-code",)
VARIANTS = ("sdk",)


def build(variant: str) -> Subject:
    sdk = Sdk(import_module("a3s_code"))  # only here, since importing it can download a native build
    pools = Pools(sdk)
    parts = {"retrieval": Engine(sdk), "pool": pools}
    return Subject(parts, {"ranking": "a3s", "accounting": "a3s"}, prepare=pools.close_all)
