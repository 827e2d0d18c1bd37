"""A subject in another process may load its keys from a `.env` file, and then quote one in an error."""

import io
from contextlib import suppress
from pathlib import Path

from conformance.engine.errors import UsageError
from conformance.engine.files import read_text
from conformance.engine.redaction import remember, secrets_among

_TEMPLATES = (".example", ".sample", ".template")


def hide_their_secrets(folder: Path) -> None:
    for path in folder.glob(".env*"):
        if path.is_file() and not path.name.endswith(_TEMPLATES):
            from dotenv.parser import parse_stream  # `dotenv_values` would log each line that it cannot read

            with suppress(UsageError):
                lines = parse_stream(io.StringIO(read_text(path)))
                remember(secrets_among(tuple((each.key, each.value) for each in lines if each.key and each.value)))
