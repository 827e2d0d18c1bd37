"""The worker's side of a workspace: one retrieval session, kept open from one call to the next."""

import time
from pathlib import Path
from typing import Any

from msgspec import Struct

from conformance.contracts.retrieval import RetrievalEngine
from conformance.contracts.values import JsonObject, MalformedReply, Value
from conformance.engine import codec
from conformance.engine.calling import Raised, ask, call, expect
from conformance.engine.refusals import is_refusal
from conformance.reference.retrieval import tools
from conformance.suites.retrieval import replies, scope
from conformance.suites.retrieval.case import Open, Provider, Search
from conformance.suites.retrieval.embedder import Embedder, Request
from conformance.suites.retrieval.running import open_options
from conformance.tiers.a3s.encoders import PROVIDER, Model, load_encoder
from conformance.tiers.local import ms_since


class State(Value):
    status: replies.Status
    # The kit's own record of what the provider was sent, and how long each call took.
    requests: tuple[Request, ...]
    latency_ms: tuple[int, ...]
    # How long this call into the subject took.
    elapsed_ms: int


class _Open(Struct):
    root: Path
    embedder: Embedder
    session: Any = None
    latency_ms: list[int] = []

    def embed(self, request: JsonObject) -> JsonObject:
        began = time.perf_counter()
        reply = self.embedder(request)
        self.latency_ms.append(ms_since(began))
        return reply

    def state(self, began: float) -> State:
        elapsed = ms_since(began)
        if self.embedder.malformed:
            raise MalformedReply(f"the engine sent the provider a malformed request: {self.embedder.malformed}")
        return State(replies.status(self.session), tuple(self.embedder.requests), tuple(self.latency_ms), elapsed)

    # The tools call these, so that whatever goes wrong in them is known to be the subject's doing.
    def search(self, request: JsonObject) -> JsonObject:
        return expect(ask(self.session, "search", request), JsonObject, "search")

    def status(self) -> JsonObject:
        return expect(ask(self.session, "status"), JsonObject, "status")

    def refresh(self) -> None:
        ask(self.session, "refresh")

    def close(self) -> None:
        ask(self.session, "close")


_OPEN: list[_Open] = []


def load_model(engine: RetrievalEngine, model: Model) -> tuple[int, int, JsonObject]:
    encoder = load_encoder(model)
    return encoder.dimension, encoder.load_ms, encoder.runtime


def open_session(engine: RetrievalEngine, root: Path, options: Open, source: Provider | Model) -> State:
    if isinstance(source, Model):
        encoder = load_encoder(source)
        provider = Provider(PROVIDER, source.name, source.revision, encoder.dimension)
        embedder = Embedder(provider, encode=encoder.encode, prefixes=(source.passage_prefix, source.query_prefix))
    else:
        embedder = Embedder(provider := source)
    _OPEN[:] = [current := _Open(root, embedder)]
    began = time.perf_counter()
    current.session = call(engine.open, str(root), open_options(provider, options), current.embed)
    return current.state(began)


def truncated(engine: RetrievalEngine, model: Model) -> tuple[int | None, list[str]]:
    """The model's limit in tokens, and the chunks so far that were over it."""
    encoder, embedder = load_encoder(model), _OPEN[0].embedder
    chunks = {each.id: each for request in embedder.requests for each in request.documents}
    return encoder.max_tokens, [each.text for each in chunks.values() if encoder.truncates(embedder.prefixed(each))]


def settle(engine: RetrievalEngine) -> State:
    began = time.perf_counter()
    replies.settled(_OPEN[0].session)
    return _OPEN[0].state(began)


def search(engine: RetrievalEngine, request: JsonObject) -> tuple[replies.Result, JsonObject, int]:
    """The hits, the whole reply, and the milliseconds that it took."""
    began = time.perf_counter()
    reply = _OPEN[0].search(request)
    return expect(reply, replies.Result, "search"), codec.encode(reply), ms_since(began)


def tool(engine: RetrievalEngine, name: str, arguments: JsonObject) -> tools.ToolResult:
    current = _OPEN[0]
    if name == "edit":
        return tools.edit(current, current.root, arguments)
    try:
        return tools.search(current, arguments)
    except Raised as error:  # the model may ask for something that the engine rightly refuses
        asked = Search(arguments["query"], path=arguments.get("path"), include=arguments.get("include"))
        # The tool offers bm25, which the contract does not ask of an engine.
        malformed = bool(scope.bad(asked)) or arguments["mode"] == "bm25"
        if not is_refusal(error, malformed=malformed, unknown_id=asked.path not in (None, ".")):
            raise
        return tools.ToolResult(1, f"search refused: {error.name}")


def close(engine: RetrievalEngine) -> State:
    began = time.perf_counter()
    _OPEN[0].close()
    return _OPEN[0].state(began)
