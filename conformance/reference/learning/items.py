"""What makes an item fit to record."""

import re
from typing import TypeGuard

from conformance.contracts.learning import IDENTITY_KEYS
from conformance.contracts.values import Json

# JavaScript's whitespace, so that both cores take the same items: U+FEFF is blank, U+001C and U+0085 are not.
_NOT_BLANK = re.compile(r"[^\s\ufeff]|[\x1c-\x1f\x85]")


class InvalidItem(TypeError):
    """The item was not recorded. A TypeError, as in dsh-learning-bundle."""


def validate(item: Json) -> None:
    _need(isinstance(item, dict), "an item must be an object")
    _need(_has_text(item.get("statement")), "statement must be a string that is not blank")
    _need(is_name(item.get("profileId")), "profileId must be a non-empty string")
    scope = item.get("scope")
    level = scope.get("level") if isinstance(scope, dict) else None
    _need(level in ("profile", "workspace", "session"), "scope.level must be profile, workspace or session")
    for own_level, key in IDENTITY_KEYS.items():
        if level == own_level or scope.get(key) is not None:
            _need(is_name(scope.get(key)), f"scope.{key} must be a non-empty string")
    trigger = item.get("trigger")
    groups = trigger.get("keywordGroups") if isinstance(trigger, dict) else None
    filled = _all_of(groups, list) and bool(groups) and all(groups)
    _need(filled, "trigger.keywordGroups must be lists of terms, none empty")
    keywords = (term for group in groups or () for term in group)
    _need(all(map(_has_text, keywords)), "a keyword must be a string that is not blank")
    for key in ("exclusions", "overrideTerms"):
        terms = trigger.get(key)
        _need(terms is None or _all_of(terms, str | None), f"trigger.{key} must be a list of strings")
    _need(item.get("id") is None or is_name(item["id"]), "id must be a non-empty string")


def is_name(value: object) -> TypeGuard[str]:
    return isinstance(value, str) and value != ""


def _has_text(value: object) -> bool:
    return isinstance(value, str) and _NOT_BLANK.search(value) is not None


def _all_of(values: object, kind: Json) -> TypeGuard[list[Json]]:
    return isinstance(values, list) and all(isinstance(value, kind) for value in values)


def _need(condition: bool, message: str) -> None:
    if not condition:
        raise InvalidItem(message)
