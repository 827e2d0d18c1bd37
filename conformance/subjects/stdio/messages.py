"""Every message of the protocol: its parameters, and the type of its result."""

from typing import Annotated, Any

from msgspec import Meta

from conformance.contracts.chunking import Chunk
from conformance.contracts.values import Foreign, Json, JsonObject

PROTOCOL_VERSION = 1
MAX_MESSAGE_BYTES = 128 * 2**20
# JSON-RPC's own codes mean that the adapter did not understand. Any other means that the subject raised.
PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, INVALID_PARAMS = -32700, -32600, -32601, -32602
RAISED = -32000


class Params(Foreign, rename="camel"):
    """A parameter that has no value is left out. Later releases may add parameters, so ignore unknown ones."""


class Initialize(Params):
    protocol_version: int


class Hello(Params):
    protocol_version: int
    contracts: Annotated[tuple[str, ...], Meta(min_length=1)]
    capabilities: JsonObject | None = None
    versions: dict[str, str] | None = None


class Split(Params):
    text: str
    size: int
    overlap: int


class File(Params):
    path: str
    base64: str


class Digest(Params):
    files: tuple[File, ...]


class Handle(Params):
    # The kit numbers each session, pool and store as it opens it.
    handle: int


class OpenSession(Handle):
    root: str
    options: JsonObject


class Request(Handle):
    request: JsonObject


class OpenPool(Handle):
    route: JsonObject


class PoolOpened(Params):
    reservable: bool = False


class OpenStore(Handle):
    file_path: str


class Record(Handle):
    item: JsonObject


class ItemId(Handle):
    id: str


class Recall(Params):
    items: list[Json]
    prompt: str | None = None
    profile_id: str | None = None
    workspace_id: str | None = None
    session_id: str | None = None


class BuildMessage(Params):
    recalled: list[JsonObject]
    lane: str | None = None


class Reconstruct(Params):
    events: list[Json]


class InScope(Handle):
    scope: str


class Put(InScope):
    key: str
    text: str
    options: JsonObject


class ScopedId(InScope):
    id: str


class Update(ScopedId):
    text: str
    options: JsonObject


class Query(InScope):
    query: str


METHODS: dict[str, tuple[type[Params], Any]] = {
    "initialize": (Initialize, Hello),
    "reset": (Params, None),
    "chunking.split": (Split, list[str | tuple[int, int] | Chunk]),
    "digest.digest": (Digest, str),
    "retrieval.open": (OpenSession, None),
    "retrieval.status": (Handle, JsonObject),
    "retrieval.search": (Request, JsonObject),
    "retrieval.refresh": (Handle, None),
    "retrieval.close": (Handle, None),
    "pool.open": (OpenPool, PoolOpened | None),
    "pool.health": (Handle, JsonObject),
    "pool.reserve": (Handle, bool),
    "pool.release": (Handle, None),
    "learning.open": (OpenStore, None),
    "learning.record": (Record, JsonObject),
    "learning.adopt": (ItemId, JsonObject | None),
    "learning.get": (ItemId, JsonObject | None),
    "learning.list": (Handle, list[JsonObject]),
    "learning.recall": (Recall, list[JsonObject]),
    "learning.buildMessage": (BuildMessage, JsonObject),
    "learning.reconstruct": (Reconstruct, JsonObject),
    "memory.open": (Handle, None),
    "memory.put": (Put, str),
    "memory.get": (ScopedId, JsonObject | None),
    "memory.update": (Update, None),
    "memory.list": (InScope, list[JsonObject]),
    "memory.search": (Query, list[JsonObject]),
    "memory.delete": (ScopedId, None),
    "memory.clear": (InScope, None),
    # The one request that the subject sends to the kit.
    "embed": (Request, JsonObject),
}
