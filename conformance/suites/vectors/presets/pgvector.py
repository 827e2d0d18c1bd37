"""PostgreSQL with pgvector, through `PGVector` or `PGVectorStore` of langchain-postgres."""

import functools
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from conformance.engine.errors import UsageError
from conformance.engine.options import Space
from conformance.engine.scratch import random_name, scratch_folder
from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject
from conformance.suites.vectors.adapters.leftovers import own_schema
from conformance.suites.vectors.adapters.servers import postgres_server
from conformance.suites.vectors.adapters.stores import awaited
from conformance.suites.vectors.presets import metrics

PACKAGES = ("langchain-postgres", "psycopg-binary")
VARIANTS = ("langchain", "store")
OLDEST = {"langchain-postgres": "0.0.19"}
# The contract's `columns=typed`, in PostgreSQL's types.
FIELDS = {"tenant": "TEXT", "tag": "TEXT", "n": "BIGINT", "x": "DOUBLE PRECISION", "flag": "BOOLEAN"}


def collections(engine: Any, usual: str) -> Callable[..., Iterator[Any]]:
    from langchain_postgres import PGVector

    def make(embedding: Any, collection: str, metric: str = usual) -> Iterator[Any]:
        strategy: Any = {"dot": "inner"}.get(metric, metric)
        options: dict[str, Any] = {"connection": engine, "distance_strategy": strategy, "create_extension": False}
        store = PGVector(embedding, collection_name=collection, **options)
        yield store
        store.delete_collection()

    return make


def tables(engine: Any, schema: str, usual: str) -> Callable[..., Iterator[Any]]:
    from langchain_postgres import Column, PGVectorStore
    from langchain_postgres.v2.indexes import DistanceStrategy

    def make(embedding: Any, dimension: int, metric: str = usual, metadata_columns: bool = False) -> Iterator[Any]:
        # It puts a table's name into its SQL as it is, so that name is never a case's.
        name, fields = random_name(), FIELDS if metadata_columns else {}
        columns: list[Any] = [Column(*each) for each in fields.items()]
        engine.init_vectorstore_table(name, dimension, schema_name=schema, metadata_columns=columns)
        strategy = DistanceStrategy[{"l2": "EUCLIDEAN", "dot": "INNER_PRODUCT"}.get(metric, "COSINE_DISTANCE")]
        yield PGVectorStore.create_sync(
            engine, embedding, name, schema_name=schema, metadata_columns=list(fields), distance_strategy=strategy
        )
        engine.drop_table(name, schema_name=schema)

    return make


def on_server(variant: str, metric: str, url: str) -> Iterator[Callable[..., object]]:
    import sqlalchemy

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

        disconnect: Callable[[], object]
        if variant == "store":
            from langchain_postgres import PGEngine

            pool = PGEngine.from_connection_string(place)
            make, disconnect = tables(pool, schema, metric), pool.close
            teardown.callback(lambda: awaited(pool.close()))
        else:
            make, disconnect = collections(engine, metric), engine.dispose

        @functools.wraps(make)
        def reserved(**given: Any) -> Iterator[Any]:
            if not server:  # nobody else knows the kit's own server, which `reopen` kills
                still_held()
            return make(**given)

        def reopen() -> None:
            awaited(disconnect())
            if server:
                server.kill_and_restart()

        vars(reserved)["reopen"] = reopen
        yield reserved


def build(variant: str, *, url: str = "", overrides: Mapping[str, object]) -> Subject:
    if url and not url.startswith(("postgres://", "postgresql://", "postgresql+")):
        raise UsageError("pgvector: url starts with postgresql://")
    tried = metrics(overrides, "cosine")
    options: Space = {"metric": tried, "metadata_columns": [False, True]} if variant == "store" else {"metric": tried}
    return from_library("vectors", {"scratch": True}, on_server, variant, tried[0], url, options=options)
