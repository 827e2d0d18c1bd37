"""A subject's process: started on demand, reset between cases, and replaced after it dies or hangs."""

import itertools
import os
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from conformance.contracts.values import Json, JsonObject, MalformedReply, SubjectDied, Unavailable
from conformance.engine import codec
from conformance.engine.calling import Hang, Raised, expect
from conformance.engine.errors import UsageError
from conformance.engine.processes import Child
from conformance.register import get_suite
from conformance.subjects.stdio.messages import (
    INVALID_PARAMS,
    METHOD_NOT_FOUND,
    PROTOCOL_VERSION,
    RAISED,
    Hello,
    Initialize,
)
from conformance.subjects.stdio.peer import Peer, RemoteError, failure

# A first start may have to compile.
START_SECONDS = 90.0
RESET_SECONDS = 10.0
EXIT_SECONDS = 8.0


class Connection:
    def __init__(self, label: str, command: Sequence[str], env: Mapping[str, str], options: Sequence[str] = ()) -> None:
        self.label, self.command, self.env, self.options = label, command, env, options
        self.callbacks: dict[tuple[str, int], Callable[[Json], Json]] = {}
        self.localized: dict[str, Connection] = {}
        self.handles = itertools.count(1)
        self._used = False
        self.hello = self._start()

    def prepare(self) -> None:
        if not self._peer.ended and self._used:
            try:
                self._peer.ask("reset", {}, RESET_SECONDS)
            except MalformedReply as error:
                if not self._peer.ended:
                    raise UsageError(f"{self.label}: {error}; reset must be answered, with null") from None
            except (EOFError, TimeoutError, RemoteError):
                self._peer.ended = EOFError()  # a new process is the surest reset
        if self._peer.ended:
            self.restart()
        self.callbacks.clear()
        self._used = False
        for other in self.localized.values():
            other.prepare()

    def restart(self) -> None:
        self._stop()
        self._start()

    def close(self) -> None:
        for each in (self, *self.localized.values()):
            each._stop()

    def _stop(self) -> None:
        if self.hello.teardown:
            with suppress(OSError, subprocess.TimeoutExpired):
                self._child.stdin.close()
                self._child.process.wait(EXIT_SECONDS)
        self._child.kill()

    def ask(self, method: str, params: JsonObject) -> Json:
        self._used = True
        try:
            return self._peer.ask(method, {key: value for key, value in params.items() if value is not None})
        except EOFError:
            raise SubjectDied(f"the process {self._child.ending()} during {method}") from None
        except MalformedReply as error:
            error.ends_process = self._peer.ended is not None
            raise
        except RemoteError as error:
            if error.data.get("programmingError") is True:
                (raised := Raised(error)).programming_error = True
                raise raised from None
            raise (Unavailable(str(error)) if error.data.get("unavailable") is True else error) from None
        except Hang:
            self._peer.ended = EOFError()
            self._child.process.terminate() if self.hello.teardown else self._child.kill()
            raise

    def _start(self) -> Hello:
        try:
            self._child = Child(self.command, env=os.environ | dict(self.env), leader=False)
        except OSError as error:
            missing = isinstance(error, FileNotFoundError)
            way_out = "install it, or give its path" if missing else "put its interpreter first"
            cause = f'"{self.command[0]}" cannot be started: {error.strerror}'
            raise UsageError(f"{self.label}: {cause}; {way_out}") from None
        self._peer = Peer(self._child.stdout, self._child.stdin, self._answer)
        self._peer.listen()
        try:
            return self._handshake()
        except EOFError:
            cause = f"the process {self._child.ending()} before it answered initialize"
        except TimeoutError:
            cause = f"no answer to initialize in {START_SECONDS:.0f} s; end each reply with a line feed, and flush"
        except (MalformedReply, RemoteError) as error:
            cause = str(error)
        self._child.kill()
        raise UsageError(f"{self.label}: {cause}")

    def _handshake(self) -> Hello:
        params = codec.encode(Initialize(PROTOCOL_VERSION, tuple(self.options) or None))
        reply = self._peer.ask("initialize", params, START_SECONDS)
        if isinstance(reply, dict) and (version := reply.get("protocolVersion")) != PROTOCOL_VERSION:
            raise MalformedReply(
                f"it speaks protocolVersion {version!r}, and this kit {PROTOCOL_VERSION}; "
                f"answer initialize with {PROTOCOL_VERSION}, or upgrade the kit"
            )
        hello = expect(reply, Hello, "initialize")
        for name in hello.contracts:
            try:
                get_suite(name)
            except UsageError as error:
                raise MalformedReply(f'initialize names the contract "{name}", but {error}') from None
        return hello

    def _answer(self, message: JsonObject | None) -> None:
        if message is None or "id" not in message:
            return
        method, params = str(message["method"]), message.get("params")
        if not any(name == method for name, _ in list(self.callbacks)):
            answer = failure(METHOD_NOT_FOUND, f"no call of this case takes the request {method}")
        elif not isinstance(params, dict) or (method, params.get("handle")) not in list(self.callbacks):
            answer = failure(INVALID_PARAMS, f"{method} needs a handle of this case")
        else:
            try:
                answer = {"result": self.callbacks[method, params["handle"]](params.get("request"))}
            except Exception as error:
                answer = failure(RAISED, str(error), data={"name": type(error).__name__})
        self._peer.send({"id": message["id"]} | answer)
