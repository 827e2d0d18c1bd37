"""Reading files as people save them, and writing them atomically."""

import functools
import hashlib
import json
import math
import os
import re
import shutil
import stat
import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import webencodings

from conformance.contracts.values import Json, JsonObject
from conformance.engine.errors import UsageError

MAX_FILE_BYTES = 256 * 2**20
MAX_DEPTH = 100
MAX_DIGITS = 30
_SURROGATE = re.compile("[\ud800-\udfff]")
_TOO_LARGE = 10**MAX_DIGITS
# Under these keys, reports and evidence keep what a subject gave or was asked, however odd its numbers are.
_AS_GIVEN = frozenset({"observed", "details", "evidence", "metadata", "where"})
# A shell's `|` and `<( )`. They have a writer from the start; a named pipe may never get one.
_PIPED = ("/dev/stdin", "/dev/fd/", "/proc/self/fd/")

Key = str | int


def decode_text(data: bytes) -> str:
    """UTF-8, or the UTF-16 that PowerShell's redirection writes; a byte order mark is dropped."""
    return str(webencodings.decode(data, "utf-8", "strict")[0])


def read_bytes(path: Path) -> bytes:
    try:
        status = path.stat()
        if stat.S_ISREG(status.st_mode):
            data = _head(path) if status.st_size <= MAX_FILE_BYTES else None
        elif stat.S_ISFIFO(status.st_mode) and str(path).startswith(_PIPED):
            data = _drained(path, status.st_ino)
        else:
            what = "a folder" if stat.S_ISDIR(status.st_mode) else "a named pipe or a device"
            raise UsageError(f"{path}: cannot be read: it is {what}; give a file")
    except (OSError, ValueError) as error:
        raise UsageError(f"{path}: cannot be read: {getattr(error, 'strerror', error)}") from None
    if data is None or len(data) > MAX_FILE_BYTES:
        raise UsageError(f"{path}: larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
    return data


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MAX_FILE_BYTES + 1)


@functools.cache
def _drained(path: Path, inode: int) -> bytes:
    """A pipe gives its content once, and a file is read both to learn its kind and as that kind."""
    return _head(path)


def read_text(path: Path) -> str:
    try:
        return decode_text(read_bytes(path))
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

    try:
        # Python refuses some thousands of digits without saying where they are.
        value = json.loads(text, object_pairs_hook=unique, parse_int=lambda digits: int(digits[:1000]))
    except json.JSONDecodeError as error:
        cause = f"line {error.lineno}, column {error.colno}: {error.msg}" if text.strip() else "it is empty"
        raise UsageError(f"{place}: not valid JSON: {cause}") from None
    except RecursionError:
        raise _too_deep(place) from None
    check_values(value, place)
    return value


def check_values(value: Json, place: str, keys: tuple[Key, ...] = ()) -> None:
    """Refuse what parsers let through and nothing here can use: NaN, huge numbers, TOML's dates, deep nesting."""
    if isinstance(value, dict | list):
        if len(keys) >= MAX_DEPTH:
            raise _too_deep(place)
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if not isinstance(item, str):
                check_values(item, place, (*keys, key))
    elif (cause := _unusable(value)) and _AS_GIVEN.isdisjoint(keys):
        raise UsageError(f"{place}: {place_of(keys) or 'the value'} {cause}")


def _unusable(value: object) -> str | None:
    if isinstance(value, float) and not math.isfinite(value):
        return f"is {json.dumps(value)}; give a finite number"
    if isinstance(value, int | float):
        return f"has more digits than the limit of {MAX_DIGITS}" if abs(value) >= _TOO_LARGE else None
    return None if isinstance(value, str | None) else f"is the date or time {value}; if it is text, put it in quotes"


def _too_deep(place: str) -> UsageError:
    return UsageError(f"{place}: nested deeper than the limit of {MAX_DEPTH} levels")


def place_of(keys: Sequence[Key]) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).removeprefix(".")


def json_text(value: Json) -> str:
    """Indented and readable. Lone surrogates are escaped, since UTF-8 cannot hold them."""
    text = json.dumps(value, indent=2, ensure_ascii=False)
    return _SURROGATE.sub(lambda match: f"\\u{ord(match[0]):04x}", text) + "\n"


def short_hash(value: Json) -> str:
    """For a file name that follows from the content."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:8]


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
            with suppress(OSError):  # there may be no old file, and some disks keep no modes
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except (OSError, ValueError, RuntimeError) as error:  # a NUL in the name, and a loop of links
        raise UsageError(f"{path}: cannot be written: {getattr(error, 'strerror', error)}") from None


@contextmanager
def locked(path: Path, seconds: float, busy: str) -> Iterator[None]:
    """Keep other runs from changing a file. `busy` is the error if one still holds it after these seconds."""
    from filelock import FileLock, Timeout

    target = Path(os.path.realpath(path))
    try:
        held = FileLock(target.with_name(f".{target.name}.lock")).acquire(timeout=seconds)
    except Timeout:
        raise UsageError(f"{path}: {busy}") from None
    except OSError as error:
        raise UsageError(f"{path}: cannot be written: {error.strerror}") from None
    with held:
        yield


def shipped(folder: str) -> Path:
    """A data folder that comes with the kit: inside a wheel, or beside the package in a checkout."""
    package = Path(__file__).resolve().parent.parent
    packed = package / "_data" / folder
    return packed if packed.is_dir() else package.parent / folder
