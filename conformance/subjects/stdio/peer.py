"""One end of a JSON-RPC conversation. Both the kit and `conformance serve` use it, since either may ask."""

import itertools
import json
import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO

import msgspec

from conformance.contracts.values import Json, JsonObject, MalformedReply
from conformance.engine.display import show
from conformance.engine.files import MAX_DEPTH
from conformance.subjects.stdio import messages

_NOT_UNDERSTOOD = (messages.PARSE_ERROR, messages.INVALID_REQUEST, messages.METHOD_NOT_FOUND, messages.INVALID_PARAMS)
# Each gets every line that this process sends.
TAPS: list[Callable[[str], None]] = []


class RemoteError(Exception):
    """The other end raised. `remote_name` is the class of the original error."""

    def __init__(self, message: str, remote_name: str, data: JsonObject | None = None) -> None:
        super().__init__(message)
        self.remote_name, self.data = remote_name, data or {}


class Peer:
    def __init__(self, reading: IO[bytes], writing: IO[bytes], on_request: Callable[[JsonObject | None], None]) -> None:
        """`on_request` runs on the reading thread, and gets None when the conversation is over."""
        self._reading, self._writing, self._on_request = reading, writing, on_request
        self._ids = itertools.count(1)
        self._waiting: dict[int, queue.SimpleQueue[JsonObject | None]] = {}
        self._lock = threading.Lock()
        # Why nothing more can be asked: EOFError, or a MalformedReply.
        self.ended: Exception | None = None

    def listen(self) -> None:
        threading.Thread(target=self._read, daemon=True).start()

    def ask(self, method: str, params: JsonObject, timeout: float | None = None) -> Json:
        inbox = self._waiting[id := next(self._ids)] = queue.SimpleQueue()
        try:
            if not self.ended:
                self.send({"id": id, "method": method, "params": params})
            reply = inbox.get(block=not self.ended, timeout=timeout)
        except queue.Empty:
            raise self.ended or TimeoutError() from None
        finally:
            del self._waiting[id]
        if reply is None:
            raise self.ended or EOFError()
        return _result(method, reply)

    def send(self, message: JsonObject) -> None:
        # ASCII, so that no encoding or line separator can get in the way.
        line = json.dumps({"jsonrpc": "2.0"} | message, separators=(",", ":"), default=_jsonable).encode() + b"\n"
        with self._lock, suppress(OSError, ValueError):  # the reading thread reports a closed pipe
            for tap in TAPS:
                tap(line.decode().rstrip())
            self._writing.write(line)
            self._writing.flush()

    def _read(self) -> None:
        ending: Exception = EOFError()
        try:
            while line := self._reading.readline(messages.MAX_MESSAGE_BYTES + 1):
                if (message := parse_line(line)) is not None:
                    self._route(message)
        except MalformedReply as error:
            ending = error
        except (OSError, ValueError):
            pass
        self.ended = ending
        for inbox in list(self._waiting.values()):
            inbox.put(None)
        self._on_request(None)

    def _route(self, message: JsonObject) -> None:
        if "method" in message:
            self._on_request(message)
        elif isinstance(id := message.get("id"), int) and (inbox := self._waiting.get(id)):
            inbox.put(message)
        else:
            raise MalformedReply(f"it sent {show(message, 120)}; a reply must repeat the id of its request, once")


def parse_line(line: bytes) -> JsonObject | None:
    """The message on a line; None for a blank one."""
    if len(line) > messages.MAX_MESSAGE_BYTES:
        raise MalformedReply(f"it sent a line of over {messages.MAX_MESSAGE_BYTES >> 20} MiB, the limit for a message")
    if not line.strip():
        return None
    try:
        message = json.loads(line.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise MalformedReply("it sent a line that is not UTF-8; write UTF-8, or escape what is not ASCII") from None
    except RecursionError:
        raise MalformedReply(f"it sent a message nested far deeper than {MAX_DEPTH} levels") from None
    except ValueError:
        message = None
    if not isinstance(message, dict) or not message.keys() & {"id", "jsonrpc"}:
        raise MalformedReply(
            f"it wrote {show(line.decode(errors='replace').strip(), 120)} to stdout, which is for one JSON-RPC "
            "message a line; send logs to stderr"
        )
    return message


def failure(code: int, message: str, **more: Json) -> JsonObject:
    return {"error": {"code": code, "message": message, **more}}


def _result(method: str, reply: JsonObject) -> Json:
    # A missing result reads as null: that is what JavaScript makes of `undefined`.
    if (error := reply.get("error")) is None:
        return reply.get("result")
    if not isinstance(error, dict) or not isinstance(words := error.get("message"), str):
        raise MalformedReply(f'it answered {method} with the error {show(error, 120)}; give {{"code", "message"}}')
    if error.get("code") in _NOT_UNDERSTOOD:
        raise MalformedReply(f"it did not understand {method}: {words[:200]} (code {error['code']})")
    data = error["data"] if isinstance(error.get("data"), dict) else {}
    name = data["name"] if isinstance(data.get("name"), str) and data["name"].isidentifier() else "Error"
    raise RemoteError(words, name, data)


def _jsonable(value: object) -> Json:
    return value.tolist() if hasattr(value, "tolist") else msgspec.to_builtins(value)
