"""`conformance serve`: any subject on stdio."""

import os
import queue
import sys
from collections.abc import AsyncIterable, Iterator, Mapping, MappingView
from functools import partial
from pkgutil import resolve_name
from typing import Any

import msgspec

from conformance.contracts.values import Json, JsonObject, MalformedReply, SubjectDied, Unavailable
from conformance.engine import codec
from conformance.engine.calling import Hang, Raised, ask, call, pause
from conformance.engine.errors import UsageError
from conformance.engine.limits import MAX_GENERATED
from conformance.engine.processes import claim_stdio
from conformance.engine.replies import listed
from conformance.register import overridden
from conformance.subjects import resolve
from conformance.subjects.stdio import messages
from conformance.subjects.stdio.messages import INVALID_REQUEST, PROTOCOL_VERSION, RAISED, Hello, methods_of
from conformance.subjects.stdio.peer import Peer, failure
from conformance.subjects.subject import no_teardown


def serve(spec: str, overrides: Mapping[str, object]) -> None:
    reading, writing = claim_stdio()
    sys.stdout = sys.stderr
    requests: queue.SimpleQueue[JsonObject | None] = queue.SimpleQueue()
    peer = Peer(os.fdopen(reading, "rb"), os.fdopen(writing, "wb"), requests.put)
    server = _Server(spec, overrides, peer)
    peer.listen()
    try:
        while (request := requests.get()) is not None:
            answer = server.answer(request)
            if "id" in request:
                try:
                    peer.send({"id": request["id"]} | answer)
                except (TypeError, ValueError) as error:
                    peer.send({"id": request["id"]} | failure(INVALID_REQUEST, f"the result is not JSON: {error}"))
    finally:  # SIGTERM arrives as KeyboardInterrupt
        server.subject.close()
    if isinstance(peer.ended, MalformedReply):
        raise UsageError(f"the client broke the protocol: {peer.ended}")


class _Server:
    def __init__(self, spec: str, overrides: Mapping[str, object], peer: Peer) -> None:
        self.subject, self.overrides, self.peer = resolve(spec, overrides), overrides, peer
        self.handles: dict[int, object] = {}

    def answer(self, request: JsonObject) -> JsonObject:
        name, params = str(request["method"]), request.get("params") or {}
        try:
            if name == "initialize":
                asked = codec.decode(params, messages.Initialize, name).options
                return {"result": codec.encode(msgspec.structs.replace(self._hello(), options=asked and ()))}
            if name == "reset":
                self.handles.clear()
                self.subject.prepare()
                return {"result": None}
            if (suite := name.rpartition(".")[0]) not in list(self.subject.parts) or name not in methods_of(suite):
                return failure(messages.METHOD_NOT_FOUND, f"there is no method {name}")
            method = methods_of(suite)[name]
            return {"result": self._call(method, msgspec.structs.asdict(codec.decode(params, method.params, name)))}
        except UsageError as error:
            return failure(messages.INVALID_PARAMS, str(error))
        except (MalformedReply, Hang) as error:
            return failure(INVALID_REQUEST, str(error))
        except Raised as error:
            data = {"name": error.name, **({"programmingError": True} if error.programming_error else {})}
            return failure(RAISED, str(error).removeprefix(f"{error.name}: "), data=data)
        except Unavailable as error:
            return failure(RAISED, str(error), data={"unavailable": True})
        except SubjectDied as error:
            sys.exit(str(error))

    def _hello(self) -> Hello:
        subject, declared = self.subject, overridden(self.subject.capabilities, self.overrides)
        optional = (each for suite in subject.parts for each in messages.optional_methods(suite))
        offered = tuple(each.name for each in optional if hasattr(subject.parts[each.suite], each.attribute)) or None
        teardown = subject.close is not no_teardown or None
        return Hello(
            PROTOCOL_VERSION,
            contracts=tuple(subject.parts),
            capabilities=declared,
            versions=dict(subject.versions),
            optional_methods=offered,
            teardown=teardown,
        )

    def _call(self, method: messages.Method, params: JsonObject) -> Json:
        if method.on_handle and params["handle"] not in self.handles:
            raise UsageError(f"nothing is open under the handle {params['handle']}")
        target = self.handles[params["handle"]] if method.on_handle else self.subject.parts[method.suite]
        given = {name: call(wire.load, params[wire.name]) for name, wire in method.sent.items()}
        given |= {name: partial(self._back, each, params[method.new_handle]) for name, each in method.callbacks.items()}
        args = [given.pop(name) for name, each in method.signature.parameters.items() if each.kind != each.KEYWORD_ONLY]
        if method.wire.caller:
            return msgspec.to_builtins(resolve_name(method.wire.caller)(target, *args, **given))
        pause(0)
        result = ask(target, method.attribute, *args, **given)
        if not method.opens:
            if isinstance(result, Iterator | AsyncIterable | MappingView):
                result = listed(result, method.attribute, 2 * MAX_GENERATED)
            return None if method.result is type(None) else result
        self.handles[params[method.new_handle]] = result
        optional = [each for each in method.opened() if each.optional]
        offered = [each.name for each in optional if hasattr(result, each.attribute)]
        if method.wire.flag:
            return {method.wire.flag: len(offered) == len(optional)}
        return {"optionalMethods": offered} if offered else None

    def _back(self, callback: messages.Callback, handle: int, *args: Any) -> Any:
        reply = self.peer.ask(callback.name, {"handle": handle, "request": args[0] if callback.single else args})
        return messages.typed(reply, callback.result, callback.name)
