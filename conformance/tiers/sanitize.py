"""The placeholders that evidence has for a machine's paths and a route's secrets. They are part of its format."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from conformance.contracts.values import Json
from conformance.engine.redaction import without_known

BUNDLE_ROOT, DSH_SOURCE_ROOT, DSH_HOME, NODE = "$BUNDLE_ROOT", "$DSH_SOURCE_ROOT", "$DSH_HOME", "$NODE"
REDACTED = "[redacted]"

# Either slash, or the doubled backslash of JSON inside a string.
_SEPARATOR = r"(?:/|\\{1,2})"
# A path ends where a name cannot go on: /a/app is not in /a/app2 or /a/app.old, but it may end a sentence.
# It starts where no name ends, or after an escaped line break.
_WHOLE = r"(?:(?<![\w.~-])|(?<=\\[nrt]))(?:{})(?![\w~@+-]|\.+\w)"
# dsh names the folder above a session's after the workspace's path.
_WORKSPACE_FOLDER = re.compile(rf"(\$DSH_HOME{_SEPARATOR}sessions){_SEPARATOR}[^/\\\n]+(?={_SEPARATOR}session-)")


def local_paths() -> dict[str, str]:
    """Those that a subject's name or its errors may hold."""
    return {str(Path.cwd()): ".", str(Path.home()): "~"}


def sanitize(value: Json, paths: Mapping[str, str], secrets: Iterable[str] = ()) -> Json:
    """A copy with each path replaced by its placeholder and each secret redacted, in keys as in values."""
    trimmed = {path.rstrip("/\\"): placeholder for path, placeholder in paths.items()}
    known = sorted(filter(None, trimmed), key=len, reverse=True)
    spellings = (_SEPARATOR.join(map(re.escape, re.split(r"[/\\]", path))) for path in known)
    any_path = re.compile(_WHOLE.format("|".join(f"({spelling})" for spelling in spellings)))
    any_secret = "|".join(map(re.escape, sorted(filter(None, secrets), key=len, reverse=True)))

    def clean(text: str) -> str:
        if any_secret:
            text = re.sub(any_secret, REDACTED, text)
        if known:
            text = any_path.sub(lambda match: trimmed[known[(match.lastindex or 1) - 1]], text)
        return _WORKSPACE_FOLDER.sub(r"\1", without_known(text))

    def walk(item: Json) -> Json:
        if isinstance(item, str):
            return clean(item)
        if isinstance(item, list | tuple):
            return [walk(child) for child in item]
        if not isinstance(item, dict):
            return item
        result = {}
        for key, child in item.items():
            name = stem = walk(key)
            count = 1
            while name in result:  # two keys may become one, and neither value may be lost
                count += 1
                name = f"{stem} ({count})"
            result[name] = walk(child)
        return result

    return walk(value)
