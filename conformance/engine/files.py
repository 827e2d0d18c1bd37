"""Reading files as people save them, and writing them atomically."""

import codecs
import json
import os
import re
import uuid
from collections import Counter
from pathlib import Path

from conformance.contracts.values import Json, JsonObject
from conformance.engine.errors import UsageError

MAX_FILE_BYTES = 256 * 2**20
MAX_DEPTH = 100
_SURROGATE = re.compile("[\ud800-\udfff]")


def decode_text(data: bytes) -> str:
    """UTF-8, or the UTF-16 that PowerShell's redirection writes; a byte order mark is dropped."""
    return data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise UsageError(f"{path}: larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
        return decode_text(data)
    except OSError as error:
        raise UsageError(f"{path}: cannot be read: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{path}: line {line} is not valid {error.encoding.upper()}; save the file as UTF-8") from None


def read_json(path: Path) -> Json:
    return parse_json(read_text(path), str(path))


def parse_json(text: str, place: str) -> Json:
    def unique(pairs: list[tuple[str, Json]]) -> JsonObject:
        if len(found := dict(pairs)) < len(pairs):
            [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
            raise UsageError(f'{place}: the key "{key}" is given twice in one object; keep one')
        return found

    too_deep = UsageError(f"{place}: nested deeper than the limit of {MAX_DEPTH} levels")
    try:
        value = json.loads(text, object_pairs_hook=unique)
    except json.JSONDecodeError as error:
        cause = f"line {error.lineno}, column {error.colno}: {error.msg}" if text.strip() else "it is empty"
        raise UsageError(f"{place}: not valid JSON: {cause}") from None
    except ValueError as error:
        raise UsageError(f"{place}: not valid JSON: {error}") from None
    except RecursionError:
        raise too_deep from None
    level = [value]
    for _ in range(MAX_DEPTH):
        nested = [item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list)]
        if not (level := [child for children in nested for child in children]):
            return value
    raise too_deep


def json_text(value: Json) -> str:
    """Indented and readable. Lone surrogates are escaped, since UTF-8 cannot hold them."""
    text = json.dumps(value, indent=2, ensure_ascii=False)
    return _SURROGATE.sub(lambda match: f"\\u{ord(match[0]):04x}", text) + "\n"


def write_text(path: Path, text: str) -> None:
    """Readers see the old content or the new, never a part of either."""
    data = text.encode("utf-8", "backslashreplace")
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)  # a pipe or a device such as /dev/stdout must not be replaced
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
        try:
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise UsageError(f"{path}: cannot be written: {error.strerror}") from None


def shipped(folder: str) -> Path:
    """A data folder that comes with the kit: inside a wheel, or beside the package in a checkout."""
    package = Path(__file__).resolve().parent.parent
    packed = package / "_data" / folder
    return packed if packed.is_dir() else package.parent / folder
