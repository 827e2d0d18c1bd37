"""A stand-in for A3S Code's Python SDK: its API for retrieval and pool health, over the kit's reference."""

import asyncio
import os
import threading
from dataclasses import asdict, dataclass

from conformance.reference import pool, retrieval
from conformance.reference.retrieval.admission import Admission

from . import acl

# How long after a change the watcher rescans.
WATCHER_LAG = 0.03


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
        return Session(pool.open_pool(route), directory, options.workspace_retrieval)

    async def close_async(self):
        self.live.remove(self)


class _ByNameOnly(Admission):
    """A3S knows a secret by its name alone."""

    def is_env_file(self, name):
        return False

    def is_disguised(self, data):
        return False


class _Engine(retrieval.Session):
    admission_type = _ByNameOnly


class Session:
    def __init__(self, pool, directory, options):
        self._pool, self._directory = pool, directory
        self._engine = options and _open(directory, options, asyncio.get_running_loop())
        self._seen, self._sources = self._disk(), options and list(self._engine.sources())

    def model_generation_pool_health(self):
        return self._pool.health()

    def workspace_retrieval_status(self):
        self._watch()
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
        reply = await asyncio.to_thread(self._engine.search, request | {"mode": mode})
        return reply | {"hits": [hit | {"chunk": hit["chunk"] | {"digest_verified": True}} for hit in reply["hits"]]}

    def _watch(self):
        """It looks at the disk whenever the status is read, so that it never meets half a write. It rescans later."""
        if (disk := self._disk()) != self._seen:
            before, self._seen, self._sources = self._sources, disk, list(self._engine.sources())
            if self._sources != before and WATCHER_LAG is not None:
                threading.Timer(WATCHER_LAG, self._engine.refresh).start()

    def _disk(self):
        paths = (f"{folder}/{name}" for folder, _, names in os.walk(self._directory) for name in names)
        return {path: ((info := os.lstat(path)).st_mtime_ns, info.st_ctime_ns, info.st_size) for path in paths}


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

    return _Engine(directory, settings, embed)
