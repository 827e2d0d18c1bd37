"""LlamaIndex's chat stores, and its `Memory` as it comes."""

from collections.abc import Callable

from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject

PACKAGES = ("llama-index-core",)
VARIANTS = ("memory", "chat-store", "sql-chat-store")
OLDEST = {"llama-index-core": "0.14.26"}


def memory() -> Callable[..., object]:
    from llama_index.core.memory import Memory

    def make(session_id: str, **options: int) -> object:
        return Memory.from_defaults(session_id=session_id, **options)

    vars(make)["owns_connections"] = True
    return make


def chat_store() -> Callable[..., object]:
    from llama_index.core.storage.chat_store import SimpleChatStore

    return lambda: SimpleChatStore()


def sql_chat_store() -> Callable[..., object]:
    from llama_index.core.storage.chat_store.sql import SQLAlchemyChatStore

    return lambda db_path: SQLAlchemyChatStore("messages", f"sqlite+aiosqlite:///{db_path}")


def build(variant: str) -> Subject:
    if variant == "memory":
        # It counts the tokens of the whole session at each write.
        capabilities = {"scratch": True, "max_messages": 300}
        return from_library("history", capabilities, memory, options={"token_limit": (30000, 40)})
    return from_library("history", {"scratch": True}, chat_store if variant == "chat-store" else sql_chat_store)
