"""The loopback endpoint that the plugin asks. The subject stays in its own worker, away from dsh and the key."""

import json
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from conformance.contracts.values import JsonObject, Value
from conformance.tiers.local import QuietHandler, serving


class PreStep(Value):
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

    class Handler(QuietHandler):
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

    with serving(Handler) as url:
        yield url + path
    if errors:
        raise errors[0]
