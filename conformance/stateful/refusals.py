"""What a store's error means: a lawful refusal, an outage or a crash."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from conformance.contracts.values import Unavailable, Value
from conformance.engine.calling import Raised

# What the clients of Python, Node and Go say when nobody answers.
_GONE = re.compile(
    r"(?i)connection (refused|reset|is closed)|server (closed the connection|disconnected)|terminating connection"
    r"|could not connect to|database system is (shutting down|starting up)|ECONN(REFUSED|RESET)"
)


class Refused(Exception):
    """The store raised where the contract lets it."""


class Ground(Value):
    """A reason for which a call may be refused. Any error that was raised on purpose then counts as a refusal."""

    # The errors that count too, although they look like a slip in the code.
    errors: tuple[str, ...] = ()


UNUSUAL = Ground()
UNKNOWN_ID = Ground(("KeyError", "IndexError"))
# So that a caller can write `condition and UNUSUAL`.
MayRefuse = Ground | Literal[False] | None


@contextmanager
def refusable(ground: MayRefuse = None) -> Iterator[None]:
    """Around calls to a subject. An outage becomes `Unavailable`, a refusal `Refused`, and the rest stays a crash."""
    try:
        yield
    except Raised as error:
        cause: BaseException | None = error
        while cause:
            if isinstance(cause, ConnectionError) or _GONE.search(str(cause)):
                raise Unavailable(f"the store's server went away: {error}") from None
            cause = cause.__context__
        if ground and (not error.programming_error or error.name in ground.errors):
            raise Refused(str(error)) from None
        raise
