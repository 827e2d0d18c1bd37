"""The contracts, as calls over a connection."""

import base64
import os
import shlex
from collections.abc import Mapping, Sequence
from functools import partial
from types import SimpleNamespace

from conformance.contracts.retrieval import Embed
from conformance.contracts.values import Json, JsonObject
from conformance.engine.errors import UsageError
from conformance.subjects.stdio.connection import Connection
from conformance.subjects.stdio.messages import METHODS
from conformance.subjects.subject import Subject


def load(line: str) -> Subject:
    """`cmd:COMMAND`. It is split as a shell would split it, but no shell runs."""
    try:
        command = [word.strip('"') for word in shlex.split(line, posix=False)] if os.name == "nt" else shlex.split(line)
    except ValueError as error:
        raise UsageError(f"cmd:{line}: {error}") from None
    if not command:
        raise UsageError('cmd: needs a command; write --subject "cmd:node adapter.mjs"')
    return connect(f"cmd:{line}", command, {})


def connect(label: str, command: Sequence[str], env: Mapping[str, str]) -> Subject:
    remote = Remote(Connection(label, command, env))
    hello = remote.connection.hello
    return Subject(
        dict.fromkeys(hello.contracts, remote), hello.capabilities or {}, hello.versions or {}, remote.prepare
    )


class Remote:
    def __init__(self, connection: Connection) -> None:
        self.connection, self.ask = connection, connection.ask
        self._localized: dict[str, Remote] = {}

    def prepare(self) -> None:
        for remote in (self, *self._localized.values()):
            remote.connection.prepare()

    def under_locale(self, name: str) -> "Remote":
        """A process reads its locale when it starts, so another locale takes another process."""
        if name not in self._localized:
            own = self.connection
            self._localized[name] = Remote(Connection(own.label, own.command, {**own.env, "LC_ALL": name}))
        return self._localized[name]

    def split(self, text: str, size: int, overlap: int) -> Json:
        return self.ask("chunking.split", text=text, size=size, overlap=overlap)

    def digest(self, files: Mapping[str, bytes]) -> Json:
        listed = [{"path": path, "base64": base64.b64encode(data).decode()} for path, data in files.items()]
        return self.ask("digest.digest", files=listed)

    def open(self, root: str, options: JsonObject, embed: Embed) -> object:
        ask = partial(self.ask, handle=(handle := next(self.connection.handles)))
        self.connection.embedders[handle] = embed
        ask("retrieval.open", root=root, options=options)
        plain = {name: partial(ask, f"retrieval.{name}") for name in ("status", "refresh", "close")}
        return SimpleNamespace(search=lambda request: ask("retrieval.search", request=request), **plain)

    def open_pool(self, route: JsonObject) -> object:
        ask = partial(self.ask, handle=next(self.connection.handles))
        opened = ask("pool.open", route=route)
        names = (
            ("health", "reserve", "release") if isinstance(opened, dict) and opened.get("reservable") else ("health",)
        )
        return SimpleNamespace(**{name: partial(ask, f"pool.{name}") for name in names})

    def open_memory(self) -> object:
        handle = next(self.connection.handles)
        self.ask("memory.open", handle=handle)

        def invoke(method: str, *arguments: Json) -> Json:
            names = METHODS[method][0].__struct_encode_fields__
            return self.ask(method, **dict(zip(names, (handle, *arguments), strict=True)))

        methods = (method for method in METHODS if method.startswith("memory."))
        return SimpleNamespace(**{method.removeprefix("memory."): partial(invoke, method) for method in methods})

    def create_learning_store(self, file_path: str) -> object:
        ask = partial(self.ask, handle=next(self.connection.handles))
        ask("learning.open", filePath=file_path)
        return SimpleNamespace(
            record=lambda item: ask("learning.record", item=item),
            adopt=lambda id: ask("learning.adopt", id=id),
            get=lambda id: ask("learning.get", id=id),
            list=partial(ask, "learning.list"),
        )

    def recall_learning(
        self, items: Json, prompt: Json, profile_id: Json, workspace_id: Json, session_id: Json
    ) -> Json:
        caller = {"profileId": profile_id, "workspaceId": workspace_id, "sessionId": session_id}
        return self.ask("learning.recall", items=items, prompt=prompt, **caller)

    def build_learning_message(self, recalled: Json, lane: str | None) -> Json:
        return self.ask("learning.buildMessage", recalled=recalled, lane=lane)

    def reconstruct_learning_delivery(self, events: Json) -> Json:
        return self.ask("learning.reconstruct", events=events)
