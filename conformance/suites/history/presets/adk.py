"""Google ADK's session services: in memory, on SQLite, and through SQLAlchemy."""

from collections.abc import Callable

from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject

PACKAGES = ("google-adk",)
VARIANTS = ("sessions", "sqlite", "database")
VARIANT_PACKAGES = {"sqlite": ("aiosqlite",), "database": ("sqlalchemy", "greenlet", "aiosqlite")}
OLDEST = {"google-adk": "2.2.0"}


def in_memory() -> Callable[..., object]:
    from google.adk.sessions import InMemorySessionService

    return lambda: InMemorySessionService()


def on_sqlite() -> Callable[..., object]:
    from google.adk.sessions.sqlite_session_service import SqliteSessionService

    return lambda db_path: SqliteSessionService(db_path)


def on_database() -> Callable[..., object]:
    from google.adk.sessions import DatabaseSessionService

    return lambda db_path: DatabaseSessionService(f"sqlite+aiosqlite:///{db_path}")


def build(variant: str) -> Subject:
    if variant == "sessions":
        return from_library("history", {"scratch": True}, in_memory)
    # Each event is a transaction of its own, so a thousand would take most of the run.
    capabilities = {"scratch": True, "max_messages": 150}
    return from_library("history", capabilities, on_sqlite if variant == "sqlite" else on_database)
