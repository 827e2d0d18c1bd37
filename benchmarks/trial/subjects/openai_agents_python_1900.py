"""The SQLAlchemy session on a PostgreSQL server of its own."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from agents.extensions.memory.sqlalchemy_session import SQLAlchemySession
from sqlalchemy.ext.asyncio import create_async_engine

from conformance.engine.scratch import scratch_folder
from conformance.suites.vectors.adapters.servers import postgres_server


def subject() -> Iterator[Any]:
    with scratch_folder() as place, postgres_server(Path(place), pgvector=False) as (url, _):
        engine = create_async_engine(url.replace("postgresql:", "postgresql+asyncpg:"))

        def session(session_id: str, folder: str) -> SQLAlchemySession:
            case = hashlib.sha256(folder.encode()).hexdigest()[:16]
            tables = {"sessions_table": f"sessions_{case}", "messages_table": f"messages_{case}"}
            return SQLAlchemySession(session_id, engine=engine, create_tables=True, **tables)

        yield session
