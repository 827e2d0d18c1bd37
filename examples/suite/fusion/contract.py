from typing import Protocol

from conformance import Value


class Fuser(Protocol):
    def fuse(self, rankings: list[list[str]], limit: int) -> list[str]:
        """One ranking of at most `limit` ids, made of several. In each, the best comes first."""


class Rankings(Value):
    lists: tuple[tuple[str, ...], ...]
    limit: int

    def __post_init__(self) -> None:
        if self.limit < 0 or any(len(set(ids)) < len(ids) for ids in self.lists):
            raise ValueError("the limit cannot be negative, and a ranking names an id once")
