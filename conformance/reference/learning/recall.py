"""Recall: which adopted items apply to this caller and this prompt."""

from collections.abc import Sequence
from dataclasses import dataclass

from conformance.contracts.learning import ACTIVE, IDENTITY_KEYS
from conformance.contracts.values import Json, JsonObject
from conformance.reference.learning.items import is_name
from conformance.reference.learning.terms import Prompt


@dataclass(frozen=True)
class Recall:
    """One caller's question, with a method for each condition. Entries that are not sound items never apply."""

    prompt: Prompt
    profile_id: str | None
    workspace_id: str | None
    session_id: str | None

    def select(self, items: Sequence[Json]) -> list[JsonObject]:
        return [item for item in items if isinstance(item, dict) and self.applies(item)]

    def applies(self, item: JsonObject) -> bool:
        scope, trigger = item.get("scope"), item.get("trigger")
        return (
            isinstance(scope, dict)
            and isinstance(trigger, dict)
            and self.adopted(item)
            and self.owned(item)
            and self.in_scope(scope)
            and self.triggered(trigger.get("keywordGroups"))
            and not self.excluded(terms(trigger.get("exclusions")))
            and not self.overridden(terms(trigger.get("overrideTerms")))
        )

    def adopted(self, item: JsonObject) -> bool:
        return item.get("lifecycle") == ACTIVE

    def owned(self, item: JsonObject) -> bool:
        return self.same(item.get("profileId"), self.profile_id)

    def in_scope(self, scope: JsonObject) -> bool:
        """Every identity that the scope names must be the caller's, since the delivery record will show it."""
        level = scope.get("level")
        callers = {"workspace": self.workspace_id, "session": self.session_id}
        return level in ("profile", *IDENTITY_KEYS) and all(
            self.same(scope.get(key), callers[own_level])
            for own_level, key in IDENTITY_KEYS.items()
            if level == own_level or is_name(scope.get(key))
        )

    def same(self, identity: object, callers: str | None) -> bool:
        return is_name(identity) and identity == callers

    def triggered(self, groups: Json) -> bool:
        return isinstance(groups, list) and bool(groups) and all(any(map(self.has, terms(group))) for group in groups)

    def has(self, keyword: str) -> bool:
        return self.prompt.has(keyword)

    def excluded(self, exclusions: list[str]) -> bool:
        return any(exclusion.lower() in self.prompt.lower for exclusion in exclusions)

    def overridden(self, alternatives: list[str]) -> bool:
        return any(map(self.prompt.names, alternatives))


def recall_learning(
    items: Sequence[Json],
    prompt: str | None,
    profile_id: str | None,
    workspace_id: str | None = None,
    session_id: str | None = None,
) -> list[JsonObject]:
    """The items that apply, whole and in their order."""
    return Recall(Prompt(prompt or ""), profile_id, workspace_id, session_id).select(items)


def terms(value: Json) -> list[str]:
    """Another core may have stored a lone string, or junk, where a list belongs."""
    return [term for term in (value if isinstance(value, list) else [value]) if is_name(term)]
