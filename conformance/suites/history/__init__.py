"""The history suite."""

from contextlib import suppress

from msgspec.structs import replace

from conformance.contracts.history import HistoryCaps, HistoryOpener
from conformance.contracts.messages import Said
from conformance.contracts.values import MalformedReply, Unavailable
from conformance.engine.calling import Raised
from conformance.engine.files import shipped
from conformance.engine.suite import Adapted
from conformance.stateful.suite import StatefulSuite
from conformance.suites.history import adapting, checks, racing
from conformance.suites.history.case import Append, Pop, Race, Steps
from conformance.suites.history.model import Sessions

# For each check, the capabilities that may make a failure lawful.
_RELAXATIONS: dict[str, tuple[tuple[str, object], ...]] = {
    checks.isolation.id: (("ids", "trimmed"), ("ids", "folded")),
    checks.content.id: (("form", "equivalent"),),
    checks.persistence.id: (("form", "equivalent"),),
    checks.overlap.id: (("tasks", False),),
}


class History(StatefulSuite[Steps, HistoryCaps]):
    name = "history"
    contract = HistoryOpener
    case_type = Steps
    caps_type = HistoryCaps
    rules = checks.RULES
    examples = 220
    order = 9
    listing = shipped("fixtures") / "history.json"
    reference = "conformance.reference.history"
    reference_capabilities = {"": {"threads": True, "scratch": True}}
    mutants = f"{__name__}.mutants"
    presets = f"{__name__}.presets"
    model = Sessions
    author = f"{__name__}.strategies:HistoryAuthor"
    owner = "session"
    names = ("beside",)

    def adapt(self, target: object) -> Adapted | None:
        return adapting.adapt(target)

    def adapt_factory(self, factory: object, made: object) -> Adapted | None:
        return adapting.adapt_factory(factory, made)

    def adapt_preset(self, make: object) -> Adapted | None:
        return adapting.made_by(make)

    def open(self, subject: HistoryOpener, case: Steps) -> object:
        return subject.open_history()

    def probe(self, name: str) -> Steps:
        return Steps((Append(session=name, messages=(Said("user", name),)), Pop(session=name)))

    def story(self, case: Steps) -> list[str]:
        users = ["each session below is a user, and all users have one session id"] * case.users
        return users + super().story(case)

    def advice(self, subject: HistoryOpener, case: Steps, check: str, caps: HistoryCaps) -> str | None:
        if check == checks.conflicts.id:
            return "conflicts=refused"
        if check == checks.isolation.id:
            # Only a store that takes two names for one in a plain write has a habit.
            case = replace(case, steps=tuple(self.probe(name).steps[0] for name in case.sessions), unwatched=False)
        for key, value in _RELAXATIONS.get(check, ()):
            relaxed = replace(caps, **{key: value})
            # A race between threads may pass the second time by chance.
            if relaxed != caps and not (key == "tasks" and caps.threads):
                with suppress(Raised, MalformedReply, Unavailable):
                    if self.run(subject, case, caps).departures and not self.run(subject, case, relaxed).departures:
                        return f"{key}={str(value).lower()}"
        return None

    def script(self, case: Steps, check: str, caps: HistoryCaps) -> str | None:
        return racing.script(case, caps) if check in (checks.overlap.id, checks.conflicts.id) else None

    def is_race(self, case: Steps) -> bool:
        return any(isinstance(step, Race) for step in case.steps)

    def time_limit(self, case: Steps, caps: HistoryCaps, timeout: float) -> float:
        return timeout * (1 + len(case.steps) // 8 + case.size // 50)


SUITE = History()
