"""The model that recall is judged against: for each item and question, must it be recalled, must it not, or either?"""

import posixpath
from collections.abc import Iterator
from enum import Enum

from conformance.contracts.learning import IDENTITY_KEYS
from conformance.contracts.values import JsonObject, Value
from conformance.engine.display import show
from conformance.suites.learning.case import Recall, Record
from conformance.suites.learning.events import Adopted, History, Recalled, Recorded
from conformance.suites.learning.oddities import terms_of


class Bar(Enum):
    """A reason to withhold an item, the gravest first. The value names the situation in which it is the only one."""

    CANDIDATE = "a candidate's prompt was asked"
    SCOPE = "another identity asked"
    KEYWORD = "a neighbouring prompt was asked"
    EXCLUSION = "an exclusion was named"
    OVERRIDE = "an alternative was named"
    SPELLING = "an alternative was named in another spelling"
    STRAY_IDENTITY = "a scope's second identity was refused or dropped, or another one asked"


class Reason(Value):
    # None where a core may go either way.
    bar: Bar | None
    kind: str = ""
    words: str = ""


_EITHER = Reason(None)


class Decision(Value):
    """What the core decided for one item on one question, and what the model makes of it."""

    number: int
    # The step that recorded it. Shrinking may give two items one number, but never one step.
    recorded: int
    item: Record
    recalled: bool
    reasons: tuple[Reason, ...]

    @property
    def against(self) -> Reason | None:
        return next((reason for reason in self.reasons if reason.bar), None)

    @property
    def due(self) -> bool:
        return not self.reasons


def decisions(history: History) -> Iterator[Decision]:
    drafts: dict[str, Recorded] = {}
    adopted: set[str] = set()
    for event in history.events:
        if isinstance(event, Recorded) and (accepted := event.accepted):
            drafts[accepted["id"]] = event
            adopted.discard(accepted["id"])
        elif isinstance(event, Adopted):
            adopted.add(event.item_id)
        elif isinstance(event, Recalled) and not event.error:
            got = {item["id"] for item in event.got}
            for item in event.given:
                if draft := drafts.get(item["id"]):
                    reasons = _reasons(draft.step, item, item["id"] in adopted, event.step)
                    yield Decision(event.number, draft.number, draft.step, item["id"] in got, tuple(reasons))


def _same_place(workspace: str, other: str) -> bool:
    """Two spellings of one path, such as `/r` and `/r/`. A core may tell them apart or not."""
    return posixpath.normpath(workspace) == posixpath.normpath(other)


def _reasons(draft: Record, stored: JsonObject, adopted: bool, question: Recall) -> Iterator[Reason]:
    if not adopted:
        yield Reason(Bar.CANDIDATE, "candidate", "it was never adopted")
    strays = []
    for level, own, callers in (
        ("profile", draft.profile_id, question.profile_id),
        ("workspace", draft.scope.workspace_id, question.workspace_id),
        ("session", draft.scope.session_id, question.session_id),
    ):
        words = f"its {level} is {show(own)} and the caller's is {show(callers)}"
        if own and own == callers:
            if level == "workspace" and _stored_identity(stored, level) != own:
                yield _EITHER  # the core tidied the path
        elif own and callers and level == "workspace" and _same_place(own, callers):
            yield _EITHER
        elif level in ("profile", draft.scope.level):
            yield Reason(Bar.SCOPE, level, words)
        elif own is not None:
            strays.append(Reason(Bar.STRAY_IDENTITY, level, words) if _stored_identity(stored, level) else _EITHER)
    yield from _prompt_reasons(draft, question.prompt or "")
    yield from strays


def _stored_identity(item: JsonObject, level: str) -> object:
    scope = item.get("scope")
    return scope.get(IDENTITY_KEYS[level]) if isinstance(scope, dict) else None


def _prompt_reasons(draft: Record, prompt: str) -> Iterator[Reason]:
    from conformance.suites.learning import mentions  # its patterns are slow to compile, and every command loads this

    for group in map(terms_of, draft.keyword_groups or ((),)):
        if any(mentions.standalone(term, prompt) for term in group):
            continue
        if any(mentions.perhaps(term, prompt) for term in group):
            yield _EITHER
        elif inside := next((term for term in group if mentions.contained(term, prompt)), None):
            yield Reason(Bar.KEYWORD, "inside-a-word", f"the keyword {show(inside)} is only part of a longer word")
        else:
            yield Reason(Bar.KEYWORD, "absent", f"the prompt has none of the keywords {show(group)}")
    for term in terms_of(draft.exclusions):
        if mentions.standalone(term, prompt):
            yield Reason(Bar.EXCLUSION, "exclusion", f"the prompt holds the exclusion {show(term)}")
        elif mentions.contained(term, prompt):
            yield _EITHER
    spellings = []
    for term in terms_of(draft.override_terms):
        if not mentions.perhaps(term, prompt, any_ending=True):
            continue
        words = f"the prompt names the alternative {show(term)}"
        if mentions.negated(prompt):
            yield _EITHER
        elif mentions.written(term, prompt):
            script = "ascii-term" if term.isascii() else "non-ascii-term"
            yield Reason(Bar.OVERRIDE, script if term.lower() in prompt.lower() else "contextual-case", words)
        else:
            kind = mentions.spelling(term, prompt)
            spellings.append(Reason(Bar.SPELLING, kind, words) if kind else _EITHER)
    yield from spellings
