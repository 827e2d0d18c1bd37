"""A small store of conversations, in memory or in a file of JSON lines."""

import json
import threading
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from conformance.contracts.values import JsonObject


class History:
    """Each change is one line of a journal: the session, how many of its messages stay, and those that follow them.

    Threads may share it. Processes may not share its file.
    """

    def __init__(self, path: str | Path | None = None) -> None:
        self.journal: BinaryIO = Path(path).open("a+b") if path else BytesIO()  # noqa: SIM115
        self.lock = threading.RLock()
        self.reopen()

    def append(self, session: str, messages: Sequence[JsonObject]) -> None:
        with self.lock:
            self.change(session, len(self.held(session)), messages)

    def read(self, session: str) -> Sequence[JsonObject]:
        with self.lock:
            return list(map(json.loads, self.held(session)))

    def last(self, session: str, n: int) -> Sequence[JsonObject]:
        with self.lock:
            return list(map(json.loads, self.held(session)[-n:])) if n > 0 else []

    def pop(self, session: str) -> JsonObject | None:
        with self.lock:
            if not (newest := self.last(session, 1)):
                return None
            self.change(session, len(self.held(session)) - 1, [])
            return newest[0]

    def replace(self, session: str, messages: Sequence[JsonObject]) -> None:
        self.change(session, 0, messages)

    def clear(self, session: str) -> None:
        self.change(session, 0, [])

    def reopen(self) -> None:
        with self.lock:
            self.sessions: dict[str, list[str]] = {}
            self.journal.seek(0)
            whole = 0
            for line in self.journal:
                if line.endswith(b"\n"):
                    self.apply(*json.loads(line))
                    whole += len(line)
            # A crash may have left half a line.
            self.journal.truncate(self.journal.seek(whole))

    def close(self) -> None:
        self.journal.close()

    def held(self, session: str) -> list[str]:
        return self.sessions.setdefault(session, [])

    def encode(self, message: JsonObject) -> str:
        return json.dumps(message)

    def change(self, session: str, kept: int, messages: Sequence[JsonObject]) -> None:
        # First, so that a message that cannot be stored changes nothing.
        added = list(map(self.encode, messages))
        with self.lock:
            self.journal.write(json.dumps([session, kept, added]).encode() + b"\n")
            self.journal.flush()
            self.apply(session, kept, added)

    def apply(self, session: str, kept: int, added: list[str]) -> None:
        self.held(session)[kept:] = added


def open_history() -> History:
    return History()
