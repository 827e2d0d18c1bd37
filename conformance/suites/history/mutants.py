"""Stores of conversations with one fault each."""

import asyncio
import json
import re
import time
from collections.abc import Callable, Sequence
from types import SimpleNamespace

from conformance.contracts.values import JsonObject
from conformance.engine.mutant import mutant
from conformance.reference.history import History

Messages = Sequence[JsonObject]


def store(name: str, check: str, **capabilities: object) -> Callable[[type[History]], type[History]]:
    def register(kind: type[History]) -> type[History]:
        subject = SimpleNamespace(open_history=kind, __doc__=kind.__doc__)
        mutant(f"history-{name}", f"history.{check}", scratch=True, **capabilities)(subject)
        return kind

    return register


@store("needs-content", "no-crash")
class NeedsContent(History):
    """Takes every message's content for a string, also beside tool calls."""

    def encode(self, message: JsonObject) -> str:
        return super().encode(message | {"size": len(message["content"])})


@store("waits-for-a-message", "terminates")
class WaitsForAMessage(History):
    """Pops from an empty session only once a message has arrived."""

    def pop(self, session: str) -> JsonObject | None:
        while not self.held(session):
            time.sleep(0.01)
        return super().pop(session)


@store("slugs-names", "isolation")
class SlugsNames(History):
    """Turns the punctuation in a session's name into underscores."""

    def held(self, session: str) -> list[str]:
        return super().held(re.sub(r"\W", "_", session))


@store("clears-by-prefix", "isolation")
class ClearsByPrefix(History):
    """Clears every session whose name starts with the given one."""

    def clear(self, session: str) -> None:
        for name in [name for name in self.sessions if name.startswith(session)]:
            super().clear(name)


@store("skips-repeats", "keeps")
class SkipsRepeats(History):
    """Takes a message that it already holds for a retry."""

    def append(self, session: str, messages: Messages) -> None:
        super().append(session, [each for each in messages if self.encode(each) not in self.held(session)])


@store("sorts-numbers-as-text", "keeps")
class SortsNumbersAsText(History):
    """Orders messages by their numbers as text, so that 10 comes before 2."""

    def read(self, session: str) -> Messages:
        return [each for _, each in sorted(enumerate(super().read(session)), key=lambda pair: str(pair[0]))]


@store("reads-one-page", "keeps")
class ReadsOnePage(History):
    """Reads only the first 100 messages."""

    def read(self, session: str) -> Messages:
        return super().read(session)[:100]


@store("drops-tool-calls", "content")
class DropsToolCalls(History):
    """Has no column for tool calls."""

    def encode(self, message: JsonObject) -> str:
        return super().encode({key: value for key, value in message.items() if key != "tool_calls"})


@store("rounds-arguments", "content", form="equivalent")
class RoundsArguments(History):
    """Parses a call's arguments, and holds their numbers as doubles."""

    def encode(self, message: JsonObject) -> str:
        copy = json.loads(super().encode(message))
        for function in (call["function"] for call in copy.get("tool_calls", ())):
            function["arguments"] = json.dumps(json.loads(function["arguments"], parse_int=lambda n: int(float(n))))
        return super().encode(copy)


@store("last-zero-is-all", "last")
class LastZeroIsAll(History):
    """Slices with `[-n:]`, which gives everything for 0."""

    def last(self, session: str, n: int) -> Messages:
        return self.read(session)[-n:]


@store("pops-equal-messages", "pop")
class PopsEqualMessages(History):
    """Deletes by value, and so every message that equals the newest."""

    def pop(self, session: str) -> JsonObject | None:
        if newest := super().pop(session):
            self.replace(session, [each for each in self.read(session) if each != newest])
        return newest


@store("replace-leaves-the-tail", "replace")
class ReplaceLeavesTheTail(History):
    """Overwrites by position, and leaves the rest of a longer list."""

    def replace(self, session: str, messages: Messages) -> None:
        super().replace(session, [*messages, *self.read(session)[len(messages) :]])


@store("clear-spares-system", "clear")
class ClearSparesSystem(History):
    """Keeps the system messages of a session that is cleared."""

    def clear(self, session: str) -> None:
        self.replace(session, [each for each in self.read(session) if each["role"] == "system"])


@store("refuses-empty-batch", "no-change")
class RefusesEmptyBatch(History):
    """Sends an insert without values for an empty batch."""

    def append(self, session: str, messages: Messages) -> None:
        if not messages:
            raise ValueError("NOT NULL constraint failed")
        super().append(session, messages)


@store("pop-is-not-saved", "persistence")
class PopIsNotSaved(History):
    """Pops from its cache, and not from its journal."""

    def pop(self, session: str) -> JsonObject | None:
        return json.loads(self.held(session).pop()) if self.held(session) else None


@store("replace-clears-first", "refusal")
class ReplaceClearsFirst(History):
    """Clears the session before it knows that it can store the new messages."""

    def replace(self, session: str, messages: Messages) -> None:
        self.clear(session)
        self.append(session, messages)


@store("no-lock-for-threads", "overlap", threads=True)
class NoLockForThreads(History):
    """Counts the session's messages outside its lock."""

    def append(self, session: str, messages: Messages) -> None:
        kept = len(self.held(session))
        time.sleep(0.001)
        self.change(session, kept, messages)


@store("no-lock-for-tasks", "overlap")
class NoLockForTasks(History):
    """Waits between counting the session's messages and writing after them."""

    async def append(self, session: str, messages: Messages) -> None:  # type: ignore[override]
        kept = len(self.held(session))
        await asyncio.sleep(0)
        self.change(session, kept, messages)


@store("creates-its-table-twice", "conflicts")
class CreatesItsTableTwice(History):
    """Checks for its table and then creates it, so that the first appends get in each other's way."""

    has_table = False

    async def append(self, session: str, messages: Messages) -> None:  # type: ignore[override]
        if not self.has_table:
            await asyncio.sleep(0)
            if self.has_table:
                raise RuntimeError("table messages already exists")
            self.has_table = True
        super().append(session, messages)


@store("drains-the-batch", "arguments")
class DrainsTheBatch(History):
    """Takes the messages out of the caller's list."""

    def append(self, session: str, messages: Messages) -> None:
        while isinstance(messages, list) and messages:
            super().append(session, [messages.pop(0)])


@store("refuses-blocks", "snapshot", threads=True)
class RefusesBlocks(History):
    """Has begun to refuse blocks, which the contract allows."""

    def encode(self, message: JsonObject) -> str:
        if isinstance(message["content"], list):
            raise ValueError("only text can be stored")
        return super().encode(message)
