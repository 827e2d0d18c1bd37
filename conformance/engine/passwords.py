"""Keeps the passwords in URLs out of all output."""

import re

MASK = "***"
# In `user:password@`, or in the query. `,key=` starts a preset's next option, and `:8000/` is a port.
_PASSWORD = re.compile(r"(://[^/:\s]*:(?!\d+/))(?:(?!,\w+=)\S)+(?=@)|([?&]password=)[^&\s]+")
_remembered: set[tuple[bytes, bytes]] = set()


def masked(text: str) -> str:
    return _PASSWORD.sub(rf"\1\2{MASK}", text)


def remember(url: str) -> None:
    for match in _PASSWORD.finditer(url):
        whole, start = match[0].encode(errors="surrogatepass"), (match[1] or match[2]).encode(errors="surrogatepass")
        _remembered.add((whole, start.ljust(len(whole), b"*")))


def hide_remembered(message: bytes) -> bytes:
    """A pickle stays valid, since lengths are kept. Other URLs are left alone: they may be part of a case."""
    for secret, stars in _remembered:
        message = message.replace(secret, stars)
    return message
