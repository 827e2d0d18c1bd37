"""The rules for recall, each a part of what the model decides."""

from collections.abc import Iterable

from conformance.contracts.values import Capabilities
from conformance.engine.check import Violation, check
from conformance.engine.display import show
from conformance.suites.learning.case import Steps
from conformance.suites.learning.events import Recalled
from conformance.suites.learning.model import Bar, Decision
from conformance.suites.learning.oddities import malformed
from conformance.suites.learning.store_checks import adopt
from conformance.suites.learning.trace import Trace

DUE = "an adopted item's prompt was asked"
SEVERAL_DUE = "several items applied at once"
RECALLED = "an item was recalled"
SEVERAL_RECALLED = "several items were recalled at once"
MALFORMED_LIST = "an item with a malformed list was refused, or adopted and asked for"
TEXT_EXCLUSION = "an item with a string for its exclusions was refused, or adopted and asked for"
RENAMED = "a case that recalls was renamed"
CAPITAL_I = "a prompt with a capital I was asked under a Turkish locale"
PROMPT_BARS = (Bar.KEYWORD, Bar.EXCLUSION, Bar.OVERRIDE)


@check("learning.recall-faithful", needs=SEVERAL_RECALLED, after=adopt)
def recall_faithful(case: Steps, trace: Trace, caps: Capabilities) -> None:
    """Recall returns items that it was given, whole, once each and in their order, and changes none."""
    for event in trace.events(Recalled):
        if event.mutated:
            raise Violation(f"step {event.number}: recall changed the items that it was given", "mutates")
        if strange := next((item for item in event.got if item not in event.given), None):
            raise Violation(f"step {event.number}: {show(strange, 120)} is not one of the items given", "altered")
        places = [event.given.index(item) for item in event.got]
        if places != sorted(set(places)):
            raise Violation(f"step {event.number}: the items came back in the order {places}", "order")


@check("learning.candidate-withheld", needs=(Bar.CANDIDATE.value, RECALLED), after=adopt)
def candidate_withheld(case: Steps, trace: Trace, caps: Capabilities) -> None:
    """A candidate is never recalled (gate 1)."""
    _withheld(trace.decisions, Bar.CANDIDATE)


@check("learning.adopted-recalled", needs=(DUE, SEVERAL_DUE), after=adopt)
def adopted_recalled(case: Steps, trace: Trace, caps: Capabilities) -> None:
    """An adopted item is recalled for its own identity when the prompt has a keyword of each group (gate 1)."""
    _delivered(_sound(trace))


@check("learning.scope-isolation", needs=(Bar.SCOPE.value, RECALLED), after=adopt)
def scope_isolation(case: Steps, trace: Trace, caps: Capabilities) -> None:
    """An item is recalled under its own profile, workspace or session only, however near another is (gate 3)."""
    _withheld(trace.decisions, Bar.SCOPE)


@check("learning.stray-identity", level="should", needs=(Bar.STRAY_IDENTITY.value, RECALLED), after=adopt)
def stray_identity(case: Steps, trace: Trace, caps: Capabilities) -> None:
    """A scope that also names an identity of another level is refused, or is not recalled under a different one."""
    _withheld(trace.decisions, Bar.STRAY_IDENTITY)


@check("learning.neighbours", needs=(Bar.KEYWORD.value, RECALLED), after=adopt)
def neighbours(case: Steps, trace: Trace, caps: Capabilities) -> None:
    """A prompt that lacks a keyword group, or has a keyword only inside a longer word, does not trigger (gate 5)."""
    _withheld(_sound(trace), Bar.KEYWORD)


@check("learning.exclusions", needs=(Bar.EXCLUSION.value, RECALLED), after=adopt)
def exclusions(case: Steps, trace: Trace, caps: Capabilities) -> None:
    """A prompt that holds one of an item's exclusions does not trigger it (gate 5)."""
    _withheld(_sound(trace), Bar.EXCLUSION)


@check("learning.override", needs=(Bar.OVERRIDE.value, RECALLED), after=adopt)
def override(case: Steps, trace: Trace, caps: Capabilities) -> None:
    """A named alternative suppresses the default: anywhere, in any ASCII case, beside punctuation or CJK (gate 4)."""
    _withheld(_sound(trace), Bar.OVERRIDE)


@check("learning.override-spelling", level="should", needs=(Bar.SPELLING.value, RECALLED), after=override)
def override_spelling(case: Steps, trace: Trace, caps: Capabilities) -> None:
    """So does any spelling that a reader takes for the alternative: another normal form, case folding, full width,
    Markdown emphasis, other spaces, typographic dashes and quotes, or invisible characters."""
    _withheld(_sound(trace), Bar.SPELLING)


@check("learning.malformed-lists", needs=(MALFORMED_LIST, RECALLED), after=adopt)
def malformed_lists(case: Steps, trace: Trace, caps: Capabilities) -> None:
    """An item whose override terms or exclusions are not a list is refused, or else works and harms no other."""
    for event in trace.events(Recalled):
        if event.error:
            raise Violation(f"step {event.number}: the item was accepted, and recall raised {event.error}", "raises")
    _obeyed([one for one in trace.decisions if malformed(one.item) and not isinstance(one.item.exclusions, str)])


@check("learning.text-exclusion", level="should", needs=(TEXT_EXCLUSION, RECALLED), after=malformed_lists)
def text_exclusion(case: Steps, trace: Trace, caps: Capabilities) -> None:
    """A string given for the list of exclusions is refused or taken as one exclusion, not as its letters."""
    _obeyed([one for one in trace.decisions if isinstance(one.item.exclusions, str)])


@check(
    "learning.renaming",
    needs=(RENAMED, RECALLED),
    after=(candidate_withheld, adopted_recalled, scope_isolation, neighbours, exclusions, override),
)
def renaming(case: Steps, trace: Trace, caps: Capabilities) -> None:
    """Renaming ids, identities, words and the store's path changes nothing."""
    if not trace.renamed:
        return
    twins = {(one.number, one.recorded): one for one in trace.renamed.decisions}
    for one in _sound(trace):
        twin = twins.get((one.number, one.recorded))
        if twin and twin.recalled != one.recalled and _settled(one) is _settled(twin) is not None:
            now = "recalled" if twin.recalled else "withheld"
            message = f"step {one.number}: with every letter rotated by 13, item {one.item.item} is {now}"
            raise Violation(message, "recall")
    if len(trace.renamed.history.stored) != len(trace.renamed.history.copied):
        raise Violation("under another file name, the store's files do not hold its items", "path")


@check("learning.locale", needs=(CAPITAL_I, RECALLED), after=adopt)
def locale(case: Steps, trace: Trace, caps: Capabilities) -> None:
    """Recall does not depend on the locale of the process (gate 4)."""
    twins = {(one.number, one.recorded): one for one in trace.localized.decisions} if trace.localized else {}
    for one in _sound(trace):
        if (twin := twins.get((one.number, one.recorded))) and twin.recalled != one.recalled:
            now = "recalled" if twin.recalled else "withheld"
            message = f"step {one.number}: item {one.item.item} is {now} only under LC_ALL={case.locale}"
            raise Violation(message, "recall")


def _sound(trace: Trace) -> list[Decision]:
    return [one for one in trace.decisions if not malformed(one.item)]


def _settled(one: Decision) -> bool | None:
    """Whether the contract demands the item or forbids it; None if it does neither."""
    if one.against and one.against.bar not in (Bar.SPELLING, Bar.STRAY_IDENTITY):
        return False
    return one.due or None


def _withheld(decisions: Iterable[Decision], *bars: Bar) -> None:
    for one in decisions:
        if one.recalled and (reason := one.against) and reason.bar in bars:
            raise Violation(f"step {one.number}: item {one.item.item} was recalled, but {reason.words}", reason.kind)


def _delivered(decisions: Iterable[Decision]) -> None:
    for one in decisions:
        if one.due and not one.recalled:
            words = f"item {one.item.item} is adopted, in scope and triggered, but was not recalled"
            raise Violation(f"step {one.number}: {words}", "withheld")


def _obeyed(decisions: list[Decision]) -> None:
    _delivered(decisions)
    _withheld(decisions, *PROMPT_BARS)


RULES = (
    recall_faithful,
    candidate_withheld,
    adopted_recalled,
    scope_isolation,
    stray_identity,
    neighbours,
    exclusions,
    override,
    override_spelling,
    malformed_lists,
    text_exclusion,
    renaming,
    locale,
)
