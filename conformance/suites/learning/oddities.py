"""Which items a core may refuse. If it accepts one, the contract holds for it."""

import re

from conformance.contracts.values import Json
from conformance.suites.learning.case import Record

_PLAIN_NAME = re.compile(r"(?!__)[\w/][\w/-]*(?<!/)")


def malformed(step: Record) -> bool:
    """Something other than a list stands where a list of terms belongs."""
    return any(terms is not None and not isinstance(terms, list | tuple) for terms in _optional_lists(step))


def outside_contract(step: Record) -> bool:
    """A field that every item needs is missing or blank, or a list or term is of the wrong type."""
    if malformed(step) or not (step.keyword_groups and all(step.keyword_groups)):
        return True
    texts = [step.statement, step.profile_id, *_own_identity(step), *_terms(step)]
    texts += [] if step.id is None else [step.id]
    return not all(isinstance(text, str) and text.replace("\ufeff", "").strip() for text in texts)


def plain(step: Record) -> bool:
    """No core has a reason to refuse this item, as long as its id is new."""
    scope = step.scope
    own = _own_identity(step)
    named = [identity for identity in (scope.workspace_id, scope.session_id) if identity is not None]
    names = [step.profile_id, *own, *([] if step.id is None else [step.id])]
    if malformed(step) or own != named or set(step.extra) - {"surface"}:
        return False
    return (
        all(name and _PLAIN_NAME.fullmatch(name) for name in names)
        and bool(step.keyword_groups)
        and all(step.keyword_groups)
        and all(isinstance(text, str) and re.search(r"\w", text) for text in (step.statement, *_terms(step)))
    )


def terms_of(value: Json) -> list[str]:
    """What a list of terms means, however it was given."""
    return [term for term in (value if isinstance(value, list | tuple) else [value]) if isinstance(term, str) and term]


def _own_identity(step: Record) -> list[str | None]:
    return {"profile": [], "workspace": [step.scope.workspace_id], "session": [step.scope.session_id]}[step.scope.level]


def _terms(step: Record) -> list[Json]:
    return [term for terms in (*step.keyword_groups, *_optional_lists(step)) for term in terms or ()]


def _optional_lists(step: Record) -> tuple[Json, Json]:
    return step.exclusions, step.override_terms
