"""What the `WSR_*=` records share."""

import json
import re
from typing import Annotated

from msgspec import Meta

from conformance.contracts.values import Foreign, JsonObject, Value
from conformance.engine import codec
from conformance.engine.errors import UsageError
from conformance.suites.retrieval.record import size
from conformance.suites.retrieval.replies import Status
from conformance.tiers.a3s.in_worker import State
from conformance.tiers.outcome import SubjectFailed

INDEX_FIGURES = ("eligibleFiles", "indexedFiles", "indexedChunks", "vectorRecords", "vectorBytes")
Count = Annotated[int, Meta(ge=0, le=2**53)]
# A fixture puts this in every file that must not reach the provider.
SENTINEL = "NON_TEXT_ASSET_SENTINEL"
# What some readers take for the end of a line, and what UTF-8 cannot hold.
_UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")


class Counters(Foreign, rename="camel"):
    """What a record's gates read of `counters`."""

    document_requests: Count
    non_text_inputs: Count


class Stages(Value):
    """A session's states."""

    opened: State
    ready: State
    closed: State

    def times(self) -> JsonObject:
        opened, ready, closed = (state.elapsed_ms for state in (self.opened, self.ready, self.closed))
        return {"sessionConstructionMs": opened, "indexReadyMs": ready, "closeMs": closed}


def record_line(name: str, value: JsonObject) -> str:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    return f"{name}=" + _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def figures(source: object, *keys: str) -> JsonObject:
    """The attributes that these keys of a record stand for."""
    return {key: getattr(source, re.sub("[A-Z]", lambda found: f"_{found[0].lower()}", key)) for key in keys}


def counters(state: State) -> JsonObject:
    """What the provider was sent, by the kit's count. A request that mixes the two kinds counts as both."""
    requests = state.requests
    texts = [each.text for request in requests for each in request.inputs]
    documents = sum(len(request.documents) for request in requests)
    return {
        "requests": len(requests),
        "documentRequests": sum(bool(request.documents) for request in requests),
        "queryRequests": sum(len(request.documents) < len(request.inputs) for request in requests),
        "documentInputs": documents,
        "queryInputs": len(texts) - documents,
        "inputBytes": sum(map(size, texts)),
        "nonTextInputs": sum(SENTINEL in text for text in texts),
    }


def batching(status: Status) -> JsonObject:
    """The engine's own count; empty if it keeps none."""
    return {re.sub(r"_(.)", lambda found: found[1].upper(), key): n for key, n in (status.batching or {}).items()}


def check_batching(status: Status, kind: type) -> None:
    """`kind` is what a record needs of it. Left to the record's reader, the subject's fault would be bad input."""
    try:
        codec.decode(batching(status), kind, "the status's batching")
    except UsageError as error:
        raise SubjectFailed(str(error)) from None
