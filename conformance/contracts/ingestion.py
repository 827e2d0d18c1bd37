"""The ingestion contract: any pipeline that keeps an index in step with changing documents."""

from collections.abc import Callable, Sequence
from typing import Literal, Protocol

from conformance.contracts.values import Capabilities, JsonObject
from conformance.contracts.wire import Wire, optional

Mode = Literal["mirror", "upsert", "append"]
# Gives a vector for each text, or raises. It is synchronous, and may be called from any thread.
Embed = Callable[[list[str]], list[list[float]]]


class Pipeline(Protocol):
    def sync(self, documents: list[JsonObject], /) -> None:
        """Brings the index up to date, or raises. A document is `{"id", "text", "metadata"}`."""

    def chunks(self) -> Sequence[JsonObject]:
        """What a search could now return: each with `source` and `text`, and perhaps `metadata` and `vector`."""

    @optional
    def reopen(self) -> None:
        """Closes the index, and opens it again from what was persisted."""

    @optional
    def close(self) -> None: ...


class PipelineOpener(Protocol):
    @Wire("open")
    def open_index(self, embed: Embed, /) -> Pipeline:
        """A new, empty pipeline."""


class IngestionCaps(Capabilities):
    # `mirror` removes a source that a sync leaves out, and `upsert` keeps it. `append` keeps old versions too.
    mode: Mode = "mirror"
    # What is not embedded again while it is unchanged.
    reuse: Literal["documents", "chunks", "none"] = "documents"
    # `keeps_old`: a failed sync leaves an edited source whole, in its old version or its new one.
    on_failure: Literal["any", "keeps_old"] = "any"
    # `each_batch`: it cleans up after each batch, and so may delete a source's later chunks and embed them again.
    cleanup: Literal["after_sync", "each_batch"] = "after_sync"
    # All that the index holds may be erased.
    scratch: bool = False
