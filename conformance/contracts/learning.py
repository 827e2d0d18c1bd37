"""The learning contract: a store of learned defaults, their recall, and their delivery to a model.

Items, messages and events are JSON objects with camelCase keys, as in the store file and the session log.
"""

from collections.abc import Sequence
from typing import Annotated, Protocol

from conformance.contracts.values import Json, JsonObject
from conformance.contracts.wire import Wire

SOURCE_KIND = "dsh-learning-recall"
STORE_SCHEMA_VERSION = 1
CANDIDATE = "candidate"
ACTIVE = "active"
# The key of a scope that holds the identity for each level.
IDENTITY_KEYS = {"workspace": "workspaceId", "session": "sessionId"}

ItemId = Annotated[str, Wire("id")]


class LearningStore(Protocol):
    def record(self, item: JsonObject, /) -> JsonObject:
        """Store the item as a candidate and return it, or refuse it by raising."""

    def adopt(self, item_id: ItemId, /) -> JsonObject | None:
        """Make the item active and return it. An unknown id gives None."""

    def get(self, item_id: ItemId, /) -> JsonObject | None: ...

    def list(self) -> Sequence[JsonObject]:
        """Every item, candidates included, in recording order."""


class LearningCore(Protocol):
    @Wire("open")
    def create_learning_store(self, file_path: str, /) -> LearningStore: ...

    @Wire("recall")
    def recall_learning(
        self,
        *,
        items: Sequence[Json],
        prompt: str | None,
        profile_id: str | None,
        workspace_id: str | None,
        session_id: str | None,
    ) -> Sequence[JsonObject]:
        """The items that apply to this prompt and caller, whole and in their order."""

    @Wire("buildMessage")
    def build_learning_message(self, *, recalled: Sequence[JsonObject], lane: str | None) -> JsonObject:
        """The one user message that carries the statements to the model."""

    @Wire("reconstruct")
    def reconstruct_learning_delivery(self, events: Sequence[Json], /) -> JsonObject:
        """What a log's events show was delivered: `items`, `deliveries`, and perhaps `lane` and `scope`."""
