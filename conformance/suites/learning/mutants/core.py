"""The reference learning core, with a seam for each part that a mutant replaces."""

from collections.abc import Callable, Sequence

from conformance.contracts.values import Json, JsonObject
from conformance.engine.mutant import Maker, mutant
from conformance.reference import learning
from conformance.reference.learning import Recall, Store
from conformance.reference.learning.terms import Prompt


class Core:
    def __init__(self, store: type[Store] = Store, recall: type[Recall] = Recall) -> None:
        self.create_learning_store, self.recall = store, recall

    def recall_learning(self, items: Sequence[Json], prompt: str | None, **caller: str | None) -> list[JsonObject]:
        return self.recall(Prompt(prompt or ""), **caller).select(items)

    def build_learning_message(self, recalled: Sequence[JsonObject], lane: str | None) -> JsonObject:
        return learning.build_learning_message(recalled, lane)

    def reconstruct_learning_delivery(self, events: Sequence[Json]) -> JsonObject:
        return learning.reconstruct_learning_delivery(events)


def part_mutant(name: str, check: str, **other_parts: Json) -> Callable[[Maker], Maker]:
    """Register the core that has this subclass of `Store` or `Recall`."""

    def register(part: Maker) -> Maker:
        seam = "store" if isinstance(part, type) and issubclass(part, Store) else "recall"
        parts: JsonObject = other_parts | {seam: part}
        core = Core(**parts)
        core.__doc__ = part.__doc__
        mutant(name, check)(core)
        return part

    return register
