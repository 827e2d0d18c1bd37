"""What a manifest asks of a transcript and of the subject behind it, and the verdict once the faults are known."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from conformance.contracts.values import Foreign, Json, JsonObject
from conformance.suites.learning.case import Record
from conformance.tiers.dsh.asking import Asker, Offer
from conformance.tiers.dsh.assembly.transcript import Situation
from conformance.tiers.dsh.harness.build import normal_version
from conformance.tiers.dsh.harness.hook import PreStep
from conformance.tiers.messages import at, text_of
from conformance.tiers.outcome import Outcome, SubjectFailed


class Expected(Foreign, frozen=True, rename="camel"):
    profile: str
    dsh_version: str
    logged_source_kind: str
    lminus_response: str
    lplus_response: str
    override_count: int
    lane: str
    scope_level: str
    workspace_id: str
    other_profile: str
    dsh_tag: str | None = None
    dsh_commit: str | None = None
    # Versions that may stand in for `dsh_version`. So may a release that lies between it and one of them:
    # to list that one would change the manifest, under which users' snapshots are filed.
    substitutes: tuple[str, ...] = ()

    @property
    def scope(self) -> dict[str, str]:
        return {"level": self.scope_level, "workspaceId": self.workspace_id}

    def pins(self, version: str) -> bool:
        return normal_version(version) == normal_version(self.dsh_version)

    def accepts(self, version: str) -> bool:
        nearer = any(_release(self.dsh_version) < _release(version) < _release(each) for each in self.substitutes)
        return self.pins(version) or nearer or normal_version(version) in map(normal_version, self.substitutes)


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", version)[:3]]


def differs(what: str, got: Json, wanted: Json) -> Iterator[str]:
    if got != wanted:
        yield f"{what} is {got!r}; expected {wanted!r}"


def conclude(faults: Iterable[str], version: str, expected: Expected, passing: Outcome) -> Outcome:
    """The first fault is the verdict, on whatever build it showed: later checks rely on the earlier ones."""
    substitute = normal_version(version) if expected.accepts(version) and not expected.pins(version) else None
    outcome = replace(passing, substitute=substitute)
    try:
        fault = next(iter(faults), None)
    except SubjectFailed as error:
        fault = f"the subject failed: {error}"
    wanted = " or ".join((expected.dsh_version, *expected.substitutes))
    doubts = [] if expected.accepts(version) else [f"it ran on dsh {version}; this gate needs {wanted}"]
    return outcome.unless([fault] if fault else [], doubts)


def ask(asker: Asker, item: Record, step: PreStep, *, adopted: bool) -> Offer:
    """An assembly needs the id and lifecycle that the store gave the item, so a refusal fails it."""
    offer = asker.offer(item, step, adopted=adopted)
    if offer.stored is None:
        raise SubjectFailed(f"its store did not {'adopt' if adopted else 'record'} the item")
    return offer


def message_faults(message: Json, item_id: Json, item: Record, kind: str, lane: str) -> Iterator[str]:
    """It carries this item alone, and says so."""
    scope = {"level": item.scope.level, "workspaceId": item.scope.workspace_id}
    delivery = {"itemId": item_id, "profileId": item.profile_id, "scope": scope}
    yield from differs("the message's role", at(message, "role"), "user")
    yield from differs("the message's text", text_of(at(message, "content")), item.statement)
    for key, wanted in {"kind": kind, "lane": lane, "itemIds": [item_id], "deliveries": [delivery]}.items():
        yield from differs(f"the message's source.{key}", at(message, "source", key), wanted)


def offer_faults(asker: Asker, item: Record, situation: Situation, session: str, expected: Expected) -> Iterator[str]:
    """Where the subject does not do today what a run that has passed shows."""
    step = PreStep(situation.prompt, situation.profile, situation.workspace, session)
    offer = ask(asker, item, step, adopted=situation.adopted)
    if offer.message is None:
        if situation.delivers:
            yield "the subject delivers nothing, where the transcript shows the item"
    elif not situation.delivers:
        yield "the subject delivers the item, where the transcript shows nothing"
    else:
        faults = message_faults(offer.message, at(offer.stored, "id"), item, expected.logged_source_kind, expected.lane)
        yield from (f"from the subject, {fault}" for fault in faults)


def reconstruction_faults(asker: Asker, events: Sequence[Json], source: JsonObject | None) -> Iterator[str]:
    """`source` is that of the one delivery among the events, if there is one."""
    source = source or {"itemIds": [], "deliveries": [], "lane": None}
    scope = source["deliveries"][0]["scope"] if source["deliveries"] else None
    wanted = {"items": source["itemIds"], "deliveries": source["deliveries"], "lane": source["lane"], "scope": scope}
    got = asker.reconstruct(list(events))
    for key, value in wanted.items():
        yield from differs(f"the subject's reconstruction of {key}", got.get(key), value)
