"""Questions to the learning subject. They run in the supervised worker, like any learning case."""

import threading
from pathlib import Path

from conformance.contracts.learning import LearningCore
from conformance.contracts.values import Json, JsonObject, Value
from conformance.engine import codec
from conformance.engine.calling import ask, call, expect
from conformance.runner.session import Session
from conformance.suites.learning.answers import Answers
from conformance.suites.learning.case import Adopt, Recall, Record, Steps
from conformance.suites.learning.running import record_input
from conformance.tiers.dsh.harness.hook import PreStep
from conformance.tiers.outcome import SubjectFailed

LANE = "pre-step"


class Offer(Value):
    # The item as the store holds it; None if the store refused it.
    stored: JsonObject | None
    # What the subject would put before the prompt.
    message: JsonObject | None


class Asker:
    """Each question gets a fresh store. Any thread may ask."""

    def __init__(self, session: Session) -> None:
        self.session, self._tester, self._lock = session, session.tester("learning"), threading.Lock()
        self.cancelled = session.supervisors[0].cancelled

    def run(self, case: Steps) -> Answers:
        with self._lock:
            judgement = self.session.supervisors[0].judge(self._tester, case, self.session.limits.timeout, observe=True)
        if judgement.kit_fault:
            raise RuntimeError(judgement.kit_fault)
        if judgement.measured is None:
            raise SubjectFailed(judgement.unavailable or judgement.failures[0].message)
        return codec.decode(judgement.measured, Answers, "answers")

    def offer(self, item: Record, step: PreStep, *, adopted: bool) -> Offer:
        """What the subject does at this step, with this one item recorded."""
        question = Recall(step.prompt, step.profile, step.workspace, step.session, LANE)
        answers = self.run(Steps((item, Adopt(item.item), question) if adopted else (item, question)))
        return Offer(next(iter(answers.adopted if adopted else answers.recorded), None), answers.recalls[0].message)

    def write_store(self, path: Path, item: Record, *, adopted: bool) -> JsonObject:
        """Has the subject write a store that outlasts the call. Returns the item's id and lifecycle."""
        supervisor, limit = self.session.supervisors[0], self.session.limits.timeout
        with self._lock:
            judgement = supervisor.call_in_worker(
                self._tester, _write_store, (path, item, adopted), limit, prepare=True
            )
        if judgement.kit_fault:
            raise RuntimeError(judgement.kit_fault)
        if judgement.unavailable or judgement.failures:
            raise SubjectFailed(judgement.unavailable or judgement.failures[0].message)
        stored: JsonObject = judgement.result
        return stored

    def reconstruct(self, events: list[Json]) -> JsonObject:
        """What the subject reads from a real log."""
        return self.run(Steps((), log=tuple(events))).reconstruction


def _write_store(core: LearningCore, path: Path, item: Record, adopted: bool) -> JsonObject:
    store = call(core.create_learning_store, str(path))
    stored = expect(ask(store, "record", record_input(item)), JsonObject, "record")
    if adopted:
        stored = expect(ask(store, "adopt", expect(stored.get("id"), str, "record")), JsonObject, "adopt")
    return {key: stored.get(key) for key in ("id", "lifecycle")}
