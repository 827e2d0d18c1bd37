"""What a core answered in one case, as it stands, for callers that judge it by rules of their own."""

from conformance.contracts.values import JsonObject, Value
from conformance.suites.learning.events import Adopted, Delivered, History, Recalled, Recorded


class Answer(Value):
    items: tuple[JsonObject, ...]
    # Built only if something was recalled.
    message: JsonObject | None = None


class Answers(Value):
    # One for each step of its kind, in order. None is a refusal.
    recorded: tuple[JsonObject | None, ...]
    recalls: tuple[Answer, ...]
    # What `get` gave after each adoption.
    adopted: tuple[JsonObject | None, ...]
    reconstruction: JsonObject


def answers(history: History) -> Answers:
    events = history.events
    messages = {event.number: event.message for event in events if isinstance(event, Delivered)}
    return Answers(
        tuple(event.accepted for event in events if isinstance(event, Recorded)),
        tuple(Answer(tuple(event.got), messages.get(event.number)) for event in events if isinstance(event, Recalled)),
        tuple(event.fetched for event in events if isinstance(event, Adopted)),
        history.reconstruction,
    )
