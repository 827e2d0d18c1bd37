"""One request to a chat model, over OpenAI-compatible HTTP. Nothing that leaves here holds a part of the route."""

import asyncio
import logging
import uuid
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import Annotated, Literal

import msgspec
from msgspec.structs import replace

from conformance.contracts.values import Foreign, Json, JsonObject, Value
from conformance.engine.errors import UsageError
from conformance.tiers.messages import text_of, tool_call
from conformance.tiers.refusals import CUT_SHORT, NO_CONNECTION, cut_short
from conformance.tiers.route import NEEDS_LIVE_EXTRA, Route
from conformance.tiers.sanitize import sanitize

DEADLINE_EXCEEDED, TRANSPORT_ERROR = "DeadlineExceeded", "TransportError"


class ToolRequest(Value):
    """A tool call that the model asks for."""

    id: str
    name: str
    # A string, if what it sent is no JSON object.
    arguments: JsonObject | str


class Answer(Value):
    """One message of the assistant."""

    text: str = ""
    tool_calls: tuple[ToolRequest, ...] = msgspec.field(default=(), name="wishes")  # its key in recordings
    reasoning: str | None = None
    prompt_tokens: int = 0
    completion_tokens: int = 0
    model: str | None = None
    # DeepSeek and llama.cpp use the first, vLLM and Ollama the second.
    reasoning_key: Literal["reasoning_content", "reasoning"] = "reasoning_content"

    def message(self) -> JsonObject:
        """As it is sent back. A thinking model refuses a conversation that lacks its own reasoning."""
        message: JsonObject = {"role": "assistant", "content": self.text}
        if self.reasoning is not None:
            message[self.reasoning_key] = self.reasoning
        if self.tool_calls:
            message["tool_calls"] = [tool_call(c.id, c.name, c.arguments, ascii=False) for c in self.tool_calls]
        return message


class ChatFailed(Exception):
    def __init__(self, kind: str, cause: str, status: int | str | None = None) -> None:
        super().__init__(cause)
        self.kind, self.status = kind, status


# From the conversation so far, the tools' schemas and the seconds that are left. Raises ChatFailed.
Chat = Callable[[Sequence[JsonObject], Sequence[JsonObject], float], Answer]


class _Function(Foreign):
    name: str
    arguments: str | JsonObject = ""


class _Call(Foreign):
    id: str
    function: _Function


class _Message(Foreign):
    content: Json = None
    reasoning_content: str | None = None
    reasoning: Json = None
    tool_calls: tuple[_Call, ...] | None = None


class _Choice(Foreign):
    message: _Message
    finish_reason: Json = None


class _Usage(Foreign):
    prompt_tokens: int = 0
    completion_tokens: int = 0


class _Completion(Foreign):
    choices: Annotated[tuple[_Choice, ...], msgspec.Meta(min_length=1)]
    model: str | None = None
    usage: _Usage | None = None


def http_chat(route: Route) -> Chat:
    """For one conversation. It never retries, so that every request is accounted for."""
    if find_spec("openai") is None:
        raise UsageError(f"calling a model {NEEDS_LIVE_EXTRA}")
    headers = {route.session_header: str(uuid.uuid4())} if route.session_header else {}
    settings: JsonObject = {"model": route.model} | ({"temperature": 0} if route.temperature else {})
    settings |= {"max_tokens": route.max_tokens} if route.max_tokens else {}

    def chat(conversation: Sequence[JsonObject], tools: Sequence[JsonObject], seconds: float) -> Answer:
        body = settings | {"messages": list(conversation), "tools": list(tools)}
        data = asyncio.run(_post(route, body, headers, seconds))
        try:
            return _answer(msgspec.json.decode(data, type=_Completion), route.secrets)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise ChatFailed(TRANSPORT_ERROR, "the reply is not a chat completion") from None

    return chat


async def _post(route: Route, body: JsonObject, headers: dict[str, str], seconds: float) -> bytes:
    import openai

    # With OPENAI_LOG set, these would print the URL.
    for name in ("openai", "httpx", "httpx2"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        http = openai.DefaultAsyncHttpxClient(follow_redirects=False, trust_env=not route.local)
        client = openai.AsyncOpenAI(
            base_url=route.base_url, api_key=route.api_key, max_retries=0, timeout=None, http_client=http
        )
        # The environment's OpenAI account is not this route's.
        client.organization = client.project = None
        # Around the whole exchange, since keep-alives defeat a timeout on the socket.
        async with client, asyncio.timeout(seconds):
            reply = await client.chat.completions.with_raw_response.create(**body, extra_headers=headers)
            return bytes(reply.content)
    except TimeoutError:
        raise ChatFailed(DEADLINE_EXCEEDED, "the turn's deadline passed") from None
    except Exception as error:  # its words may quote the URL, a header or the key
        name = type(error).__name__
        if isinstance(error, openai.APIStatusError):
            raise ChatFailed(TRANSPORT_ERROR, f"{name}, HTTP {error.status_code}", error.status_code) from None
        # By name, since the client's HTTP library differs from one of its releases to the next.
        unsent = type(error.__cause__).__name__ in ("ConnectError", "ProxyError")
        raise ChatFailed(TRANSPORT_ERROR, name, NO_CONNECTION if unsent else None) from None


def _answer(completion: _Completion, secrets: tuple[str, ...]) -> Answer:
    if (reason := completion.choices[0].finish_reason) in CUT_SHORT:
        raise ChatFailed(TRANSPORT_ERROR, cut_short(reason))
    message, usage = completion.choices[0].message, completion.usage or _Usage()

    def clean(value: Json) -> Json:
        return sanitize(value, {}, secrets)

    calls = (
        ToolRequest(clean(call.id), clean(call.function.name), clean(_parsed(call.function.arguments)))
        for call in message.tool_calls or ()
    )
    text, reasoning = clean(text_of(message.content)), clean(message.reasoning_content)
    answer = Answer(
        text, tuple(calls), reasoning, usage.prompt_tokens, usage.completion_tokens, clean(completion.model)
    )
    if reasoning is None and isinstance(message.reasoning, str):
        return replace(answer, reasoning=clean(message.reasoning), reasoning_key="reasoning")
    return answer


def _parsed(arguments: str | JsonObject) -> str | JsonObject:
    try:
        return msgspec.json.decode(arguments, type=JsonObject) if isinstance(arguments, str) else arguments
    except msgspec.DecodeError:
        return arguments
