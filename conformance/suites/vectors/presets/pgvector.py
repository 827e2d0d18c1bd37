"""PostgreSQL with pgvector, through `PGVector` of langchain-postgres."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from conformance.engine.errors import UsageError
from conformance.engine.scratch import random_name, scratch_folder
from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject
from conformance.suites.vectors.adapters.leftovers import own_schema
from conformance.suites.vectors.adapters.servers import postgres_server
from conformance.suites.vectors.presets import chosen_metric

PACKAGES = ("langchain-postgres", "psycopg-binary")
VARIANTS = ("langchain",)


def on_server(metric: str, url: str) -> Iterator[Callable[..., object]]:
    import sqlalchemy
    from langchain_postgres import PGVector

    with ExitStack() as teardown:
        server, schema = None, random_name()
        if not url:
            url, server = teardown.enter_context(postgres_server(Path(teardown.enter_context(scratch_folder()))))
        # PGVector keeps all collections in the same two tables, so a schema apart is what spares the user's.
        place = sqlalchemy.make_url(url).set(drivername="postgresql+psycopg")
        engine = sqlalchemy.create_engine(place, execution_options={"schema_translate_map": {None: schema}})
        teardown.callback(engine.dispose)
        with engine.connect() as connection:
            if not connection.exec_driver_sql("SELECT to_regtype('vector')").scalar():
                raise LookupError("the database has no type `vector`; run in it: CREATE EXTENSION vector")
        still_held = teardown.enter_context(own_schema(engine, schema))

        def make(embedding: Any, collection: str) -> Iterator[Any]:
            if not server:  # nobody else knows the kit's own server, which `reopen` kills
                still_held()
            strategy: Any = {"dot": "inner"}.get(metric, metric)
            options: dict[str, Any] = {"connection": engine, "distance_strategy": strategy, "create_extension": False}
            store = PGVector(embedding, collection_name=collection, **options)
            yield store
            store.delete_collection()

        def reopen() -> None:
            engine.dispose()
            if server:
                server.kill_and_restart()

        vars(make)["reopen"] = reopen
        yield make


def build(variant: str, *, url: str = "", overrides: Mapping[str, object]) -> Subject:
    if url and not url.startswith(("postgres://", "postgresql://", "postgresql+")):
        raise UsageError("pgvector: url starts with postgresql://")
    metric = chosen_metric(overrides, "cosine")
    return from_library("vectors", {"scratch": True}, on_server, metric, url)
