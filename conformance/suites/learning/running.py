"""Run a list of steps on a learning core, in a scratch folder."""

import json
import shutil
import time
from functools import partial
from pathlib import Path
from typing import TypeVar

import msgspec

from conformance.contracts.learning import SOURCE_KIND, LearningCore
from conformance.contracts.values import Json, JsonObject, MalformedReply
from conformance.engine import codec
from conformance.engine.calling import Raised, ask, call, expect
from conformance.engine.limits import MAX_STEPS
from conformance.engine.refusals import is_refusal
from conformance.engine.replies import listed
from conformance.engine.scratch import scratch_folder
from conformance.suites.learning import oddities, origins
from conformance.suites.learning.case import Adopt, Deliver, Recall, Record, Reopen, Steps
from conformance.suites.learning.events import Adopted, Delivered, History, Items, Recalled, Recorded

T = TypeVar("T")

# A source of the right kind in events that are not user messages, and user messages of other kinds.
_DECOY = {"kind": SOURCE_KIND, "itemIds": ["decoy"], "deliveries": [{"itemId": "decoy", "scope": {"level": "profile"}}]}
_NOISE = [
    {"type": "turn/start", "data": {}},
    {"type": "user/message", "data": {"role": "user", "content": [], "source": _DECOY | {"kind": "user"}}},
    {"type": "assistant/message", "message": {"role": "assistant", "source": _DECOY | {"lane": "decoy"}}},
    {"type": "user/message", "data": {"role": "user", "content": []}},
    {"type": "user/message"},
    {"type": "user/message", "data": {"role": "user", "source": _DECOY | {"kind": f"{SOURCE_KIND}-draft"}}},
]


def run(core: LearningCore, case: Steps, file_name: str) -> History:
    with scratch_folder() as scratch:
        # Before the first write, in case the core ignores the path. At a path of its own, so that it warms no cache.
        _listed(call(core.create_learning_store, str(Path(scratch, "first", file_name))))
        session = _Session(core, Path(scratch, "home", file_name))
        for number, step in enumerate(case.steps):
            match step:
                case Record():
                    session.record(number, step)
                case Adopt():
                    session.adopt(number, step)
                case Recall():
                    session.recall(number, step)
                case Reopen():
                    session.handles[step.handle] = session.open(session.path)
                case Deliver() if step.item in session.items:
                    session.deliver(number, [session.items[step.item]], step.lane)
        history = session.history
        if Path(scratch, "home").is_dir():
            shutil.copytree(Path(scratch, "home"), Path(scratch, "copy"), ignore=partial(_not_copied, scratch))
        history.copied = _listed(session.open(Path(scratch, "copy", file_name)))
        history.unrelated = _listed(session.open(session.path.with_name("unrelated.json")))
        later = [*case.log, *[{"type": "step/end"}] * case.later_events]
        events = _copy([*_NOISE[:2], *session.log, *_NOISE[2:], *later] if session.log or later else [])
        history.reconstruction = _plain(call(core.reconstruct_learning_delivery, events), JsonObject, "reconstruct")
        return history


def record_input(step: Record) -> JsonObject:
    lists = {"exclusions": step.exclusions, "overrideTerms": step.override_terms}
    trigger = {"keywordGroups": step.keyword_groups} | _present(lists)
    item = {"id": step.id, "statement": step.statement, "profileId": step.profile_id, "scope": step.scope}
    given: JsonObject = codec.encode(step.extra | _present(item) | {"trigger": trigger})
    return given


class _Session:
    def __init__(self, core: LearningCore, path: Path) -> None:
        self.core, self.path = core, path
        self.handles = [self.open(path), self.open(path)]
        self.history = History()
        self.items: dict[int, JsonObject] = {}
        self.log: list[JsonObject] = []
        self.holds_malformed = False

    def open(self, path: Path) -> object:
        return call(self.core.create_learning_store, str(path))

    def record(self, number: int, step: Record) -> None:
        malformed, refusal = oddities.outside_contract(step), None
        if step.id:
            try:  # the other handle must not go on thinking that the id is unknown
                ask(self.handles[1 - step.handle], "get", step.id)
            except Raised as error:
                if not is_refusal(error, malformed=not step.id.strip(), unknown_id=True):
                    raise
        origins.offered(step.statement)
        try:
            reply = ask(self.handles[step.handle], "record", record_input(step))
            origins.recorded(item := _identified(_plain(reply, JsonObject, "record"), "record"))
        except Raised as error:
            odd = not oddities.plain(step) or any(other["id"] == step.id for other in self.history.stored)
            if not (odd and is_refusal(error, malformed=malformed)):
                raise
            item, refusal = None, str(error)
        event = Recorded(number, item, *self._look(step.handle, item["id"] if item else None), step, refusal)
        self.history.events.append(event)
        if event.accepted:
            self.items[step.item] = event.accepted
            self.holds_malformed |= oddities.malformed(step)

    def adopt(self, number: int, step: Adopt) -> None:
        item_id = step.item if isinstance(step.item, str) else self.items.get(step.item, {}).get("id")
        if item_id is None:
            return
        if any(item["id"] == item_id and item.get("adoptedAt") for item in self.history.stored):
            time.sleep(0.002)  # times have milliseconds, and a second stamp must be able to differ
        reply = ask(self.handles[step.handle], "adopt", item_id)
        item = None if reply is None else _item(reply, "adopt")
        self.history.events.append(Adopted(number, item, *self._look(step.handle, item_id), item_id))

    def recall(self, number: int, step: Recall) -> None:
        given = _listed(self.handles[step.handle])
        passed = _copy(given)
        caller = {"profile_id": step.profile_id, "workspace_id": step.workspace_id, "session_id": step.session_id}
        try:
            got = _items(call(self.core.recall_learning, items=passed, prompt=step.prompt, **caller), "recall")
        except Raised as error:
            if not (self.holds_malformed and is_refusal(error, malformed=True)):
                raise
            self.history.events.append(Recalled(number, step, given, [], False, str(error)))
            return
        self.history.events.append(Recalled(number, step, given, got, passed != given))
        if got:
            self.deliver(number, got, step.lane)

    def deliver(self, number: int, items: Items, lane: str | None) -> None:
        reply = call(self.core.build_learning_message, recalled=_copy(items), lane=lane)
        message = _plain(reply, JsonObject, "build_learning_message")
        self.history.events.append(Delivered(number, items, lane, message))
        # The durable log's form first, then the two others that a reader must know.
        kind = {"type": "user/message"}
        forms = (kind | {"data": message}, kind | {"message": message}, {"message": message})
        self.log.append(forms[len(self.log) % 3])

    def _look(self, handle: int, item_id: str | None) -> tuple[Items, Items, Items, JsonObject | None]:
        before, self.history.stored = self.history.stored, _listed(self.handles[handle])
        reply = None if item_id is None else ask(self.handles[handle], "get", item_id)
        fetched = None if reply is None else _item(reply, "get")
        return before, self.history.stored, _listed(self.handles[1 - handle]), fetched


def _not_copied(scratch: str, folder: str, names: list[str]) -> list[str]:
    """Locks that are links or sockets, and whatever a link leads to outside the scratch folder."""

    def is_copied(path: Path) -> bool:
        return (path.is_file() or path.is_dir()) and path.resolve().is_relative_to(Path(scratch).resolve())

    return [name for name in names if not is_copied(Path(folder, name))]


def _listed(store: object) -> Items:
    return _items(ask(store, "list"), "list")


def _items(reply: object, source: str) -> Items:
    items = _plain(listed(reply, source, MAX_STEPS), Items, source)
    return [origins.own(_identified(item, source)) for item in items]


def _item(reply: object, source: str) -> JsonObject:
    return origins.own(_identified(_plain(reply, JsonObject, source), source))


def _identified(item: JsonObject, source: str) -> JsonObject:
    if not isinstance(item.get("id"), str):
        raise MalformedReply(f'{source} returned an item without a string under "id"')
    return item


def _plain(reply: object, kind: type[T], source: str) -> T:
    """A copy, since a core may go on changing the objects that it returned."""
    try:
        return expect(msgspec.json.decode(msgspec.json.encode(reply)), kind, source)
    except (TypeError, ValueError, RecursionError, msgspec.MsgspecError) as error:
        raise MalformedReply(f"{source} returned something that is not JSON: {error}") from None


def _copy(value: Json) -> Json:
    return json.loads(json.dumps(value))


def _present(fields: JsonObject) -> JsonObject:
    return {key: value for key, value in fields.items() if value is not None}
