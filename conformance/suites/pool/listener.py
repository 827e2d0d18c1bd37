"""A loopback port that counts connections, and hangs up on each so that no caller is left waiting."""

import socket
import threading
from contextlib import suppress

from conformance.contracts.values import Unavailable


class Listener:
    def __init__(self) -> None:
        try:
            self._server = socket.create_server(("127.0.0.1", 0))
        except OSError as error:
            raise Unavailable(f"no loopback port could be opened: {error.strerror}") from None
        self._address = self._server.getsockname()
        self.authority = "{}:{}".format(*self._address)
        self._count = 0
        self._own: object = None
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def close(self) -> int:
        """The number of connections. They are accepted in order, so one of its own marks the end."""
        with self._server, socket.socket() as last:
            last.bind((self._address[0], 0))
            self._own = last.getsockname()
            last.connect(self._address)
            self._thread.join()
        return self._count

    def _serve(self) -> None:
        while self._server.fileno() >= 0:
            with suppress(ConnectionAbortedError):  # the caller left before it was accepted, and still counts
                connection, peer = self._server.accept()
                connection.close()
                if peer == self._own:
                    return
            self._count += 1
