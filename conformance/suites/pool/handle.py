"""A subject's pool, with replies held to the contract's types. Several threads may use one."""

import json

import msgspec

from conformance.contracts.pool import Health
from conformance.contracts.values import MalformedReply
from conformance.engine.calling import call, expect
from conformance.engine.display import show
from conformance.suites.pool.trace import Sample


class Handle:
    def __init__(self, pool: object) -> None:
        found = {name: call(getattr, pool, name, None) for name in ("health", "reserve", "release")}
        self._methods = {name: method for name, method in found.items() if callable(method)}
        self.reservable = "reserve" in self._methods
        if "health" not in self._methods:
            raise MalformedReply(f"open_pool returned a {type(pool).__name__}, which has no method health()")
        if self.reservable != ("release" in self._methods):
            raise MalformedReply("the pool has only one of reserve() and release(); give both or neither")

    def reserve(self) -> bool:
        return expect(call(self._methods["reserve"]), bool, "reserve")

    def release(self) -> None:
        call(self._methods["release"])

    def sample(self, when: str, held: int = 0, attempts: int = 0) -> Sample:
        reply = call(self._methods["health"])
        try:
            # A copy, since the subject may go on changing what it returned.
            data = json.loads(json.dumps(reply, allow_nan=False))
        except (TypeError, ValueError, RecursionError) as error:
            raise MalformedReply(f"health returned {show(repr(reply), 120)}, which is not JSON: {error}") from None
        try:
            return Sample(when, data, msgspec.convert(data, Health), held, attempts)
        except (msgspec.ValidationError, UnicodeError) as error:
            return Sample(when, data, str(error), held, attempts)
