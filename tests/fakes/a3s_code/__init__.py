"""A stand-in for the calls of A3S Code's Python SDK, over the kit's reference. The engine itself is tested in Node."""

import asyncio
from dataclasses import asdict, dataclass

from conformance.reference import pool, retrieval

from . import acl


@dataclass(slots=True)
class CallbackEmbeddingProvider:
    provider: str
    model: str
    dimension: int
    embed: object
    revision: str | None = None
    normalization: str = "none"
    timeout_ms: int = 30_000


@dataclass(slots=True)
class LineWorkspaceChunkingStrategy:
    strategy = "lines"


@dataclass(slots=True)
class FixedWindowWorkspaceChunkingStrategy:
    strategy = "fixed"
    target_bytes: int
    overlap_bytes: int = 0


@dataclass(slots=True)
class RecursiveWorkspaceChunkingStrategy:
    strategy = "recursive"
    target_bytes: int
    overlap_bytes: int = 0
    separators: list | None = None


class DeterministicWorkspaceReranker:
    pass


@dataclass(slots=True)
class WorkspaceRetrievalOptions:
    provider: CallbackEmbeddingProvider
    reranker: object = None
    chunking_strategy: object = None


@dataclass(slots=True)
class SessionOptions:
    model: str | None = None
    workspace_retrieval: WorkspaceRetrievalOptions | None = None


class Agent:
    # Those not yet closed.
    live = []

    def __init__(self, config):
        self.config = config
        self.live.append(self)

    @classmethod
    async def create_async(cls, config):
        return cls(acl.parse(config))

    async def session_async(self, directory, options):
        provider, _, model = (options.model or self.config["default_model"]).partition("/")
        block = self.config["providers"][provider]
        route = {"provider": provider, "model": model} | block | block["models"][model]
        return Session(route, directory, options.workspace_retrieval)

    async def close_async(self):
        self.live.remove(self)


class Session:
    def __init__(self, route, directory, options):
        self._route = route
        self._engine = options and _open(directory, options, asyncio.get_running_loop())

    def model_generation_pool_health(self):
        """As in A3S, a bad route opens a session that has no pool."""
        try:
            return pool.open_pool(self._route).health()
        except ValueError:
            return None

    def workspace_retrieval_status(self):
        return self._engine.status()

    async def semantic_search_async(self, request):
        return await self._search("semantic", request)

    async def hybrid_search_async(self, request):
        return await self._search("hybrid", request)

    async def close_async(self):
        if self._engine:
            await asyncio.to_thread(self._engine.close)

    async def _search(self, mode, request):
        if None in request.values() or request.keys() - {"query", "path", "include", "limit"}:
            raise TypeError(f"bad request: {request}")
        return await asyncio.to_thread(self._engine.search, request | {"mode": mode})


def _open(directory, options, loop):
    provider, chunking = options.provider, options.chunking_strategy or LineWorkspaceChunkingStrategy()
    names = ("provider", "model", "dimension", "revision", "normalization")
    settings = {
        "embedding": {name: getattr(provider, name) for name in names},
        "chunking": {"strategy": chunking.strategy} | asdict(chunking),
        "rerank": {"requested_mode": "deterministic" if options.reranker else "rrf_only"},
    }

    def embed(request):
        return asyncio.run_coroutine_threadsafe(provider.embed(request), loop).result(provider.timeout_ms / 1000)

    return retrieval.open(directory, settings, embed)
