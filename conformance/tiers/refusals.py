"""Why a server gave no whole answer. Neither kind of cause shows anything of the model."""

from conformance.engine.errors import UsageError

# The values of `finish_reason` with which a server ends a reply that the model had not finished.
CUT_SHORT = ("length", "content_filter", "insufficient_system_resource", "abort", "aborted", "error")
NO_CONNECTION = "no connection"
_BAD_REQUEST = "the server may not know --model, take no tools, or have too small a context"
_NOT_HERE = "the server has no such model or path; check --model, and the base URL, which mostly ends in /v1"
_LIKELY_CAUSES: dict[int | str, str] = {
    NO_CONNECTION: "check that the server runs at the base URL, and any proxy or certificate",
    **dict.fromkeys((301, 302, 307, 308), "the server redirects; give the base URL that it redirects to"),
    400: _BAD_REQUEST,
    401: "the server does not accept the key; check it, and --key-env",
    402: "the account has no credit left",
    403: "the key may not use this model or server",
    404: _NOT_HERE,
    405: _NOT_HERE,
    407: "the proxy wants a user and a password",
    413: _BAD_REQUEST,
    422: _BAD_REQUEST,
}


class SetupError(UsageError):
    """An attempt's first request was refused, and would be again. No model answered, so no attempt is spent."""

    def __init__(self, status: int | str) -> None:
        what = f"HTTP {status}" if isinstance(status, int) else status
        super().__init__(f"the model was not reached ({what}): {_LIKELY_CAUSES[status]}. No attempt was spent on it.")
        self.status = status


def stop_if_setup_error(status: int | str | None) -> None:
    """Only for an attempt in which the model has said nothing: dropping any other would allow a reroll."""
    if status in _LIKELY_CAUSES:
        raise SetupError(status)


def cut_short(reason: str) -> str:
    return f"the server cut the reply short, with finish_reason {reason}"
