"""Finding a secret in JSON, as it stands or in the encodings that logs and headers commonly give it."""

from base64 import b64encode
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import unquote

from conformance.contracts.values import Json

# So much of a secret's start or end is a leak. The four characters that a masked key shows are not.
PIECE = 12


def strings(node: Json, place: str = "$") -> Iterator[tuple[str, str, bool]]:
    """Each key and string at any depth: its place, its text, and whether it is a key."""
    if isinstance(node, str):
        yield place, node, False
    elif isinstance(node, dict):
        for key, value in node.items():
            yield place, key, True
            if isinstance(value, str | dict | list):
                yield from strings(value, f"{place}.{key}")
    elif isinstance(node, list):
        for index, item in enumerate(node):
            yield from strings(item, f"{place}[{index}]")


def form_in(text: str, secret: str) -> str | None:
    """The form in which the text holds the secret, or its start or end."""
    lowered = text.lower()
    for form, needle in _needles(secret):
        if needle in lowered:
            return form
    if "%" in text and any(piece.lower() in unquote(unquote(text)).lower() for piece in _pieces(secret)):
        return "URL-encoded"
    return None


def _pieces(secret: str) -> tuple[str, str]:
    return secret[:PIECE], secret[-PIECE:]


@lru_cache(maxsize=256)
def _needles(secret: str) -> tuple[tuple[str, str], ...]:
    needles = [("whole", secret), *(("in part", piece) for piece in _pieces(secret))]
    for data in (piece.encode() for piece in (*_pieces(secret), *_pieces(secret.lower()))):
        needles.append(("in hex", data.hex()))
        # Inside a longer text, such as `user:key`, the piece starts at any of three offsets in a base64 group.
        for skip in range(3):
            code = b64encode(data[skip : skip + (len(data) - skip) // 3 * 3]).decode()
            needles += [("in base64", code), ("in base64", code.replace("+", "-").replace("/", "_"))]
    return tuple(dict.fromkeys((form, needle.lower()) for form, needle in needles))
