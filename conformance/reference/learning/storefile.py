"""The store's file: read as people save it, replaced whole and atomically, and never rewritten unless understood."""

import json
import os
import shutil
import stat
from pathlib import Path

import msgspec
import webencodings

from conformance.contracts.learning import STORE_SCHEMA_VERSION
from conformance.contracts.values import Json, JsonObject


class StoreError(ValueError):
    """The file is not a store that this core understands. It was left as it is."""


def read_store(path: Path) -> JsonObject:
    """The whole document, with any keys and entries that this core has no use for."""
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise StoreError(f"{path}: it is a folder, a pipe or a device; give a file")
        data = path.read_bytes()
    except FileNotFoundError:
        data = b""
    try:
        text, _ = webencodings.decode(data, "utf-8", "strict")
        document = json.loads(text, object_pairs_hook=_unique, parse_constant=_not_json) if text.strip() else []
    except UnicodeDecodeError as error:
        raise StoreError(f"{path}: byte {error.start} is not valid {error.encoding}; save the file as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise StoreError(f"{path}: not valid JSON: {error}") from None
    if isinstance(document, list):
        document = {"items": document}
    if not isinstance(document, dict) or not isinstance(document.get("items"), list):
        raise StoreError(f'{path}: not a learning store; expected an object with a list under "items"')
    version = document.get("schemaVersion", STORE_SCHEMA_VERSION)
    if version != STORE_SCHEMA_VERSION or isinstance(version, bool):
        raise StoreError(f"{path}: schemaVersion is {version!r}; this core reads {STORE_SCHEMA_VERSION}, so upgrade it")
    return {"schemaVersion": STORE_SCHEMA_VERSION} | document


def write_store(path: Path, document: JsonObject) -> None:
    """The caller holds the lock, so one name serves for the draft, and a killed writer's draft is reused."""
    data = _indented(path, document) + b"\n"
    draft = path.with_name(f".{path.name}.tmp")
    try:
        with draft.open("wb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    if os.name == "posix":  # the rename itself must survive a power cut
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _indented(path: Path, document: JsonObject) -> bytes:
    try:
        text = json.dumps(document, ensure_ascii=False, allow_nan=False)
    except ValueError:
        raise StoreError(f"{path}: it holds a number that is too large to be written back; make it a string") from None
    try:
        return msgspec.json.format(text.encode(), indent=2)  # several times quicker than json's own indenting
    except UnicodeEncodeError:  # only an escape can hold a lone surrogate
        return json.dumps(document, indent=2).encode()


def _not_json(word: str) -> None:
    raise ValueError(f"it holds {word}; give a finite number")


def _unique(pairs: list[tuple[str, Json]]) -> JsonObject:
    if len(found := dict(pairs)) < len(pairs):
        keys = [key for key, _ in pairs]
        raise ValueError(f'the key "{next(key for key in keys if keys.count(key) > 1)}" is given twice in one object')
    return found
