"""The retrieval contract on the SDK's sessions."""

import asyncio
import socket
from pathlib import Path
from typing import Any

from conformance.contracts.retrieval import Embed
from conformance.contracts.values import JsonObject
from conformance.suites.retrieval.presets.a3s.sdk import Opened, Route, Sdk
from conformance.suites.retrieval.presets.a3s.watching import Watch, quiet_seconds


class Engine:
    def __init__(self, sdk: Sdk) -> None:
        self._sdk, self._quiet = sdk, quiet_seconds()
        # An agent needs a chat route, though none is called. This port is ours and never listens, so it reaches nobody.
        self._nowhere = socket.socket()
        self._nowhere.bind(("127.0.0.1", 0))
        self._route = Route("openai", "unused", "unused-key", "http://{}:{}/v1".format(*self._nowhere.getsockname()))

    def open(self, root: str, options: JsonObject, embed: Embed, /) -> "Session":
        watch = Watch(Path(root).resolve(), self._quiet)
        opened = self._sdk.open(self._route, root, lambda: _retrieval_options(self._sdk.module, options, embed))
        return Session(self._sdk, opened, watch)


class Session:
    def __init__(self, sdk: Sdk, opened: Opened, watch: Watch) -> None:
        self._sdk, self._opened, self._watch = sdk, opened, watch
        self._closed = False

    def status(self) -> JsonObject:
        status: JsonObject = self._opened.session.workspace_retrieval_status()
        return status

    def search(self, request: JsonObject, /) -> JsonObject:
        fields = {key: value for key, value in request.items() if value is not None}
        if (mode := fields.pop("mode", "hybrid")) not in ("hybrid", "semantic"):
            raise ValueError(f'mode is "{mode}"; use hybrid or semantic')
        search = getattr(self._opened.session, f"{mode}_search_async")
        reply: JsonObject = self._sdk.wait(lambda: search(fields))
        return reply

    def refresh(self) -> None:
        self._watch.catch_up(self.status)

    def close(self) -> None:
        # A second close still reaches the session, since the suite checks that it does no harm.
        close = self._opened.session.close_async if self._closed else self._opened.close
        self._closed = True
        self._sdk.wait(close)


def _retrieval_options(sdk: Any, options: JsonObject, embed: Embed) -> object:
    async def callback(request: JsonObject) -> JsonObject:
        return await asyncio.to_thread(embed, request)  # it may block, and other sessions share the loop

    names = options["embedding"]
    provider = sdk.CallbackEmbeddingProvider(
        names["provider"],
        names["model"],
        names["dimension"],
        callback,
        revision=names.get("revision"),
        normalization=names.get("normalization", "none"),
    )
    reranker, chunking = _reranker(sdk, options.get("rerank") or {}), _chunking(sdk, options.get("chunking") or {})
    return sdk.WorkspaceRetrievalOptions(provider, reranker=reranker, chunking_strategy=chunking)


def _reranker(sdk: Any, rerank: JsonObject) -> object:
    match rerank.get("requested_mode", "rrf_only"):
        case "rrf_only":
            return None
        case "deterministic":
            return sdk.DeterministicWorkspaceReranker()
        case other:
            raise ValueError(f'rerank.requested_mode is "{other}"; use rrf_only or deterministic')


def _chunking(sdk: Any, chunking: JsonObject) -> object:
    window = chunking.get("target_bytes"), chunking.get("overlap_bytes", 0)
    match chunking.get("strategy"):
        case None:
            return None
        case "lines":
            return sdk.LineWorkspaceChunkingStrategy()
        case "fixed":
            return sdk.FixedWindowWorkspaceChunkingStrategy(*window)
        case "recursive":
            return sdk.RecursiveWorkspaceChunkingStrategy(*window, separators=chunking.get("separators"))
        case other:
            raise ValueError(f'chunking.strategy is "{other}"; use lines, fixed or recursive')
