"""Chroma, as a server or in the process."""

import base64
import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from conformance.engine.errors import UsageError
from conformance.engine.options import Space
from conformance.engine.scratch import scratch_folder
from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject
from conformance.suites.vectors.adapters.chroma import empty
from conformance.suites.vectors.adapters.databases import Database
from conformance.suites.vectors.adapters.leftovers import dead_collections
from conformance.suites.vectors.adapters.servers import chroma_server
from conformance.suites.vectors.presets import metrics

PACKAGES = ("chromadb",)
VARIANTS = ("server", "embedded")
OLDEST = {"chromadb": "1.0.0"}


def remove(client: Any, names: set[str]) -> None:
    from chromadb import errors

    for name in names:
        # It may have refused the name. Early releases raise ValueError for all.
        with suppress(errors.ChromaError, ValueError):
            empty(client, name)
            client.delete_collection(name)


def http_client(url: str) -> Any:
    import chromadb

    parts, headers = urlsplit(url), {}
    login, _, place = parts.netloc.rpartition("@")
    if login:
        headers["Authorization"] = f"Basic {base64.b64encode(unquote(login).encode()).decode()}"
    settings = chromadb.Settings(anonymized_telemetry=False)
    return chromadb.HttpClient(host=parts._replace(netloc=place).geturl(), headers=headers, settings=settings)


def on_server(metric: str, url: str) -> Iterator[Callable[..., Database]]:
    with ExitStack() as teardown:
        server, made = None, set[str]()
        if not url:
            url, server = teardown.enter_context(chroma_server(Path(teardown.enter_context(scratch_folder()))))

        def restart() -> None:
            if server:
                server.kill_and_restart()

        def erase() -> None:
            assert server
            server.process.kill()
            server.process.wait()
            shutil.rmtree(server.log.parent / "data")
            server.start()

        clients = [http_client(url)]
        if not server:
            remove(clients[0], dead_collections(clients[0]))
            teardown.callback(lambda: remove(clients[0], made))
        yield lambda **options: Database(
            clients, {"metric": metric} | options, lambda: http_client(url), restart, made, erase if server else None
        )


def embedded(metric: str) -> Iterator[Callable[..., Database]]:
    # Its settings, in the environment or in `.env`, could send it to the user's server.
    for name in [name for name in os.environ if name.upper().startswith("CHROMA_")]:
        del os.environ[name]
    import chromadb

    def restart() -> None:
        for old in clients:  # clients of one path share an engine, until the last is closed
            getattr(old, "close", old.clear_system_cache)()

    def erase() -> None:
        restart()
        shutil.rmtree(f"{folder}/data")

    def connect() -> Any:
        return chromadb.PersistentClient(
            f"{folder}/data", chromadb.Settings(anonymized_telemetry=False, _env_file=None)
        )

    with scratch_folder() as folder:
        clients = [connect()]
        yield lambda **options: Database(clients, {"metric": metric} | options, connect, restart, set(), erase)


def build(variant: str, *, url: str = "", overrides: Mapping[str, object]) -> Subject:
    if url and (variant == "embedded" or not url.startswith(("http://", "https://"))):
        raise UsageError("chroma: url is for the variant `server`, and starts with http:// or https://")
    # Records enter its index, and that is saved, in batches which are otherwise larger than most cases.
    options: Space = {"metric": (tried := metrics(overrides, "l2")), "batch_size": [None, 3]}
    if variant == "embedded":
        return from_library("vectors", {"scratch": True}, embedded, tried[0], options=options)
    return from_library("vectors", {"scratch": True}, on_server, tried[0], url, options=options)
