"""A stand-in for a model: a real chat-completions server on loopback, whose answers come from a function."""

import json
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import ThreadingHTTPServer
from typing import Literal, Self

from conformance.contracts.values import JsonObject, Value
from conformance.tiers.local import QuietHandler, serving
from conformance.tiers.messages import text_of, tool_call
from conformance.tiers.route import Route

MODEL = "scripted-stand-in"
_KEY = "scripted-placeholder-key"


class Message(Value):
    role: str
    text: str


@dataclass(frozen=True)
class ModelRequest:
    messages: tuple[Message, ...]
    body: JsonObject = field(repr=False)
    # With names in lower case.
    headers: Mapping[str, str] = field(repr=False)


class ToolCall(Value):
    name: str
    # A string is sent as it stands, so that it can be malformed.
    arguments: JsonObject | str


class Reply(Value):
    text: str
    tool_calls: tuple[ToolCall, ...] = ()
    reasoning: str | None = None
    # None is that of a whole reply.
    finish_reason: str | None = None


class Trouble(Value):
    """An HTTP status such as 429, an answer that is cut short, or keep-alives that never end."""

    kind: int | Literal["cut", "keep-alive"]
    message: str = "scripted trouble"
    retry_after: str | None = None


class ScriptedModel:
    """An exception from `answer` is a 500 to the client, and is raised again when the block ends."""

    def __init__(self, answer: Callable[[ModelRequest], Reply | Trouble]) -> None:
        self.answer = answer
        self.requests: list[ModelRequest] = []
        self.errors: list[Exception] = []
        self.closing = threading.Event()

    def __enter__(self) -> Self:
        self._server = serving(type("Handler", (_Handler,), {"model": self}), ThreadingHTTPServer)
        self.route = Route(f"{self._server.__enter__()}/v1", MODEL, _KEY)
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        self.closing.set()
        self._server.__exit__(None, None, None)
        if self.errors and kind is None:
            raise self.errors[0]


class _Handler(QuietHandler):
    protocol_version = "HTTP/1.1"
    model: ScriptedModel

    def do_POST(self) -> None:
        with suppress(ConnectionError):
            self._serve()

    def _serve(self) -> None:
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if not self.path.endswith("/chat/completions"):
            return self._refuse(404, "only /chat/completions is served")
        try:
            request = _request(json.loads(data), {name.lower(): text for name, text in self.headers.items()})
        except (ValueError, KeyError, TypeError, AttributeError):
            return self._refuse(400, "the body is not a chat-completions request")
        self.model.requests.append(request)
        try:
            answer = self.model.answer(request)
        except Exception as error:
            self.model.errors.append(error)
            answer = Trouble(500, "the script raised an exception")
        if isinstance(answer, Trouble) and isinstance(answer.kind, int):
            return self._refuse(answer.kind, answer.message, answer.retry_after)
        streaming = bool(request.body.get("stream"))
        self._begin(200, "text/event-stream" if streaming else "application/json")
        if isinstance(answer, Reply):
            return self._send(*_pieces(request, answer, streaming), "")
        if answer.kind == "cut":
            first = _pieces(request, Reply(answer.message), streaming)[0]
            return self._send(first if streaming else first[: len(first) // 2])
        while not self.model.closing.wait(0.05):
            self._send(": keep-alive\n\n" if streaming else "\n")
        return None

    def _refuse(self, status: int, message: str, retry_after: str | None = None) -> None:
        self._begin(status, "application/json", retry_after)
        self._send(json.dumps({"error": {"message": message, "type": "scripted", "code": status}}), "")

    def _begin(self, status: int, content_type: str, retry_after: str | None = None) -> None:
        self.send_response(status)
        if retry_after:
            self.send_header("Retry-After", retry_after)
        self.send_header("Content-Type", content_type)
        self.send_header("Transfer-Encoding", "chunked")
        self.send_header("Connection", "close")
        self.end_headers()

    def _send(self, *pieces: str) -> None:
        """An empty piece ends the body."""
        for data in map(str.encode, pieces):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))


def _request(body: JsonObject, headers: Mapping[str, str]) -> ModelRequest:
    messages = tuple(Message(message["role"], text_of(message.get("content"))) for message in body["messages"])
    return ModelRequest(messages, body, headers)


def _pieces(request: ModelRequest, reply: Reply, streaming: bool) -> list[str]:
    turn = len(request.messages)
    calls = [tool_call(f"call_{turn}_{n}", c.name, c.arguments, ascii=True) for n, c in enumerate(reply.tool_calls)]
    # Words stand in for tokens.
    read, written = sum(len(message.text.split()) for message in request.messages), len(reply.text.split()) + len(calls)
    usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    head = {"id": f"scripted-{turn}", "created": 0, "model": MODEL}
    ending = {"index": 0, "finish_reason": reply.finish_reason or ("tool_calls" if calls else "stop")}
    optional = {"reasoning_content": reply.reasoning, "tool_calls": calls}
    message = {"role": "assistant", "content": reply.text} | {key: item for key, item in optional.items() if item}
    if not streaming:
        choices = [ending | {"message": message}]
        return [json.dumps(head | {"object": "chat.completion", "choices": choices, "usage": usage})]
    if calls:
        message["tool_calls"] = [call | {"index": index} for index, call in enumerate(calls)]
    chunks: list[JsonObject] = [
        {"choices": [{"index": 0, "delta": message, "finish_reason": None}]},
        {"choices": [ending | {"delta": {}}], "usage": usage},
    ]
    events = [json.dumps(head | {"object": "chat.completion.chunk"} | chunk) for chunk in chunks]
    return [f"data: {event}\n\n" for event in (*events, "[DONE]")]
