"""The messages of the protocol, derived from the signatures of each suite's contract."""

import functools
import inspect
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from types import NoneType
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from msgspec import Meta, defstruct

from conformance.contracts.values import Foreign, Json, JsonObject
from conformance.contracts.wire import Wire, methods
from conformance.engine.calling import expect
from conformance.engine.errors import UsageError
from conformance.register import get_suite

PROTOCOL_VERSION = 1
MAX_MESSAGE_BYTES = 128 * 2**20
# JSON-RPC's own codes mean that the adapter did not understand. Any other means that the subject raised.
PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, INVALID_PARAMS, RAISED = -32700, -32600, -32601, -32602, -32000


class Params(Foreign, rename="camel"):
    """A parameter that has no value is left out. Later releases may add parameters, so ignore unknown ones."""


class Initialize(Params):
    protocol_version: int
    # In the request, the names that `--vary` will send. In the answer, those that the subject takes.
    options: tuple[str, ...] | None = None


class Hello(Initialize, kw_only=True):
    contracts: Annotated[tuple[str, ...], Meta(min_length=1)]
    capabilities: JsonObject | None = None
    versions: dict[str, str] | None = None
    optional_methods: tuple[str, ...] | None = None
    teardown: bool | None = None


class Method:
    """A method of a contract, or of something that the contract opens, as it is on the wire."""

    def __init__(self, suite: str, owner: type, attribute: str, function: Any, *, on_handle: bool) -> None:
        self.suite, self.owner, self.attribute, self.on_handle = suite, owner, attribute, on_handle
        self.optional, self.wire = hasattr(function, "optional"), getattr(function, "wire", Wire())
        self.name = f"{suite}.{self.wire.name or _camel(attribute)}"
        self.signature = inspect.signature(functools.partial(function, None))
        hints = get_type_hints(function, include_extras=True)
        self.result = _listed(self.wire.kind or hints.get("return", Any))
        self.opens = self.result if getattr(self.result, "_is_protocol", False) else None
        # By parameter: how it is sent, or else how it is called back.
        self.sent: dict[str, Wire] = {}
        self.callbacks: dict[str, Callback] = {}
        for name in self.signature.parameters:
            if get_origin(kind := hints.get(name, Any)) is Callable:
                self.callbacks[name] = Callback(_camel(name), *get_args(kind))
            else:
                wire = next((each for each in get_args(kind) if isinstance(each, Wire)), Wire())
                self.sent[name] = replace(wire, name=wire.name or _camel(name), kind=wire.kind or _listed(kind))
        # The key of the number that the kit gives to what this opens, or to its callbacks.
        self.new_handle = ("newHandle" if on_handle else "handle") if self.opens or self.callbacks else ""
        handles = [key for key in ("handle" * on_handle, self.new_handle) if key]
        fields = [(key, int) for key in handles] + [(wire.name, wire.kind) for wire in self.sent.values()]
        if len(dict(fields)) < len(fields):
            raise UsageError(f'{self.name} has two parameters of one name on stdio; annotate one with Wire("NAME")')
        # None is left out, so a parameter that may be None may be missing.
        defaulted: Any = [(*each, None) if each[1] is Any or NoneType in get_args(each[1]) else each for each in fields]
        self.params: Any = defstruct(f"{self.name}.params", defaulted, kw_only=True)

    def opened(self) -> list["Method"]:
        return [method for method in methods_of(self.suite).values() if method.owner is self.opens]


class Callback:
    """A request back to the kit. Its `request` is the one argument, or else a list of the arguments."""

    def __init__(self, name: str, arguments: Any, result: Any) -> None:
        self.name, self.result, self.single = name, result, arguments is not ... and len(arguments) == 1
        self.request = (
            arguments[0] if self.single else list if arguments is ... else tuple.__class_getitem__((*arguments,))
        )


@functools.cache
def methods_of(suite: str) -> dict[str, Method]:
    """Those of its contract and of all that they open, by their names on the wire."""
    found: dict[str, Method] = {}
    for owner in (owners := [get_suite(suite).contract]):
        for attribute, function in methods(owner).items():
            method = Method(suite, owner, attribute, function, on_handle=owner is not owners[0])
            if found.setdefault(method.name, method) is not method:
                raise UsageError(f'two methods are {method.name} on stdio; decorate one with @Wire("NAME")')
            owners += [method.opens] if method.opens and method.opens not in owners else []
    return found


def optional_methods(suite: str) -> list[Method]:
    """It reads no other signature, so a contract that does not fit stdio fails only when it is used."""
    own = methods(contract := get_suite(suite).contract).items()
    return [Method(suite, contract, name, each, on_handle=False) for name, each in own if hasattr(each, "optional")]


def typed(value: Json, kind: Any, source: str) -> Any:
    """Plain JSON stays as it came, for the suite to judge as it judges a Python subject's."""
    return value if _is_json(kind) else expect(value, kind, source)


def _is_json(kind: Any) -> bool:
    if parts := get_args(kind):
        return get_origin(kind) not in (tuple, set, frozenset) and all(map(_is_json, parts))
    return kind in (Any, object, NoneType, bool, int, float, str)


def _listed(kind: Any) -> Any:
    return list.__class_getitem__(get_args(kind)) if get_origin(kind) in (Iterable, Iterator) else kind


def _camel(name: str) -> str:
    return re.sub(r"_+(.?)", lambda found: found[1].upper(), name)
