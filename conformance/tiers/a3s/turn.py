"""The kit's own tool loop, so that any retrieval subject can be put before any model."""

import time
from collections.abc import Sequence

from conformance.contracts.values import JsonObject, Value
from conformance.reference.retrieval.tools import EDIT_SCHEMA, SEARCH_SCHEMA, ToolResult
from conformance.tiers.a3s.workspace import Workspace
from conformance.tiers.chat import DEADLINE_EXCEEDED, TRANSPORT_ERROR, Answer, Chat, ChatFailed, ToolRequest
from conformance.tiers.outcome import SubjectFailed
from conformance.tiers.refusals import BAD_REQUEST, Patience, SetupError

DIVERGED, ROUNDS_EXCEEDED, SUBJECT_FAILED = "ReplayDiverged", "ToolRoundsExceeded", "SubjectFailed"
NOT_RECORDED = "NotRecorded"
# The server stopped serving after the model had spoken. A later run goes on from the same messages.
PAUSED = "Paused"
_SCHEMAS = {"search": SEARCH_SCHEMA, "edit": EDIT_SCHEMA}


class Call(Value):
    name: str
    # A string, if the model sent no JSON object.
    arguments: JsonObject | str
    exit_code: int
    output: str
    metadata: JsonObject = {}


class Turn(Value):
    messages: tuple[Answer, ...] = ()
    calls: tuple[Call, ...] = ()
    elapsed_ms: int = 0
    # The kind of failure, and its cause in words.
    failure: str | None = None
    cause: str = ""

    @property
    def text(self) -> str:
        """The final reply; empty if the turn failed."""
        return self.messages[-1].text if self.messages and not self.failure else ""

    @property
    def model(self) -> str | None:
        """As the server named it."""
        return self.messages[-1].model if self.messages else None

    @property
    def prompt_tokens(self) -> int:
        return sum(message.prompt_tokens for message in self.messages)

    @property
    def completion_tokens(self) -> int:
        return sum(message.completion_tokens for message in self.messages)

    @property
    def total_tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens

    @property
    def unanswered(self) -> bool:
        """The model was not reached, which shows nothing of the model or the subject."""
        return self.failure in (DEADLINE_EXCEEDED, TRANSPORT_ERROR, NOT_RECORDED, PAUSED)


def take_turn(
    model: Chat,
    workspace: Workspace,
    guidelines: str,
    prompt: str,
    tools: tuple[str, ...],
    rounds: int,
    deadline: float,
) -> Turn:
    """At most `rounds` messages may call tools. After the failure SUBJECT_FAILED, the workspace is of no more use."""
    began, patience = time.monotonic(), Patience(deadline)
    conversation: list[JsonObject] = [{"role": "system", "content": guidelines}, {"role": "user", "content": prompt}]
    schemas = [_offered(name) for name in tools]
    messages: list[Answer] = []
    calls: list[Call] = []

    def elapsed() -> float:
        """Waiting for a busy server takes none of the model's time."""
        return time.monotonic() - began - patience.lost

    def ended(failure: str | None = None, cause: str = "") -> Turn:
        return Turn(tuple(messages), tuple(calls), int(1000 * elapsed()), failure, cause)

    try:
        while True:
            messages.append(answer := patience.ask(lambda: model(conversation, schemas, deadline - elapsed())))
            if not answer.tool_calls:
                return ended()
            if len(messages) > rounds:
                return ended(ROUNDS_EXCEEDED, f"the model still called tools after {rounds} rounds")
            conversation.append(answer.message())
            for request in answer.tool_calls:
                result = _run(workspace, request, tools)
                calls.append(Call(request.name, request.arguments, result.exit_code, result.output, result.metadata))
                conversation.append({"role": "tool", "tool_call_id": request.id, "content": result.output})
    except SetupError as error:
        if not messages:
            raise
        # Dropping what the model has said would give it a second try.
        return ended(TRANSPORT_ERROR, error.cause) if error.status in BAD_REQUEST else ended(PAUSED, str(error))
    except ChatFailed as error:
        return ended(error.kind, str(error))
    except SubjectFailed as error:
        return ended(SUBJECT_FAILED, str(error))


def replaying(turn: Turn, rest: Chat | None = None) -> Chat:
    """A recorded message is served only after the very tool outputs that it was an answer to.

    `rest` goes on where the recording ends.
    """

    def chat(conversation: Sequence[JsonObject], tools: Sequence[JsonObject], seconds: float) -> Answer:
        outputs = [message["content"] for message in conversation if message["role"] == "tool"]
        for number, output in enumerate(outputs[: len(turn.calls)] if rest else outputs, 1):
            if number > len(turn.calls):
                raise ChatFailed(NOT_RECORDED, f"the recording ends before the output of call {number}")
            if output != (then := turn.calls[number - 1].output):
                raise ChatFailed(DIVERGED, f"the output of call {number} {_difference(output, then)}")
        said = sum(message["role"] == "assistant" for message in conversation)
        if said >= len(turn.messages):
            if rest:
                return rest(conversation, tools, seconds)
            raise ChatFailed(turn.failure or NOT_RECORDED, turn.cause or "the recording ends before the answer")
        return turn.messages[said]

    return chat


def _difference(now: str, then: str) -> str:
    pairs = zip([*now.split("\n"), None], [*then.split("\n"), None], strict=False)
    got, wanted = next(pair for pair in pairs if pair[0] != pair[1])
    return f"has {got!r:.120} where the recording has {wanted!r:.120}"


def _offered(name: str) -> JsonObject:
    parameters = dict(_SCHEMAS[name])
    description = parameters.pop("description")
    return {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}


def _run(workspace: Workspace, request: ToolRequest, tools: tuple[str, ...]) -> ToolResult:
    if request.name not in tools:
        return ToolResult(1, f"{request.name} refused: only {' and '.join(tools)} may be called")
    if isinstance(request.arguments, str):
        return ToolResult(1, f"{request.name} refused: the arguments must be a JSON object")
    return workspace.tool(request.name, request.arguments)
