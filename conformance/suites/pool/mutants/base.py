"""What the pool mutants are made from."""

from collections.abc import Mapping
from urllib.parse import urlsplit

from conformance.contracts.values import Json, JsonObject
from conformance.reference import pool as reference

Route = Mapping[str, Json]


class Faulty(reference.Pool):
    """The reference's pool, which also opens pools of its own class and keeps their routes."""

    def __init__(self, route: Route | None = None) -> None:
        if route is not None:
            sound = reference.open_pool(route)
            super().__init__(sound.identity, sound.size)
            self.route, self.url = route, urlsplit(route["base_url"])
            self.opened()

    def open_pool(self, route: Route) -> "Faulty":
        return type(self)(route)

    def opened(self) -> None:
        """For a fault on opening."""

    def identify(self, **fields: str) -> None:
        self.identity = reference.identity(reference.identity_fields(self.route) | fields)

    def health(self) -> JsonObject:
        self.edit(health := super().health())
        return health

    def edit(self, health: JsonObject) -> None:
        """For a fault in the snapshot."""
