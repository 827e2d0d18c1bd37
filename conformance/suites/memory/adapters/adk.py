"""Google ADK's `InMemoryMemoryService`. An item is a session of one event, and a scope is a user."""

import hashlib
from typing import Any

from conformance.engine.scratch import random_name
from conformance.suites.memory.adapters import finished
from conformance.suites.recognising import Recogniser, is_a

# Its only read is a search, so each event has a second part with a word for `list` and one for `get`.
EVERY = "everyitemword"


def word_of(key: str) -> str:
    return f"item{hashlib.sha256(key.encode()).hexdigest()[:16]}".translate(str.maketrans("0123456789", "qrstuvwxyz"))


class Store:
    def __init__(self, make: Any) -> None:
        self.service, self.app = make(), "app"

    def act_as_other_client(self, other: bool) -> None:
        self.app = "other-app" if other else "app"

    def save(self, scope: str, key: str, events: Any) -> None:
        from google.adk.sessions import Session

        finished(self.service.add_session_to_memory(Session(id=key, app_name=self.app, user_id=scope, events=events)))

    def put(self, scope: str, key: str, text: str, options: Any) -> str:
        self.write(scope, id := random_name(), text)
        return id

    def write(self, scope: str, id: str, text: str) -> None:
        from google.adk.events import Event

        content = {"role": "user", "parts": [{"text": text}, {"text": f"{EVERY} {word_of(id)}"}]}
        self.save(scope, id, [Event(id=id, author=id, content=content)])

    def get(self, scope: str, id: str) -> Any:
        return next(iter(self.search(scope, word_of(id))), None)

    def update(self, scope: str, id: str, text: str, options: Any) -> None:
        self.write(scope, id, text)  # a session that is added again replaces the old one

    def search(self, scope: str, query: str) -> Any:
        found = finished(self.service.search_memory(app_name=self.app, user_id=scope, query=query))
        return [{"id": each.author, "text": each.content.parts[0].text} for each in found.memories]

    def list(self, scope: str) -> Any:
        return self.search(scope, EVERY)

    def delete(self, scope: str, id: str) -> None:
        if hasattr(self.service, "delete_memory"):
            finished(self.service.delete_memory(app_name=self.app, user_id=scope, memory_id=id))
        else:  # early releases have no such call
            self.save(scope, id, [])

    def clear(self, scope: str) -> None:  # the service has no such call
        deleted: set[str] = set()
        while keys := {item["id"] for item in self.list(scope)} - deleted:
            deleted |= keys
            for key in keys:
                self.delete(scope, key)


# Later releases give at most ten hits, and rank them.
_DOCUMENTED = {"page_limit": 10, "list_order": "any", "finds": "words"}
RECOGNISERS = (Recogniser(is_a("google.adk", "InMemoryMemoryService"), Store, lambda _: _DOCUMENTED),)
