"""A case: the syncs of one pipeline, each with all the documents that it is given."""

from functools import lru_cache
from typing import Annotated

from msgspec import Meta

from conformance.contracts.values import JsonObject, Value
from conformance.engine.display import show
from conformance.stateful.steps import Step
from conformance.suites.ingestion.words import filler, made_up

Count = Annotated[int, Meta(ge=0, le=20_000)]
Scalar = str | int | bool


class Document(Value):
    id: Annotated[str, Meta(min_length=1)]
    text: str
    metadata: dict[str, Scalar] = {}
    # So many made-up words stand before the text, and after it.
    before: Count = 0
    after: Count = 0

    @property
    def content(self) -> str:
        return _content(self.before, self.text, self.after)

    def given(self) -> JsonObject:
        return {"id": self.id, "text": self.content, "metadata": dict(sorted(self.metadata.items()))}

    def same(self, other: "Document | None") -> bool:
        """`1` is not `true`."""
        return other is self or (other is not None and repr(self.given()) == repr(other.given()))

    def words(self) -> str:
        parts = [f"{self.before} words"] * bool(self.before) + [show(self.text)]
        parts += [f"{self.after} words"] * bool(self.after)
        return f"{show(self.id)}: {' + '.join(parts)}" + f" {show(self.metadata)}" * bool(self.metadata)


class Sync(Step):
    documents: tuple[Document, ...] = ()
    # So many more documents of one word each. Another edition has other words.
    count: Count = 0
    edition: Annotated[int, Meta(ge=0, le=9)] = 0
    # The call of `embed` that fails, from 1. Unless it fails only once, so does each later call of this sync.
    fails: Count = 0
    once: bool = False
    # Through the library's asynchronous call, if it has both.
    twin: bool = False

    def by_id(self) -> dict[str, Document]:
        more = (Document(f"doc-{at}", made_up(40_000 + 20_000 * self.edition + at)) for at in range(self.count))
        return {document.id: document for document in (*self.documents, *more)}

    def words(self) -> str:
        listed = [document.words() for document in self.documents]
        listed += [f"{self.count} more documents" + f" in edition {self.edition}" * bool(self.edition)] * bool(
            self.count
        )
        failure = f"; embed fails {'at' if self.once else 'from'} call {self.fails}" * bool(self.fails)
        return f"sync{' (async)' * self.twin} {', '.join(listed) or 'nothing'}{failure}"


class Reopen(Step):
    pass


class Syncs(Value):
    steps: tuple[Sync | Reopen, ...]
    options: JsonObject = {}


@lru_cache(maxsize=32)
def _content(before: int, text: str, after: int) -> str:
    return "\n\n".join(filter(None, (filler(0, before), text, filler(20_000, after))))
