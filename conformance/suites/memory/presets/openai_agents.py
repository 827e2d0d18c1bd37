"""The OpenAI Agents SDK's `SQLiteSession`."""

import os
from collections.abc import Callable

from conformance.subjects.presets import from_library
from conformance.subjects.subject import Subject

PACKAGES = ("openai-agents",)
VARIANTS = ("sqlite",)


def on_sqlite() -> Callable[..., object]:
    os.environ["OPENAI_AGENTS_DISABLE_TRACING"] = "1"
    from agents import SQLiteSession

    return lambda session_id, db_path: SQLiteSession(session_id, db_path)


def build(variant: str) -> Subject:
    return from_library("memory", {"scratch": True}, on_sqlite)
