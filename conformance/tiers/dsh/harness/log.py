"""dsh's durable session log."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from conformance.contracts.values import JsonObject
from conformance.tiers.messages import at


def find_log(home: Path) -> Path | None:
    """The run's own log. Those of its subagents name a parent."""
    logs = sorted(home.glob("sessions/*/*/session*.jsonl.zstd"))
    return next((log for log in logs if (events := read_log(log)) and not events[0].get("parentSession")), None)


def read_log(path: Path) -> list[JsonObject]:
    """The header and the events. A log that a kill has torn gives those before the tear."""
    import zstandard

    data, events = bytearray(), []
    with path.open("rb") as file, suppress(zstandard.ZstdError):
        reader = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
        while block := reader.read1():
            data += block
    with suppress(ValueError, RecursionError):
        for line in filter(bytearray.strip, data.splitlines()):
            if not isinstance(event := json.loads(line), dict):
                break
            events.append(event)
    return events


def returned_model(events: Sequence[JsonObject]) -> str | None:
    """The id that the server gave. dsh logs it apart only where it is not the one that was asked for."""
    for event in reversed(events):
        if event.get("type") == "assistant/message":
            source = at(event, "data", "message", "source")
            model = at(source, "replayState", "response", "responseModel") or at(source, "model")
            return model if isinstance(model, str) else None
    return None
