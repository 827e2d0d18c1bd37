"""What the adapters of a database's own client share. The kit makes the collections, and removes them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from conformance.suites.recognising import is_a
from conformance.suites.vectors.adapters.stores import Stores


@dataclass
class Database:
    """A preset makes one of these, where a user's function makes only the client."""

    # The open clients, the one in use first.
    clients: list[Any]
    # How collections are set up.
    options: dict[str, Any] = field(default_factory=dict)
    # These open another client, and end the open ones.
    connect: Callable[[], Any] | None = None
    stop: Callable[[], object] = lambda: None
    # The collections to be removed. None if the whole database goes with the case; names are then sent as they are.
    made: set[str] | None = None
    # For a database of the kit's own that outlives a case: ends the open clients, and erases all.
    erase: Callable[[], None] | None = None


def database_of(made: Any) -> Database:
    return made if isinstance(made, Database) else Database([made], made=set())


def is_client(package: str, *classes: str) -> Callable[[Any], bool]:
    return lambda made: is_a(package, *classes)(database_of(made).clients[0])


def in_pages(page: Callable[[int, int], list[Any]]) -> list[Any]:
    """`page` takes an offset and a limit. Pages grow, so that few records fill several and many take few."""
    found: list[Any] = []
    while True:
        found += (more := page(len(found), limit := 2 + 3 * len(found)))
        if len(more) != limit or limit > 100_000:
            return found


class Databases(Stores):
    # Whether two clients may be open on the same data.
    is_shared = True

    def __init__(self, make: Callable[..., Any], dimension: int) -> None:
        super().__init__(make, dimension)
        self.database = database_of(self.at("docs"))
        self.options, self.dimension = self.database.options, dimension
        self.tables: dict[str, Any] = {}
        if self.database.connect:
            self.reopen = self.restart
            if self.is_shared:
                self.second_client = self.change_client

    @property
    def client(self) -> Any:
        return self.database.clients[0]

    def at(self, collection: str) -> Any:
        """One client serves all collections."""
        self.stores[collection] = super().at("docs")
        return self.stores[collection]

    def name(self, collection: str) -> str:
        return collection if self.database.made is None else f"{self.prefix}_{collection}"

    def table(self, collection: str) -> Any:
        if collection not in self.tables:
            if self.database.made is not None:
                self.database.made.add(self.name(collection))
            self.tables[collection] = self.open(self.client, self.name(collection))
        return self.tables[collection]

    def open(self, client: Any, name: str) -> Any:
        """The collection, which is made if it does not exist."""
        raise NotImplementedError

    def remove(self, name: str) -> None:
        raise NotImplementedError

    def clear(self, collection: str) -> None:
        self.table(collection)
        self.remove(self.name(collection))
        del self.tables[collection]

    def library_calls(self, collection: str, job: str) -> list[str]:
        return [
            each for each in super().library_calls(collection, job) if self.database.connect or "another" not in each
        ]

    def offers(self, collection: str, method: str) -> bool:
        return hasattr(self.client, method) or hasattr(self.table(collection), method)

    def other_client(self) -> Any:
        assert self.database.connect
        if not self.database.clients[1:]:
            self.database.clients.append(self.database.connect())
        return self.database.clients[1]

    def change_client(self) -> None:
        assert self.database.connect
        self.tables.clear()
        self.database.clients.insert(0, self.database.connect())

    def restart(self) -> None:
        self.database.stop()
        self.database.clients.clear()
        self.change_client()

    def close(self) -> None:
        made = self.database.made or set()
        try:
            if own := {name for name in made if name.startswith(self.prefix)}:
                for name in own.intersection(self.names(self.client)):  # it may have refused a name
                    self.remove(name)
                made -= own
        finally:
            super().close()

    @staticmethod
    def names(client: Any) -> list[str]:
        """Of all its collections."""
        raise NotImplementedError
