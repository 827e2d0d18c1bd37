"""LangChain's histories on SQLite and in files."""

from collections.abc import Callable

from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject

PACKAGES = ("langchain-community", "langchain-core")
VARIANTS = ("sql", "file")
VARIANT_PACKAGES = {"sql": ("sqlalchemy", "aiosqlite", "greenlet")}
OLDEST = {"langchain-community": "0.4.2", "langchain-core": "1.9.7"}


def on_sqlite() -> Callable[..., object]:
    from langchain_community.chat_message_histories.sql import SQLChatMessageHistory

    def make(session_id: str, db_path: str, async_mode: bool = False) -> object:
        url = f"sqlite+aiosqlite:///{db_path}" if async_mode else f"sqlite:///{db_path}"
        return SQLChatMessageHistory(session_id, connection=url, async_mode=async_mode)

    return make


def in_files() -> Callable[..., object]:
    from langchain_community.chat_message_histories.file import FileChatMessageHistory

    return lambda file_path, **options: FileChatMessageHistory(file_path, **options)


def build(variant: str) -> Subject:
    if variant == "sql":
        return from_library("history", {"scratch": True}, on_sqlite, options={"async_mode": (False, True)})
    # It reads and writes the whole file for each message, so a thousand would take most of the run.
    capabilities = {"scratch": True, "max_messages": 150}
    options = {"ensure_ascii": (True, False), "encoding": (None, "utf-8", "utf-16")}
    return from_library("history", capabilities, in_files, options=options)
