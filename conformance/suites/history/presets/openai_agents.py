"""The OpenAI Agents SDK's sessions: on SQLite, and through SQLAlchemy on SQLite or on PostgreSQL."""

import hashlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from conformance.engine.scratch import scratch_folder
from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject
from conformance.suites.vectors.adapters.servers import postgres_server

PACKAGES = ("openai-agents",)
VARIANTS = ("sqlite", "advanced", "sqlalchemy", "postgres")
VARIANT_PACKAGES = {
    "sqlalchemy": ("sqlalchemy", "greenlet", "aiosqlite"),
    "postgres": ("sqlalchemy", "greenlet", "asyncpg", "psycopg", "psycopg-binary"),
}
OLDEST = {"openai-agents": "0.30.0"}


def on_sqlite() -> Callable[..., object]:
    from agents import SQLiteSession

    return lambda session_id, db_path: SQLiteSession(session_id, db_path)


def advanced() -> Callable[..., object]:
    from agents.extensions.memory.advanced_sqlite_session import AdvancedSQLiteSession

    return lambda session_id, db_path: AdvancedSQLiteSession(session_id=session_id, db_path=db_path, create_tables=True)


def through_sqlalchemy() -> Callable[..., object]:
    from agents.extensions.memory.sqlalchemy_session import SQLAlchemySession

    def make(session_id: str, db_path: str, **options: bool) -> object:
        url = f"sqlite+aiosqlite:///{db_path}"
        return SQLAlchemySession.from_url(session_id, url=url, create_tables=True, **options)

    return make


def on_postgres() -> Iterator[Callable[..., object]]:
    from agents.extensions.memory.sqlalchemy_session import SQLAlchemySession

    with scratch_folder() as place, postgres_server(Path(place), pgvector=False) as (url, _):

        def make(session_id: str, folder: str, **options: bool) -> object:
            """Each case has a folder of its own, and so tables of its own."""
            case = hashlib.sha256(folder.encode()).hexdigest()[:16]
            tables = {"sessions_table": f"sessions_{case}", "messages_table": f"messages_{case}"}
            address = url.replace("postgresql:", "postgresql+asyncpg:")
            return SQLAlchemySession.from_url(session_id, url=address, create_tables=True, **tables, **options)

        yield make


def build(variant: str) -> Subject:
    os.environ["OPENAI_AGENTS_DISABLE_TRACING"] = "1"
    if variant in ("sqlite", "advanced"):
        return from_library("history", {"scratch": True}, on_sqlite if variant == "sqlite" else advanced)
    factory = on_postgres if variant == "postgres" else through_sqlalchemy
    return from_library("history", {"scratch": True}, factory, options={"ensure_ascii": (True, False)})
