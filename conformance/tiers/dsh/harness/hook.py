"""The loopback endpoint that the plugin asks. The subject stays in its own worker, away from dsh and the key."""

import json
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer

from conformance.contracts.values import JsonObject


@dataclass(frozen=True)
class PreStep:
    prompt: str
    profile: str
    workspace: str
    session: str


Recaller = Callable[[PreStep], JsonObject | None]


@contextmanager
def endpoint(recall: Recaller) -> Iterator[str]:
    """Yields the URL. An exception from `recall` ends dsh's turn, and is raised again when the block ends."""
    path = f"/{secrets.token_hex(16)}"
    errors: list[Exception] = []

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_POST(self) -> None:
            status, message = 404, b"null"
            if self.path == path:
                try:
                    step = PreStep(**json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                    status, message = 200, json.dumps(recall(step)).encode()
                except Exception as error:
                    status = 500
                    errors.append(error)
            with suppress(ConnectionError):
                self.send_response(status)
                self.send_header("Content-Length", str(len(message)))
                self.end_headers()
                self.wfile.write(message)

        def log_message(self, format: str, *args: object) -> None:
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}{path}"
        finally:
            server.shutdown()
    if errors:
        raise errors[0]
