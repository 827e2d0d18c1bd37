"""A memory case: steps on one store. Unless told otherwise, each write has a text of its own, by which it is traced."""

import copy
from collections.abc import Mapping, Sequence
from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from conformance.contracts.values import Json, JsonObject, Value
from conformance.engine.limits import MAX_GENERATED, MAX_STEPS, MAX_WRITTEN_BYTES, check_total
from conformance.stateful.steps import Step
from conformance.suites.memory.texts import Script, sentence_for, text_for

MAX_TEXT_LENGTH = 100_000
MAX_FILL = 5000
# Keys under which stores keep an item's text or id, beside the caller's own metadata.
OwnField = Literal["text", "content", "data", "id", "key", "metadata", "memory", "hash", "created_at", "embedding"]
# What a filter may ask for.
Label = str | bool | int | float | list[Json] | JsonObject
# In a text, this stands for the step's own word.
WORD = "{}"
WILDCARD = "*"
NOTE = "remark"
FIRST_NOTE = f"{NOTE}0"


class Call(Step, kw_only=True):
    # Use the method's async twin, such as `aput`, where the store has one.
    awaited: bool = False

    @property
    def verb(self) -> str:
        return str(self.__struct_config__.tag)


class Scoped(Call):
    scope: str

    def texts(self, number: int, earlier: Mapping[int, Sequence[str]]) -> list[str]:
        """Those that it writes. `earlier` holds the texts that each item has been given."""
        copied = earlier.get(self.like) if isinstance(self, Put | Fill) and self.like is not None else None
        if isinstance(self, Fill):
            return [copied[-1] if copied else text_for(number, serial) for serial in range(self.count)]
        if isinstance(self, Rank):
            return [sentence_for(number, serial, self.alike) for serial in range(3)]
        return [copied[-1] if copied else self.text_at(number)] if isinstance(self, Write) else []


class Write(Scoped, kw_only=True):
    # Pass metadata that names, under this key, this other scope as the owner.
    claims: tuple[str, str] | None = None
    index: bool = True
    # Pass metadata under the name of one of the item's own fields.
    shadows: OwnField | None = None
    text: Annotated[str, Meta(pattern=r"\{\}")] = WORD
    # Put other words before the text, up to this many characters.
    length: Annotated[int, Meta(ge=0, le=MAX_TEXT_LENGTH)] = 0
    # The letters of the step's own word.
    script: Script = "latin"
    # Pass metadata with these values, and with a word of its own by which it is traced.
    notes: tuple[Json, ...] | None = None
    # The store's embedder raises during this write, where the kit supplies it.
    embedder_fails: bool = False

    def text_at(self, number: int) -> str:
        before = (f"{text_for(number, serial + 1)} " for serial in range(self.length // 9))
        return "".join(before) + self.text.replace(WORD, text_for(number, 0, self.script))

    def noted(self, number: int) -> JsonObject:
        if self.notes is None:
            return {}
        return {NOTE: text_for(number, -1)} | {f"{NOTE}{place}": value for place, value in enumerate(self.notes)}

    def options(self, number: int) -> JsonObject:
        metadata = copy.deepcopy(self.noted(number))
        metadata |= dict([self.claims] if self.claims else []) | ({self.shadows: "other"} if self.shadows else {})
        options: JsonObject = {"metadata": metadata} if metadata else {}
        return options | ({} if self.index else {"index": False})


class Put(Write):
    # The number by which later steps name this item, from whatever scope.
    item: int
    key: str
    # Write the text that this other item was last given.
    like: int | None = None


class Update(Write):
    item: int


class Fill(Scoped):
    count: Annotated[int, Meta(ge=1, le=MAX_FILL)]
    like: int | None = None


class Rank(Scoped):
    """Put three texts of several words, and search for each."""

    # They have a word in common.
    alike: bool = False


class Get(Scoped):
    item: int


class Search(Scoped):
    """Search for the texts that the item has had, or for `query`."""

    item: int
    query: str | None = None


class Delete(Scoped):
    item: int


class Clear(Scoped):
    pass


class Reopen(Scoped):
    """Close the whole store, and open it again."""


class Tamper(Scoped):
    """Change what the store was given for the item, and what it returns, and see whether the item changes."""

    item: int


class Pages(Scoped):
    """List the scope page by page."""

    limit: Annotated[int, Meta(ge=1, le=MAX_FILL)] = 1


class Where(Scoped, kw_only=True):
    """It takes the items whose metadata has this value under this key."""

    value: Label
    key: str = FIRST_NOTE


class ListWhere(Where):
    pass


class SearchWhere(Where):
    """Search for the item's text."""

    item: int


class DeleteWhere(Where):
    pass


class OtherClient(Scoped):
    """Another application writes an item of its own beside the scope's, where the library's storage can be shared."""


AnyStep = (
    Put | Update | Fill | Rank | Get | Search | Delete | Clear | Reopen | Tamper
    | Pages | ListWhere | SearchWhere | DeleteWhere | OtherClient
)  # fmt: skip


class Steps(Value):
    steps: Annotated[tuple[AnyStep, ...], Meta(max_length=MAX_STEPS)]
    options: JsonObject = {}
    name_fields: ClassVar = ("scope", "key")

    def __post_init__(self) -> None:
        check_total(sum(step.count for step in self.steps if isinstance(step, Fill)), MAX_GENERATED, "items")
        check_total(sum(step.length for step in self.steps if isinstance(step, Write)), MAX_WRITTEN_BYTES, "characters")

    @property
    def scopes(self) -> list[str]:
        claimed = (step.claims[1] for step in self.steps if isinstance(step, Write) and step.claims)
        return list(dict.fromkeys([*(step.scope for step in self.steps), *claimed]))
