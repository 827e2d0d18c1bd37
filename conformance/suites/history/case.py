"""A history case: steps on one store."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from conformance.contracts.messages import Said
from conformance.contracts.values import JsonObject, Value
from conformance.engine.limits import MAX_GENERATED, MAX_STEPS, MAX_WRITTEN_BYTES, check_total
from conformance.stateful.steps import Step

MAX_FILL = 5000
MAX_TEXT_LENGTH = 2_000_000
# No UTF-8 text can hold it.
SURROGATE = "\ud800"


class InSession(Step, kw_only=True):
    session: str
    # Which of the library's calls for this job to use, if it has several.
    way: Annotated[int, Meta(ge=0)] = 0


class Write(InSession, kw_only=True):
    messages: tuple[Said, ...] = ()
    # Put numbered words, of about this many characters, before the last message's text.
    length: Annotated[int, Meta(ge=0, le=MAX_TEXT_LENGTH)] = 0
    # End the batch with a message that holds what UTF-8, or what JSON, cannot hold.
    unstorable: Literal["surrogate", "bytes"] | None = None

    def __post_init__(self) -> None:
        if not all(map(_is_sound, self.messages)):
            raise ValueError("a message is not in the chat format")


def _is_sound(message: Said) -> bool:
    blocks = message.content if isinstance(message.content, tuple) else ()
    return (
        (message.role == "tool") == bool(message.answers)
        and (message.role == "assistant" if message.calls else message.content is not None)
        and message.content != ()
        and all(call.id and call.name and isinstance(call.arguments, dict) for call in message.calls)
        and all(block.url.startswith("data:image/png;base64,") for block in blocks if block.url)
    )


class Append(Write):
    pass


class Replace(Write):
    pass


class Fill(InSession, kw_only=True):
    """Append one batch of numbered messages."""

    count: Annotated[int, Meta(ge=1, le=MAX_FILL)]


class Race(InSession, kw_only=True):
    """Several writers start at once, and each appends `rounds` batches of `size` numbered messages."""

    writers: Annotated[int, Meta(ge=2, le=32)] = 2
    rounds: Annotated[int, Meta(ge=1, le=100)] = 1
    size: Annotated[int, Meta(ge=1, le=10)] = 1
    # Every second writer appends to this session.
    beside: str | None = None


class Read(InSession):
    pass


class Last(InSession, kw_only=True):
    count: Annotated[int, Meta(ge=0, le=MAX_GENERATED)]


class Pop(InSession):
    pass


class Clear(InSession):
    pass


class Reopen(Step):
    pass


AnyStep = Append | Replace | Fill | Race | Read | Last | Pop | Clear | Reopen


class Steps(Value):
    steps: Annotated[tuple[AnyStep, ...], Meta(max_length=MAX_STEPS)]
    # Read the sessions only at the end, and not after each step. A read may flush, create or refresh something.
    unwatched: bool = False
    # If the library knows users, the names are theirs, and all have a session of the same id.
    users: bool = False
    options: JsonObject = {}
    name_fields: ClassVar = ("session", "beside")

    def __post_init__(self) -> None:
        check_total(self.size, MAX_GENERATED, "messages")
        check_total(sum(step.length for step in self.steps if isinstance(step, Write)), MAX_WRITTEN_BYTES, "characters")

    @property
    def size(self) -> int:
        """How many messages it writes."""
        listed = sum(len(step.messages) for step in self.steps if isinstance(step, Write))
        raced = sum(step.writers * step.rounds * step.size for step in self.steps if isinstance(step, Race))
        return listed + raced + sum(step.count for step in self.steps if isinstance(step, Fill))

    @property
    def sessions(self) -> list[str]:
        names = (getattr(step, field, None) for step in self.steps for field in self.name_fields)
        return list(dict.fromkeys(name for name in names if name is not None))
