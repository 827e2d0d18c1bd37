"""`conformance serve`: any subject on stdio."""

import base64
import os
import queue
import sys
from collections.abc import Mapping
from typing import Any

import msgspec

from conformance.contracts.values import Json, JsonObject, MalformedReply, SubjectDied, Unavailable
from conformance.engine import codec
from conformance.engine.calling import Hang, Raised, ask, call, pause
from conformance.engine.errors import UsageError
from conformance.engine.processes import claim_stdio
from conformance.subjects import resolve
from conformance.subjects.stdio import messages
from conformance.subjects.stdio.peer import Peer
from conformance.suites.chunking.running import split_chunks


def serve(spec: str, overrides: Mapping[str, object]) -> None:
    reading, writing = claim_stdio()
    sys.stdout = sys.stderr
    requests: queue.SimpleQueue[JsonObject | None] = queue.SimpleQueue()
    peer = Peer(os.fdopen(reading, "rb"), os.fdopen(writing, "wb"), requests.put)
    server = _Server(spec, overrides, peer)
    peer.listen()
    while (request := requests.get()) is not None:
        answer = server.answer(request)
        if "id" in request:
            try:
                peer.send({"id": request["id"]} | answer)
            except (TypeError, ValueError) as error:
                peer.send({"id": request["id"]} | _error(messages.INVALID_REQUEST, f"the result is not JSON: {error}"))
    if isinstance(peer.ended, MalformedReply):
        raise UsageError(f"the client broke the protocol: {peer.ended}")


class _Server:
    def __init__(self, spec: str, overrides: Mapping[str, object], peer: Peer) -> None:
        self.subject, self.overrides, self.peer = resolve(spec, overrides), overrides, peer
        self.handles: dict[int, object] = {}

    def answer(self, request: JsonObject) -> JsonObject:
        method = str(request["method"])
        contract = method.rpartition(".")[0]
        if method not in messages.METHODS or method == "embed" or (contract and contract not in self.subject.parts):
            return _error(messages.METHOD_NOT_FOUND, f"there is no method {method}")
        try:
            params = codec.decode(request.get("params") or {}, messages.METHODS[method][0], method)
            return {"result": self._do(method, self.subject.parts.get(contract), params)}
        except UsageError as error:
            return _error(messages.INVALID_PARAMS, str(error))
        except (MalformedReply, Hang) as error:
            return _error(messages.INVALID_REQUEST, str(error))
        except Raised as error:
            return _error(messages.RAISED, str(error).removeprefix(f"{error.name}: "), data={"name": error.name})
        except Unavailable as error:
            return _error(messages.RAISED, str(error), data={"unavailable": True})
        except SubjectDied as error:
            sys.exit(str(error))

    def _do(self, method: str, part: Any, params: Any) -> Json:
        match method:
            case "initialize":
                subject, declared = self.subject, {**self.subject.capabilities, **self.overrides}
                return codec.encode(
                    messages.Hello(messages.PROTOCOL_VERSION, tuple(subject.parts), declared, dict(subject.versions))
                )
            case "reset":
                self.handles.clear()
                return self.subject.prepare()
            case "chunking.split":
                return msgspec.to_builtins(split_chunks(part, params.text, params.size, params.overlap))
            case "digest.digest":
                return call(part.digest, {file.path: call(base64.b64decode, file.base64) for file in params.files})
            case "retrieval.open":

                def embed(request: JsonObject) -> Json:
                    return self.peer.ask("embed", {"handle": params.handle, "request": request})

                self.handles[params.handle] = call(part.open, params.root, params.options, embed)
                return None
            case "pool.open":
                pool = self.handles[params.handle] = call(part.open_pool, params.route)
                return {"reservable": all(hasattr(pool, name) for name in ("reserve", "release"))}
            case "memory.open":
                self.handles[params.handle] = call(part.open_memory)
                return None
            case "learning.open":
                self.handles[params.handle] = call(part.create_learning_store, params.file_path)
                return None
            case "learning.recall":
                return call(part.recall_learning, **msgspec.structs.asdict(params))
            case "learning.buildMessage":
                return call(part.build_learning_message, **msgspec.structs.asdict(params))
            case "learning.reconstruct":
                return call(part.reconstruct_learning_delivery, params.events)
        # Every other method is a call on something that was opened, with its parameters in order.
        handle, *arguments = msgspec.structs.astuple(params)
        if handle not in self.handles:
            raise UsageError(f"nothing is open under the handle {handle}")
        pause(0)
        result = ask(self.handles[handle], method.rpartition(".")[2], *arguments)
        return None if messages.METHODS[method][1] is None else result


def _error(code: int, message: str, **more: Json) -> JsonObject:
    return {"error": {"code": code, "message": message, **more}}
