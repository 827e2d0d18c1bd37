"""A learning case: steps on one store, through one or more handles."""

from typing import Annotated, Literal

from msgspec import Meta

from conformance.contracts.values import STEP_TAG, Json, JsonObject, Value
from conformance.engine.limits import MAX_STEPS

Handle = Annotated[int, Meta(ge=0, le=1)]


class Scope(Value):
    level: Literal["profile", "workspace", "session"]
    workspace_id: str | None = None
    session_id: str | None = None


class Step(Value, tag_field=STEP_TAG, tag=str.lower):
    pass


class Record(Step):
    # The number by which later steps name this item, whatever id the core gives it.
    item: int
    statement: str
    profile_id: str
    scope: Scope
    keyword_groups: tuple[tuple[str, ...], ...]
    # Lists of strings, unless the item is an odd one.
    exclusions: Json = None
    override_terms: Json = None
    id: str | None = None
    # Further fields of the input, such as a `lifecycle` that the core must ignore.
    extra: JsonObject = {}
    handle: Handle = 0


class Adopt(Step):
    # A recorded item's number, or an id as it stands.
    item: int | str
    handle: Handle = 0


class Reopen(Step):
    handle: Handle = 0


class Recall(Step):
    """List the store, recall, and log a message if anything was recalled."""

    prompt: str | None
    profile_id: str | None
    workspace_id: str | None = None
    session_id: str | None = None
    lane: str | None = None
    handle: Handle = 0


class Deliver(Step):
    """Log a message for one item, as `record` returned it."""

    item: int
    lane: str | None = None


class Steps(Value):
    steps: Annotated[tuple[Record | Adopt | Reopen | Recall | Deliver, ...], Meta(max_length=MAX_STEPS)]
    # Run the steps again with other ids, words and paths.
    renamed: bool = False
    # Run them again under this locale. In Turkish, the lower case of I is not i.
    locale: Literal["tr_TR.UTF-8"] | None = None
    # Events of a real log, to be reconstructed after the steps' own.
    log: tuple[Json, ...] = ()
    # How many unrelated events follow in the log.
    later_events: Annotated[int, Meta(ge=0, le=100_000)] = 0
