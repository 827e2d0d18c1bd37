"""The preset's store, over the SQLAlchemy session on a PostgreSQL server of its own."""

from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from agents.extensions.memory.sqlalchemy_session import SQLAlchemySession
from sqlalchemy.ext.asyncio import create_async_engine

from conformance.engine.scratch import scratch_folder
from conformance.suites.memory.adapters import finished
from conformance.suites.memory.adapters.openai_agents import Store
from conformance.suites.vectors.adapters.servers import postgres_server


class Sessions(Store):
    def list(self, scope: str) -> Any:
        """With a limit, as an agent asks for its latest history."""
        return [{"id": item["id"], "text": item["content"]} for item in finished(self.at(scope).get_items(10_000))]

    def reopen(self) -> None:
        self.sessions.clear()

    __del__ = reopen


def subject() -> Iterator[Any]:
    with scratch_folder() as folder, postgres_server(Path(folder)) as (url, _):
        engine = create_async_engine(url.replace("postgresql:", "postgresql+asyncpg:"))

        def session(scope: str, path: str) -> SQLAlchemySession:
            return SQLAlchemySession(scope, engine=engine, create_tables=True)

        yield SimpleNamespace(open_memory=lambda: Sessions(session))
