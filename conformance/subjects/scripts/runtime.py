"""What scripts are made of. Each gets a copy of the definitions that it uses, so only the standard library is here."""

import asyncio
import atexit
import base64
import functools
import inspect
import os
import signal
import socket
import subprocess
import sys
import threading
import time
import traceback
import zlib
from collections.abc import AsyncIterable, Iterable, Mapping
from contextlib import asynccontextmanager, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

MOST_ITEMS = 1_000_000
# What went otherwise than in the failing run.
changes: list[str] = []


@functools.cache
def event_loop() -> asyncio.AbstractEventLoop:
    return asyncio.new_event_loop()


async def awaited(reply: Any) -> Any:
    reply = await reply if inspect.isawaitable(reply) else reply
    if not isinstance(reply, AsyncIterable):
        return reply
    items = []
    async for item in reply:
        items.append(item)
        if len(items) == MOST_ITEMS:
            break
    return iter(items)


def finish(reply: Any) -> Any:
    """Wait for a reply that is asynchronous or lazy."""
    if inspect.isawaitable(reply) or isinstance(reply, AsyncIterable):
        reply = event_loop().run_until_complete(awaited(reply))
    if hasattr(reply, "__next__") and len(reply := list(islice(reply, MOST_ITEMS))) == MOST_ITEMS:
        sys.exit("the reply never ends")
    return reply


def wait_for(function: Any, *args: Any) -> Any:
    reply = function(*args)
    return event_loop().run_until_complete(reply) if inspect.isawaitable(reply) else reply


def at_exit(*call: Any) -> None:
    atexit.register(*call)
    # Python waits for threads before it calls `atexit`, and a server's thread may end only in the teardown.
    vars(threading)["_register_atexit"](atexit._run_exitfuncs)


def set_up(made: Any, call: Any = wait_for, later: Any = at_exit) -> Any:
    """Enter a generator or a context manager, sync or async, and leave it later."""
    manager: Any = made
    if inspect.isgenerator(made) or inspect.isasyncgen(made):
        wrap: Any = contextmanager if inspect.isgenerator(made) else asynccontextmanager
        manager = wrap(lambda: made)()
    sync = hasattr(manager, "__enter__")
    value = call(manager.__enter__ if sync else manager.__aenter__)
    later(call, manager.__exit__ if sync else manager.__aexit__, None, None, None)
    return value


def exit_after(seconds: float) -> None:
    if hasattr(signal, "setitimer"):
        signal.signal(signal.SIGALRM, lambda *_: sys.exit("Timeout"))
        signal.setitimer(signal.ITIMER_REAL, seconds)
        atexit.register(signal.setitimer, signal.ITIMER_REAL, 0)


def has_methods(value: Any) -> bool:
    """True of a store or a session, and not of data."""
    data = ("builtins", "collections", "types", "numpy", "pydantic", "msgspec")
    own = [kind for kind in type(value).__mro__ if kind.__module__.partition(".")[0] not in data]
    members = [member for holder in (value, *own) for member in getattr(holder, "__dict__", {}).items()]
    return not isinstance(value, str | tuple) and any(name[0] != "_" and callable(each) for name, each in members)


def plain(value: Any, depth: int = 40) -> Any:
    """A copy made of built-in types. An object becomes a dict of its attributes."""
    value = value.tolist() if hasattr(value, "tolist") else value._asdict() if hasattr(value, "_asdict") else value
    if value is None or depth < 0:
        return None
    kinds: Any = {bool: bool, int: int, float: float, bytes: bytes, str: str.__str__}
    for kind, convert in kinds.items():
        if isinstance(value, kind):
            return convert(value)
    if isinstance(value, Mapping):
        return {plain(key): plain(each, depth - 1) for key, each in value.items()}
    if isinstance(value, Iterable) and not hasattr(value, "text"):
        return (tuple if isinstance(value, tuple) else list)(plain(each, depth - 1) for each in value)
    fields = {}
    for name in (name for name in dir(value) if not name.startswith(("_", "model_"))):
        try:
            if not callable(field := getattr(value, name)):
                fields[name] = plain(field, depth - 15)
        except Exception:
            continue
    return fields


class Plainly:
    """A function or object whose replies are waited for, and made plain."""

    def __init__(self, target: Any) -> None:
        self._target = target

    def __getattr__(self, name: str) -> "Plainly":
        return Plainly(getattr(self._target, name))

    def __call__(self, *args: Any) -> Any:
        reply = finish(self._target(*args))
        return Plainly(reply) if has_methods(reply) and not isinstance(reply, Iterable) else plain(reply)


def alike(got: Any, was: Any) -> bool:
    """`...` stands for what differs from run to run, such as an id or a time."""
    if isinstance(was, dict) and isinstance(got, dict):
        return got.keys() == was.keys() and all(alike(got[key], was[key]) for key in was)
    if isinstance(was, list | tuple) and isinstance(got, list | tuple):
        return len(got) == len(was) and all(map(alike, got, was))
    return was is ... or repr(got) == repr(was)


def step(call: Any, was: Any = ..., *, keep: bool = False, poll: bool = False) -> Any:
    """Make a call and show its reply. `was` is the reply in the failing run; `poll` gives background work time."""
    deadline = time.monotonic() + (3 if poll else 0)
    while True:
        try:
            reply = finish(call())
            got = reply if keep else plain(reply)
        except Exception as error:
            got = f"raises {type(error).__name__}"
        if alike(got, was) or time.monotonic() >= deadline:
            break
        time.sleep(0.01)
    line = f"line {sys._getframe(1).f_lineno}"
    print(f"{line}: {got!a:.2000}", flush=True)
    if not alike(got, was):
        changes.append(line)
    return got


def crash(call: Any) -> bool:
    try:
        finish(call())
    except Exception:
        traceback.print_exc()
        return True
    return False


class Callback:
    """Gives the answers of the failing run: to each request its own, or else the next."""

    def __init__(self, *answers: tuple[Any, Any]) -> None:
        self.answers, self.left, self.lock = answers, list(answers), threading.Lock()

    def __call__(self, *request: Any) -> Any:
        print(f"called back with {request!a:.2000}", flush=True)
        with self.lock:
            known = [pair for pair in (*self.left, *self.answers) if alike(plain(request), pair[0])]
            if not known:
                changes.append("a callback")
            pair = (known or self.left or self.answers)[0]
            if pair in self.left:
                self.left.remove(pair)
        return pair[1]


def unpack(packed: str) -> bytes:
    return zlib.decompress(base64.b64decode(packed))


def write(path: Path, data: bytes, modified: int) -> None:
    path.write_bytes(data)
    os.utime(path, ns=(modified, modified))


@functools.cache
def listener() -> str:
    """The address of a loopback port that tells of each connection."""
    server = socket.create_server(("127.0.0.1", 0))

    def serve() -> None:
        while True:
            server.accept()[0].close()
            print("a connection was made", flush=True)

    threading.Thread(target=serve, daemon=True).start()
    return "{}:{}".format(*server.getsockname())


def watch_process(fault: str) -> None:
    """Go on in a child, since the fault may end a process with status 0. One that gets to the end exits with 77."""
    if sys.argv[1:] != ["child"]:
        status = subprocess.run([sys.executable, "-X", "faulthandler", sys.argv[0], "child"]).returncode
        sys.exit(None if status == 77 else fault)


def conclude(fault: str) -> None:
    if not changes:
        sys.exit(fault)
    print(f"This is no longer the failing run: it differs at {changes[0]}. Replay the case to judge the new replies.")
