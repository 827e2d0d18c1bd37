"""Why a server gave no whole answer, and waiting for one that is busy. No such cause shows anything of the model."""

import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import TypeVar

from conformance.engine.errors import UsageError

T = TypeVar("T")

NO_CONNECTION, NO_QUOTA = "no connection", "insufficient_quota"
# Servers have many words for a reply that they ended early, and few for one that the model finished.
_FINISHED = re.compile(r"(?i)stop(_sequence)?|eos(_token)?|end(_turn)?|completed?|tool_(calls?|use)|function_call")
# Not 500, which some servers give for a tool call that the model garbled: asking again would be a second try.
_BUSY = (408, 429, 502, 503, 504, 529)
# In the middle of a turn, the model's own messages may be the cause of these.
BAD_REQUEST = (400, 413, 422)
_NOT_HERE = "the server has no such model or path; check --model, and the base URL, which mostly ends in /v1"
_LIKELY_CAUSES: dict[int | str, str] = {
    NO_CONNECTION: "check that the server runs at the base URL, and any proxy or certificate",
    **dict.fromkeys((301, 302, 307, 308), "the server redirects; give the base URL that it redirects to"),
    **dict.fromkeys(BAD_REQUEST, "the server may not know --model, take no tools, or have too small a context"),
    **dict.fromkeys(_BUSY, "the server is busy or limits the rate; try again later, or with a longer --deadline"),
    **dict.fromkeys((402, NO_QUOTA), "the account has no credit left"),
    **dict.fromkeys((404, 405), _NOT_HERE),
    401: "the server does not accept the key; check it, and --key-env",
    403: "the key may not use this model or server",
    407: "the proxy wants a user and a password",
}


class SetupError(UsageError):
    """The server refused a request, so no model answered it. If it was an attempt's first, no attempt is spent."""

    def __init__(self, status: int | str, retry_after: str = "") -> None:
        self.status, self.wait = status, _seconds(retry_after)
        what = f"HTTP {status}" if isinstance(status, int) else status
        what += f", retry after {self.wait:.0f} s" * bool(self.wait)
        self.cause = f"the model was not reached ({what})"
        super().__init__(f"{self.cause}: {_LIKELY_CAUSES[status]}. No attempt was spent on it.")


def stop_if_setup_error(status: int | str | None, body: str = "", retry_after: str = "") -> None:
    # OpenAI sends this with status 429, but waiting does not help.
    if status and NO_QUOTA in body:
        raise SetupError(NO_QUOTA)
    if status in _LIKELY_CAUSES:
        raise SetupError(status, retry_after)


def _seconds(retry_after: str) -> float:
    """The header holds seconds or a date. 0 if it asks for no wait that can be read."""
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", retry_after):
        return float(retry_after)
    with suppress(ValueError, OverflowError):
        return max(0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    return 0


@dataclass
class Patience:
    """The seconds that one attempt may lose to a busy server, and those that it has lost."""

    limit: float
    lost: float = 0

    def ask(self, request: Callable[[], T]) -> T:
        """Repeats the request while the server is busy. Raises the last SetupError if the wait would be too long."""
        backoff = 1.0
        while True:
            began = time.monotonic()
            try:
                return request()
            except SetupError as error:
                wait, backoff = error.wait or backoff, backoff * 2
                if error.status not in _BUSY or self.lost + time.monotonic() - began + wait > self.limit:
                    raise
                print(f"{error.cause}; waiting {wait:.0f} s", file=sys.stderr, flush=True)
                try:
                    time.sleep(wait)
                except KeyboardInterrupt:  # no request is under way, so this must not spend the attempt
                    raise error from None
                self.lost += time.monotonic() - began


def cut_short(reason: object) -> str | None:
    """In words, if this `finish_reason` says that the model had not finished."""
    if not reason or _FINISHED.fullmatch(str(reason)):
        return None
    named = reason if re.fullmatch(r"[A-Za-z_]{1,40}", str(reason)) else "of an unknown kind"
    return f"the server cut the reply short, with finish_reason {named}"
