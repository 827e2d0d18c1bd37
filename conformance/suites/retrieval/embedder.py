"""The embedding provider that the kit owns. Its record, not the engine's status, is the evidence of what was sent."""

import hashlib
import math
import threading
import time
from collections.abc import Callable

import msgspec

from conformance.contracts.retrieval import QUERY_ID
from conformance.contracts.values import Foreign, JsonObject, Value
from conformance.suites.retrieval.case import Fault, Provider


class Input(Foreign):
    id: str
    text: str


class _Request(Foreign):
    inputs: tuple[Input, ...]


class Request(Value):
    inputs: tuple[Input, ...]
    # The kind of failure that it was answered with.
    failure: str | None = None

    @property
    def documents(self) -> list[Input]:
        return [each for each in self.inputs if each.id != QUERY_ID]

    @property
    def spoiled(self) -> int:
        """The input whose vector a malformed reply gets wrong. An engine may check only the first or the last."""
        return (len(self.inputs) - 1) // 2


class Embedder:
    def __init__(
        self,
        provider: Provider,
        fault: Fault | None = None,
        delay: float = 0,
        encode: Callable[[list[str]], list[list[float]]] | None = None,
        prefixes: tuple[str, str] = ("", ""),
    ) -> None:
        """Without `encode`, a real model, the vectors are made up. `prefixes` go before a passage and a query."""
        self.provider, self.delay, self.encode, self.prefixes = provider, delay, encode, prefixes
        self.requests: list[Request] = []
        self.malformed: str | None = None
        self._script: list[str | None] = []
        self._lock = threading.Lock()
        if fault:
            self.arm(fault)

    def arm(self, fault: Fault) -> None:
        self._script = [None] * min(fault.after, 1000) + [fault.kind] * min(fault.times, 1000)

    def prefixed(self, given: Input) -> str:
        return self.prefixes[given.id == QUERY_ID] + given.text

    def __call__(self, request: JsonObject) -> JsonObject:
        try:
            inputs = msgspec.convert(request, _Request, from_attributes=True).inputs
        except msgspec.ValidationError as error:
            self.malformed = str(error)
            return {"kind": "invalid_request"}
        with self._lock:
            failure = self._script.pop(0) if self._script and Request(inputs).documents else None
            self.requests.append(recorded := Request(inputs, failure))
        if self.delay:
            time.sleep(self.delay)
        made_up = (vector(self.provider, each.text, query=each.id == QUERY_ID) for each in inputs)
        made = self.encode(list(map(self.prefixed, inputs))) if self.encode else made_up
        vectors = [(each.id, values) for each, values in zip(inputs, made, strict=True)]
        if failure == "missing-vector":
            del vectors[recorded.spoiled]
        elif failure == "short-vector":
            vectors[recorded.spoiled] = inputs[recorded.spoiled].id, [1.0]
        elif failure or not all(values for _, values in vectors):
            return {"kind": failure or "invalid_request", "retry_after_ms": 1}
        # Backwards, since a reply may come in any order.
        return {"vectors": [{"id": id, "values": values} for id, values in reversed(vectors)]}


def vector(provider: Provider, text: str, *, query: bool) -> list[float]:
    """A unit vector; an empty one for a query that the oracle does not know."""
    if not provider.axes:
        noise = hashlib.shake_128(text.strip().encode(errors="replace")).digest(provider.dimension)
        values = [byte - 100.5 for byte in noise]
        norm = math.hypot(*values)
        return [value / norm for value in values]
    tasks = len(provider.axes)
    known = [text.strip() == axis.query if query else axis.identifier in text for axis in provider.axes]
    if query and not any(known):
        return []
    if any(known):
        axis = known.index(True)
    else:
        axis = tasks + _fnv1a(text.encode(errors="replace")) % (provider.dimension - tasks)
    return [float(index == axis) for index in range(provider.dimension)]


def _fnv1a(data: bytes) -> int:
    value = 2166136261
    for byte in data:
        value = (value ^ byte) * 16777619 % 2**32
    return value
