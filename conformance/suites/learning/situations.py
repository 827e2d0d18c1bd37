"""What a learning case really exercised."""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from conformance.contracts.learning import ACTIVE, IDENTITY_KEYS
from conformance.engine.suite import REFUSED
from conformance.suites.learning import delivery_checks, oddities, recall_checks, store_checks
from conformance.suites.learning.case import Record, Scope, Steps
from conformance.suites.learning.events import Adopted, Delivered, Recalled, Recorded
from conformance.suites.learning.model import Bar
from conformance.suites.learning.trace import Trace


def arisen(case: Steps, trace: Trace) -> Iterator[str]:
    if refused(trace) and not any(event.accepted for event in trace.events(Recorded)):
        yield REFUSED
    for recorded in trace.events(Recorded):
        yield from _of_record(recorded)
    for event in trace.events(Adopted):
        lifecycles = {(item["id"] == event.item_id, item.get("lifecycle") == ACTIVE) for item in event.before}
        if {(True, False), (False, False)} <= lifecycles:
            yield store_checks.ADOPTED_AMONG_OTHERS
        if (True, True) in lifecycles:
            yield store_checks.ADOPTED_AGAIN
    yield from _of_recalls(trace)
    if any(len(event.items) > 1 for event in trace.events(Delivered)):
        yield delivery_checks.SEVERAL_DELIVERED
        if not case.log:
            yield delivery_checks.READ_BACK
    if delivery_checks.id_delivered_twice(trace):
        yield delivery_checks.REUSED_ID


def refused(trace: Trace) -> list[Recorded]:
    """The items that the core turned down, though they were sound."""
    return [one for one in trace.events(Recorded) if not one.accepted and not oddities.outside_contract(one.step)]


def _of_record(event: Recorded) -> Iterator[str]:
    step, item = event.step, event.accepted
    repeated = any(other["id"] == step.id for other in event.before)

    def refused_unlike(ordinary: Record) -> bool:
        """A refusal keeps the rule for an oddity, but shows that only if the item had no other."""
        return not item and not repeated and ordinary != step and oddities.plain(ordinary)

    scope, level = step.scope, step.scope.level
    own = {
        "profile": Scope(level),
        "workspace": Scope(level, workspace_id=scope.workspace_id),
        "session": Scope(level, session_id=scope.session_id),
    }[level]
    stored = item.get("scope") if item else None
    strays = (key for name, key in IDENTITY_KEYS.items() if name != level)
    dropped = isinstance(stored, dict) and not any(map(stored.get, strays))
    calls_itself_active = step.extra.get("lifecycle") == ACTIVE
    id_refused = repeated and not item and oddities.plain(step)
    list_refused = oddities.malformed(step) and refused_unlike(replace(step, exclusions=None, override_terms=None))
    situations = {
        store_checks.RECORDED: item,
        store_checks.SELF_ADOPTING: calls_itself_active and (item or refused_unlike(replace(step, extra={}))),
        store_checks.REPEATED_ID: id_refused or (repeated and item),
        delivery_checks.REUSED_ID: id_refused or (repeated and item and item["id"] != step.id),
        recall_checks.MALFORMED_LIST: list_refused,
        recall_checks.TEXT_EXCLUSION: list_refused and isinstance(step.exclusions, str),
        Bar.STRAY_IDENTITY.value: own != scope and (dropped or refused_unlike(replace(step, scope=own))),
    }
    return (situation for situation, arose in situations.items() if arose)


def _of_recalls(trace: Trace) -> Iterator[str]:
    sound = [one for one in trace.decisions if not oddities.malformed(one.item)]
    yield from (bar.value for one in sound if len(one.reasons) == 1 and (bar := one.reasons[0].bar))
    odd = [
        one.item
        for one in trace.decisions
        if oddities.malformed(one.item) and (one.due or (one.against and one.against.bar in recall_checks.PROMPT_BARS))
    ]
    due = Counter(one.number for one in sound if one.due)
    most = max((len(event.got) for event in trace.events(Recalled)), default=0)
    with_capital_i = {event.number for event in trace.events(Recalled) if "I" in (event.step.prompt or "")}
    situations = {
        recall_checks.DUE: due,
        recall_checks.SEVERAL_DUE: max(due.values(), default=0) > 1,
        recall_checks.RECALLED: most,
        recall_checks.SEVERAL_RECALLED: most > 1,
        recall_checks.MALFORMED_LIST: odd,
        recall_checks.TEXT_EXCLUSION: any(isinstance(item.exclusions, str) for item in odd),
        recall_checks.RENAMED: _places(trace.renamed) & {(one.number, one.recorded) for one in sound if one.due},
        recall_checks.CAPITAL_I: _places(trace.localized)
        & {(one.number, one.recorded) for one in sound if one.number in with_capital_i},
    }
    yield from (situation for situation, arose in situations.items() if arose)


def _places(twin: Trace | None) -> set[tuple[int, int]]:
    """The questions and items on which a second run of the steps decided too."""
    return {(one.number, one.recorded) for one in twin.decisions} if twin else set()
