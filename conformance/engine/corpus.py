"""Read a user's text file, or say why it is left out."""

from pathlib import Path

from conformance.engine.files import decode_text
from conformance.engine.redaction import holds_secret

MAX_CORPUS_FILE_BYTES = 16 * 2**20


class LeftOut(Exception):
    """The reason why a file is not judged."""


def corpus_text(path: Path, secrets: frozenset[str] | None = None) -> str:
    try:
        if not path.is_file():
            raise LeftOut("not a regular file")
        if path.stat().st_size > MAX_CORPUS_FILE_BYTES:
            raise LeftOut(f"over {MAX_CORPUS_FILE_BYTES >> 20} MiB")
        text = decode_text(path.read_bytes())
    except OSError:
        raise LeftOut("unreadable") from None
    except UnicodeDecodeError as error:
        raise LeftOut("binary" if b"\0" in error.object else "neither UTF-8 nor UTF-16") from None
    if "\0" in text[:8192]:
        raise LeftOut("binary")
    if holds_secret(text, secrets):
        raise LeftOut("with a secret inside")
    return text
