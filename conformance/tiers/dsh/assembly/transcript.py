"""The stored form of an assembly. It holds what was observed, and no verdict."""

from pathlib import Path
from typing import Literal

from conformance.contracts.values import JsonObject, Value
from conformance.engine import codec
from conformance.engine.files import json_text, write_text
from conformance.tiers.dsh.assembly.plan import Plan


class Arm(Value):
    id: str
    command: tuple[str, ...]
    # None if the deadline ended it.
    exit_status: int | None
    stdout: str
    duration_ms: int
    session_file: str | None
    # The log's header and the events that matter, in their order.
    events: tuple[JsonObject, ...]
    # The item as the subject's store held it at pre-step.
    stored: JsonObject | None = None
    # Kept only if dsh failed.
    stderr: str = ""
    subject_failure: str | None = None


class Transcript(Value):
    schema_version: Literal[1]
    kind: Literal["dsh-assembly"]
    provenance: Literal["scripted"]
    dsh_version: str
    dsh_commit: str | None
    plan: Plan
    arms: tuple[Arm, ...]


def write_transcript(path: Path, transcript: Transcript) -> None:
    write_text(path, json_text(codec.encode(transcript)))
