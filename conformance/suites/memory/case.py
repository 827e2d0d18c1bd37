"""A memory case: steps on one store. Unless told otherwise, each write has a text of its own, by which it is traced."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Literal

from msgspec import Meta

from conformance.contracts.values import STEP_TAG, JsonObject, Value
from conformance.engine.limits import MAX_GENERATED, MAX_STEPS, MAX_WRITTEN_BYTES, check_total

MAX_TEXT_LENGTH = 100_000
Name = Annotated[str, Meta(min_length=1)]
# Keys under which stores keep an item's owner, beside the caller's own metadata.
OwnerKey = Literal["user_id", "scope", "namespace", "agent_id"]
# Keys under which they keep its text or id.
OwnField = Literal["text", "content", "data", "id", "key"]
# In a text, this stands for the step's own word.
WORD = "{}"
_OWN_WORD = re.compile("[a-z]{8}")


class Step(Value, tag_field=STEP_TAG, tag=str.lower):
    scope: Name


class Write(Step, kw_only=True):
    # Pass metadata that names this other scope as the owner.
    claims: tuple[OwnerKey, Name] | None = None
    index: bool = True
    # Pass metadata under the name of one of the item's own fields.
    shadows: OwnField | None = None
    text: Annotated[str, Meta(pattern=r"\{\}")] = WORD
    # Put other words before the text, up to this many characters.
    length: Annotated[int, Meta(ge=0, le=MAX_TEXT_LENGTH)] = 0

    def text_at(self, number: int) -> str:
        before = (f"{text_for(number, serial + 1)} " for serial in range(self.length // 9))
        return "".join(before) + self.text.replace(WORD, text_for(number))

    def options(self, prefix: str) -> JsonObject:
        metadata = {self.claims[0]: prefix + self.claims[1]} if self.claims else {}
        shadowing: JsonObject = {self.shadows: "other"} if self.shadows else {}
        options: JsonObject = {"metadata": metadata | shadowing} if metadata or shadowing else {}
        return options | ({} if self.index else {"index": False})


class Put(Write):
    # The number by which later steps name this item, from whatever scope.
    item: int
    key: Name
    # Write the text that this other item was last given.
    like: int | None = None


class Update(Write):
    item: int


class Fill(Step):
    count: Annotated[int, Meta(ge=1, le=5000)]
    like: int | None = None


class Get(Step):
    item: int


class Search(Step):
    """Search for the texts that the item has had."""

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
        check_total(sum(step.length for step in self.steps if isinstance(step, Write)), MAX_WRITTEN_BYTES, "characters")

    @property
    def scopes(self) -> list[str]:
        claimed = (step.claims[1] for step in self.steps if isinstance(step, Write) and step.claims)
        return list(dict.fromkeys([*(step.scope for step in self.steps), *claimed]))


def texts_written(step: AnyStep, number: int, earlier: Mapping[int, Sequence[str]]) -> list[str]:
    """`earlier` holds the texts that each item has been given."""
    copied = earlier.get(step.like) if isinstance(step, Put | Fill) and step.like is not None else None
    if isinstance(step, Fill):
        return [copied[-1] if copied else text_for(number, serial) for serial in range(step.count)]
    return [copied[-1] if copied else step.text_at(number)] if isinstance(step, Write) else []


def is_word(text: str) -> bool:
    """Only such a text has nothing in common with any other, so only by it can an outdated index be shown."""
    return _OWN_WORD.fullmatch(text) is not None


def queries(texts: Sequence[str]) -> list[str]:
    """Those of an item's texts that are worth a search. A store may limit the length of a query."""
    return [text for text in dict.fromkeys(texts) if is_word(text) or (text == texts[-1] and len(text) < 100)]


def text_for(step: int, serial: int = 0) -> str:
    """One word, like no other step's."""
    return "".join(chr(ord("a") + byte % 26) for byte in hashlib.sha256(f"{step} {serial}".encode()).digest()[:8])
