"""The `edit` tool."""

import os
import shutil
import tempfile
from pathlib import Path

from conformance.contracts.retrieval import RetrievalSession
from conformance.contracts.values import Json, JsonObject
from conformance.reference.retrieval.tools.result import ToolResult, checked

EDIT_SCHEMA: JsonObject = {
    "description": "Replace a piece of text in one file of the workspace.",
    "type": "object",
    "additionalProperties": False,
    "required": ["file_path", "old_string", "new_string"],
    "properties": {
        "file_path": {"type": "string", "description": "The file, relative to the workspace."},
        "old_string": {"type": "string", "minLength": 1, "description": "The exact text to replace."},
        "new_string": {"type": "string", "description": "What to put in its place."},
        "replace_all": {"type": "boolean", "description": "Without it, old_string must occur just once."},
        "dry_run": {"type": "boolean", "description": "Check the edit, but write nothing."},
        "max_replacements": {"type": "integer", "minimum": 1, "description": "Refuse if there are more matches."},
        "expected_replacements": {"type": "integer", "minimum": 1, "description": "Refuse any other number."},
    },
}


def edit(session: RetrievalSession, root: str | Path, arguments: Json) -> ToolResult:
    """Edits a file under `root`, and tells the session."""
    try:
        given = checked(arguments, EDIT_SCHEMA)
        file = _inside(Path(root).resolve(), given["file_path"])
        before, dry_run = file.read_bytes().decode(), given.get("dry_run", False)
        count = _matches(before, given)
        after = before.replace(given["old_string"], given["new_string"])
        if not dry_run:
            _replace(file, after.encode())
    except ValueError as error:
        return ToolResult(1, f"edit refused: {error}")
    except OSError as error:
        return ToolResult(1, f"edit refused: {given['file_path']}: {error.strerror}")
    if not dry_run:
        session.refresh()
    metadata = {key: given.get(key) for key in ("file_path", "expected_replacements", "max_replacements")}
    metadata |= {"before": before, "after": after, "dry_run": dry_run, "replacement_count": count}
    verb = "Would replace" if dry_run else "Replaced"
    return ToolResult(0, f"{verb} {count} occurrence{'s' * (count != 1)} in {given['file_path']}", metadata)


def _inside(root: Path, path: str) -> Path:
    file = Path(os.path.realpath(root / path))
    if not file.is_relative_to(root):
        raise ValueError(f"{path} is outside the workspace")
    if not file.is_file():
        raise ValueError(f"{path} is not a file")
    return file


def _matches(text: str, given: JsonObject) -> int:
    count = text.count(given["old_string"])
    found = f"old_string occurs {count} times in {given['file_path']}"
    if not count:
        raise ValueError(f"old_string is not in {given['file_path']}")
    if count > 1 and not given.get("replace_all"):
        raise ValueError(f"{found}; make it longer, or set replace_all")
    if count != given.get("expected_replacements", count):
        raise ValueError(f"{found}, but expected_replacements is {given['expected_replacements']}")
    if count > given.get("max_replacements", count):
        raise ValueError(f"{found}, but max_replacements is {given['max_replacements']}")
    return count


def _replace(file: Path, data: bytes) -> None:
    """In one step, so that a full disk cannot leave half a file."""
    handle, name = tempfile.mkstemp(dir=file.parent, suffix=".bin")  # which no scan will index
    try:
        with os.fdopen(handle, "wb") as draft:
            draft.write(data)
        shutil.copymode(file, name)
        Path(name).replace(file)
    finally:
        Path(name).unlink(missing_ok=True)
