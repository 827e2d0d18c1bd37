"""One request to a chat model, over OpenAI-compatible HTTP. Nothing that leaves here holds a part of the route."""

import asyncio
import logging
import time
import uuid
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import Annotated, Literal

import msgspec
from msgspec.structs import replace

from conformance.contracts.values import Foreign, Json, JsonObject, Value
from conformance.engine.errors import UsageError
from conformance.tiers.messages import text_of, tool_call
from conformance.tiers.refusals import BAD_REQUEST, NO_CONNECTION, SetupError, cut_short, stop_if_setup_error
from conformance.tiers.route import NEEDS_LIVE_EXTRA, Route
from conformance.tiers.sanitize import sanitize

DEADLINE_EXCEEDED, TRANSPORT_ERROR = "DeadlineExceeded", "TransportError"
# Where Gemini and OpenRouter sign a message's reasoning. Other fields stay out: some servers refuse their own.
_SIGNED = ("extra_content", "reasoning_details")


class ToolRequest(Value):
    """A tool call that the model asks for."""

    id: str
    name: str
    # A string, if what it sent is no JSON object.
    arguments: JsonObject | str
    # The call's other fields. Gemini refuses a conversation that lacks its `extra_content`.
    extra: JsonObject = {}

    def call(self) -> JsonObject:
        call: JsonObject = tool_call(self.id, self.name, self.arguments, ascii=False)
        return self.extra | call | {"function": self.extra.get("function", {}) | call["function"]}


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
    # Those of `_SIGNED` that the message had.
    extra: JsonObject = {}
    # No temperature was sent, so the server chose it.
    default_temperature: bool = False

    def message(self) -> JsonObject:
        """As it is sent back. A thinking model refuses a conversation that lacks its own reasoning."""
        message: JsonObject = {"role": "assistant", "content": self.text} | self.extra
        if self.reasoning is not None:
            message[self.reasoning_key] = self.reasoning
        if self.tool_calls:
            message["tool_calls"] = [request.call() for request in self.tool_calls]
        return message


class ChatFailed(Exception):
    def __init__(self, kind: str, cause: str) -> None:
        super().__init__(cause)
        self.kind = kind


# From the conversation so far, the tools' schemas and the seconds that are left. Raises ChatFailed or SetupError.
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
    tool_calls: tuple[JsonObject, ...] | None = None
    extra_content: Json = None
    reasoning_details: Json = None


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
    """For one conversation. A request that a model may have answered is never repeated."""
    if find_spec("openai") is None:
        raise UsageError(f"calling a model {NEEDS_LIVE_EXTRA}")
    headers = {route.session_header: str(uuid.uuid4())} if route.session_header else {}
    settings: JsonObject = {"model": route.model} | ({"max_tokens": route.max_tokens} if route.max_tokens else {})
    temperature, answered = route.temperature, False

    def chat(conversation: Sequence[JsonObject], tools: Sequence[JsonObject], seconds: float) -> Answer:
        nonlocal temperature, answered
        body, began = settings | {"messages": list(conversation), "tools": list(tools)}, time.monotonic()
        try:
            data = asyncio.run(_post(route, body | ({"temperature": 0} if temperature else {}), headers, seconds))
        except SetupError as error:
            if answered or not temperature or error.status not in BAD_REQUEST:
                raise
            # Many reasoning models take no temperature, and each server says so in its own words.
            temperature = False
            return chat(conversation, tools, began + seconds - time.monotonic())
        answered = True
        try:
            answer = _answer(msgspec.json.decode(data, type=_Completion), route.secrets)
            return replace(answer, default_temperature=not temperature)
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
            stop_if_setup_error(error.status_code, str(error.body), error.response.headers.get("retry-after", ""))
            raise ChatFailed(TRANSPORT_ERROR, f"{name}, HTTP {error.status_code}") from None
        # By name, since the client's HTTP library differs from one of its releases to the next.
        if type(error.__cause__).__name__ in ("ConnectError", "ProxyError"):
            raise SetupError(NO_CONNECTION) from None
        raise ChatFailed(TRANSPORT_ERROR, name) from None


def _answer(completion: _Completion, secrets: tuple[str, ...]) -> Answer:
    def clean(value: Json) -> Json:
        return sanitize(value, {}, secrets)

    choice, usage = completion.choices[0], completion.usage or _Usage()
    if cause := cut_short(clean(choice.finish_reason)):
        raise ChatFailed(TRANSPORT_ERROR, cause)
    message = choice.message
    answer = Answer(
        clean(text_of(message.content)),
        tuple(_request(call, clean) for call in message.tool_calls or ()),
        clean(message.reasoning_content),
        usage.prompt_tokens,
        usage.completion_tokens,
        clean(completion.model),
        extra={key: clean(value) for key in _SIGNED if (value := getattr(message, key))},
    )
    if answer.reasoning is None and isinstance(message.reasoning, str):
        answer = replace(answer, reasoning=clean(message.reasoning), reasoning_key="reasoning")
    # Silence is the model's own only if the server says that the model ran and finished.
    ran = choice.finish_reason and (answer.completion_tokens or answer.reasoning)
    if not (answer.text.strip() or answer.tool_calls or ran):
        raise ChatFailed(TRANSPORT_ERROR, "the server sent an empty reply")
    return answer


def _request(given: JsonObject, clean: Callable[[Json], Json]) -> ToolRequest:
    call = msgspec.convert(given, _Call)
    extra = _other_than(given, "id", "type", "index", "function")
    if of_function := _other_than(given["function"], "name", "arguments"):
        extra["function"] = of_function
    return ToolRequest(*map(clean, (call.id, call.function.name, _parsed(call.function.arguments), extra)))


def _other_than(fields: JsonObject, *known: str) -> JsonObject:
    return {key: value for key, value in fields.items() if key not in known and value is not None}


def _parsed(arguments: str | JsonObject) -> str | JsonObject:
    try:
        return msgspec.json.decode(arguments, type=JsonObject) if isinstance(arguments, str) else arguments
    except msgspec.DecodeError:
        return arguments
