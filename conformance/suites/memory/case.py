"""A memory case: steps on one store. The kit gives each write a text of its own, so that any item can be traced."""

import hashlib
from typing import Annotated, Literal

from msgspec import Meta

from conformance.contracts.values import STEP_TAG, JsonObject, Value
from conformance.engine.limits import MAX_GENERATED, MAX_STEPS, check_total

Name = Annotated[str, Meta(min_length=1)]
# Keys under which stores keep an item's owner, beside the caller's own metadata.
OwnerKey = Literal["user_id", "scope", "namespace", "agent_id"]


class Step(Value, tag_field=STEP_TAG, tag=str.lower):
    scope: Name


class Write(Step, kw_only=True):
    # Pass metadata that names this other scope as the owner.
    claims: tuple[OwnerKey, Name] | None = None
    index: bool = True

    def options(self, prefix: str) -> JsonObject:
        metadata = {"metadata": {self.claims[0]: prefix + self.claims[1]}} if self.claims else {}
        return metadata | ({} if self.index else {"index": False})


class Put(Write):
    # The number by which later steps name this item, from whatever scope.
    item: int
    key: Name


class Update(Write):
    item: int


class Fill(Step):
    count: Annotated[int, Meta(ge=1, le=5000)]


class Get(Step):
    item: int


class Search(Step):
    """Search for each text that the item has had."""

    item: int


class Delete(Step):
    item: int


class Clear(Step):
    pass


AnyStep = Put | Update | Fill | Get | Search | Delete | Clear


class Steps(Value):
    steps: Annotated[tuple[AnyStep, ...], Meta(max_length=MAX_STEPS)]

    def __post_init__(self) -> None:
        check_total(sum(step.count for step in self.steps if isinstance(step, Fill)), MAX_GENERATED, "items")

    @property
    def scopes(self) -> list[str]:
        claimed = (step.claims[1] for step in self.steps if isinstance(step, Write) and step.claims)
        return list(dict.fromkeys([*(step.scope for step in self.steps), *claimed]))


def text_for(step: int, serial: int = 0) -> str:
    """One word, like no other step's."""
    return "".join(chr(ord("a") + byte % 26) for byte in hashlib.sha256(f"{step} {serial}".encode()).digest()[:8])
