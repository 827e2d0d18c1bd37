"""The contracts, as calls over a connection."""

import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from typing import Any

from conformance.contracts.values import Json, JsonObject
from conformance.engine import dictionary
from conformance.engine.errors import UsageError
from conformance.subjects.stdio.connection import Connection
from conformance.subjects.stdio.messages import Callback, Method, methods_of, typed
from conformance.subjects.subject import Subject, no_teardown
from conformance.subjects.varying import require_options

_SOURCES = (".py", ".js", ".mjs", ".cjs", ".ts", ".go", ".rb", ".java", ".php")


def load(line: str, options: Sequence[str] = ()) -> Subject:
    """`cmd:COMMAND`. It is split as a shell would split it, but no shell runs."""
    try:
        command = [word.strip('"') for word in shlex.split(line, posix=False)] if os.name == "nt" else shlex.split(line)
    except ValueError as error:
        raise UsageError(f"cmd:{line}: {error}") from None
    if not command:
        raise UsageError('cmd: needs a command; write --subject "cmd:node adapter.mjs"')
    return connect(f"cmd:{line}", command, {}, options)


def connect(label: str, command: Sequence[str], env: Mapping[str, str], options: Sequence[str] = ()) -> Subject:
    for word in command[1:]:
        if word.endswith(_SOURCES):
            dictionary.note_file(word)
    return _subject(Connection(label, command, env, options), {})


def _subject(connection: Connection, keywords: JsonObject) -> Subject:
    hello = connection.hello
    own = {wire.name for suite in hello.contracts for each in _required(suite) for wire in each.sent.values()}
    if taken := keywords.keys() & {*own, "handle"}:
        raise UsageError(f'"{min(taken)}" is a parameter of the contract, which the cases vary by themselves')
    require_options(keywords, keywords if hello.options is None else hello.options)
    _refuse_misspelt(hello.optional_methods or (), hello.contracts)
    parts = {suite: Remote(connection, suite, keywords) for suite in hello.contracts}
    close = connection.close if hello.teardown and not keywords else no_teardown
    subject = Subject(parts, hello.capabilities or {}, hello.versions or {}, connection.prepare, close=close)
    return replace(subject, configured=partial(_subject, connection))


def _refuse_misspelt(offered: Sequence[str], suites: Sequence[str]) -> None:
    """Such a method would never be called, and the subject would be judged as if it had none."""
    names = {_folded(method.name): method.name for suite in suites for method in methods_of(suite).values()}
    for name in offered:
        if (meant := names.get(_folded(name), name)) != name:
            raise UsageError(f'optionalMethods lists "{name}"; the method is "{meant}"')


def _folded(name: str) -> str:
    return name.replace("_", "").lower()


def _required(suite: str) -> list[Method]:
    return [method for method in methods_of(suite).values() if not (method.on_handle or method.optional)]


class Remote:
    """The proxy for one contract."""

    def __init__(self, connection: Connection, suite: str, keywords: JsonObject | None = None) -> None:
        self.stdio_connection, self._suite, self._keywords = connection, suite, keywords or {}

    def __getattr__(self, name: str) -> Any:
        offered = self.stdio_connection.hello.optional_methods or ()
        for method in methods_of(self._suite).values():
            if method.attribute == name and not method.on_handle and (not method.optional or method.name in offered):
                return partial(_call, self.stdio_connection, method, {} if method.optional else self._keywords)
        raise AttributeError(f"{self.stdio_connection.label} has no method {name}")

    def under_locale(self, name: str) -> "Remote":
        """A process reads its locale when it starts, so another locale takes another process."""
        if name not in (own := self.stdio_connection).localized:
            own.localized[name] = Connection(own.label, own.command, {**own.env, "LC_ALL": name})
        return Remote(own.localized[name], self._suite, self._keywords)


def _call(connection: Connection, method: Method, given: JsonObject, /, *args: Any, **kwargs: Any) -> Any:
    (bound := method.signature.bind(*args, **kwargs)).apply_defaults()
    params, handle = dict(given), None
    if method.new_handle:
        params[method.new_handle] = handle = next(connection.handles)
        for name, callback in method.callbacks.items():
            connection.callbacks[callback.name, handle] = partial(_call_back, callback, bound.arguments[name])
    params |= {wire.name: wire.dump(bound.arguments[name]) for name, wire in method.sent.items()}
    result = connection.ask(method.name, params)
    if not method.opens:
        return result if method.wire.caller else typed(result, method.result, method.name)
    opened = result if isinstance(result, dict) else {}
    offered = typed(opened.get("optionalMethods") or (), tuple[str, ...], method.name)
    own = [
        each for each in method.opened() if not each.optional or each.name in offered or opened.get(method.wire.flag)
    ]
    return SimpleNamespace(**{each.attribute: partial(_call, connection, each, {"handle": handle}) for each in own})


def _call_back(callback: Callback, function: Any, request: Json) -> Json:
    request = typed(request, callback.request, callback.name)
    return function(request) if callback.single else function(*request)
