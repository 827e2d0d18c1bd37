"""Servers of a preset's own: on loopback, in a scratch folder, and gone afterwards."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sysconfig
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


def program(name: str, install: str) -> str:
    """Python's own scripts are found even where its environment is not activated."""
    if not (found := shutil.which(name, path=os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]))):
        raise FileNotFoundError(f"{name} is not on the PATH; run: {install}; or give the preset url=URL")
    return found


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


class Server:
    """`answers` raises until the server is ready."""

    def __init__(self, command: list[str], folder: Path, answers: Callable[[], object], **options: Any) -> None:
        self.command, self.log, self.answers = command, folder / "log", answers
        self.options: dict[str, Any] = options | {"cwd": folder}

    def start(self) -> None:
        deadline, launches = time.monotonic() + 60, 0
        while True:
            # After a kill, a new server exits for as long as the old one's children hold its files.
            if not launches or self.process.poll() is not None:
                with self.log.open("wb") as log:
                    quiet: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
                    self.process: subprocess.Popen[bytes] = subprocess.Popen(self.command, **quiet, **self.options)
                launches += 1
            try:
                self.answers()
                return
            except Exception as error:
                if time.monotonic() > deadline or launches > 20:
                    self.stop()
                    words = self.log.read_text(errors="replace").strip()[-200:] or error
                    raise ConnectionError(f"{Path(self.command[0]).name} did not start: {words}") from None
                time.sleep(0.01 * launches)

    def stop(self, how: int = signal.SIGTERM) -> None:
        self.process.send_signal(how)
        self.process.wait()

    def kill_and_restart(self) -> None:
        self.process.kill()
        self.process.wait()
        self.start()


@contextmanager
def chroma_server(folder: Path) -> Iterator[tuple[str, Server]]:
    port = free_port()
    command = [program("chroma", "pip install chromadb"), "run", "--host=127.0.0.1", f"--port={port}", "--path=data"]
    # Its settings could send it elsewhere.
    env = {key: value for key, value in os.environ.items() if not key.startswith("CHROMA_")}
    server = Server(command, folder, lambda: socket.create_connection(("127.0.0.1", port)).close(), env=env)
    server.start()
    try:
        yield f"http://127.0.0.1:{port}", server
    finally:
        server.process.kill()
        server.process.wait()


@contextmanager
def postgres_server(folder: Path, *, pgvector: bool = True) -> Iterator[tuple[str, Server]]:
    import psycopg

    install, password, port = "micromamba install -c conda-forge postgresql pgvector", secrets.token_hex(), free_port()
    initdb, postgres = program("initdb", install), program("postgres", install)
    (folder / "password").write_text(password)
    user: dict[str, Any] = {}
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # PostgreSQL does not run as root
        user = {"user": "nobody", "extra_groups": []}
        shutil.chown(folder, "nobody")
        if str(folder.parent) == os.environ.get("CONFORMANCE_MEMORY_SCRATCH"):
            folder.parent.chmod(0o711)
    options = ["--username=test", "--pwfile=password", "--auth=password", "--encoding=UTF8", "--locale=C", "--no-sync"]
    made = subprocess.run([initdb, "data", *options], cwd=folder, capture_output=True, text=True, **user)
    if made.returncode:
        raise OSError(f"initdb failed: {made.stderr.strip()}")
    # A killed process loses nothing without fsync: only a power cut would.
    settings = ("unix_socket_directories=", "fsync=off", "dynamic_shared_memory_type=mmap", "shared_buffers=16MB")
    command = [postgres, "-D", "data", "-h", "127.0.0.1", "-p", str(port), *(f"--{each}" for each in settings)]
    url = f"postgresql://test:{password}@127.0.0.1:{port}/postgres"
    server = Server(command, folder, lambda: psycopg.connect(url).close(), **user)
    server.start()
    try:
        if pgvector:
            with psycopg.connect(url) as connection:
                if not connection.execute("SELECT 1 FROM pg_available_extensions WHERE name = 'vector'").fetchone():
                    raise FileNotFoundError(f"{postgres} has no pgvector; run: {install}")
                connection.execute("CREATE EXTENSION vector")
        yield url, server
    finally:
        server.stop(signal.SIGQUIT)
