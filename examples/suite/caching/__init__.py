"""A stateful suite for a cache of tool results, which keeps its users apart."""

from typing import Protocol

from conformance import (
    REOPENED,
    REOPENS,
    UNUSUAL,
    Capabilities,
    Departure,
    Model,
    StatefulSuite,
    Step,
    Value,
    expect,
    optional,
    rule,
    show,
)
from conformance.strategies import Author


class Cache(Protocol):
    def put(self, user: str, key: str, value: str) -> None: ...
    def get(self, user: str, key: str) -> str | None: ...
    def drop(self, user: str, key: str) -> None: ...

    @optional
    def reopen(self) -> None: ...


class CacheOpener(Protocol):
    def open_cache(self) -> Cache: ...


class CacheCaps(Capabilities):
    scratch: bool = False


class Put(Step):
    user: str
    key: str
    value: str


class Drop(Step):
    user: str
    key: str


class Reopen(Step):
    pass


class Steps(Value):
    steps: tuple[Put | Drop | Reopen, ...]


BESIDE, AGAIN = "a user wrote beside another's values", "a value was replaced or dropped"
isolation = rule("caching.isolation", "No call changes what another user gets.", needs=BESIDE)
keeps = rule("caching.keeps", "`get` gives what was last put, or None after a drop.", needs=AGAIN, after=isolation)
persistence = rule("caching.persistence", "`reopen` changes nothing.", needs=REOPENED, claimed_by=REOPENS)


class CacheModel(Model[Steps, CacheCaps]):
    def __init__(self, store, case, caps):
        super().__init__(store, case, caps)
        self.held = {}

    def look(self):
        found = {}
        for step in self.case.steps:
            if not isinstance(step, Reopen) and step.user in self.held:
                value = expect(self.store.ask("get", step.user, step.key), str | None, "get")
                found.setdefault(step.user, {}).update({} if value is None else {step.key: value})
        return found

    def do(self, number, step):
        if isinstance(step, Reopen):
            return "done" if self.reopen(persistence) else None
        unusual = not (step.user + step.key).isalnum()
        if isinstance(step, Put):
            self.store.ask("put", step.user, step.key, step.value, may_refuse=unusual and UNUSUAL)
        else:
            self.store.ask("drop", step.user, step.key, may_refuse=unusual and UNUSUAL)
        own = self.held.setdefault(step.user, {})
        self.saw(AGAIN, own.pop(step.key, None) is not None)
        own.update({step.key: step.value} if isinstance(step, Put) else {})
        self.saw(BESIDE, any(values for user, values in self.held.items() if user != step.user))
        for user, values in self.look().items():
            if values != self.held[user]:
                words = f"after step {number}, {show(user)} gets {show(values)}, not {show(self.held[user])}"
                raise Departure(keeps if user == step.user else isolation, type(step).__name__.lower(), words)
        return "done"


class CacheAuthor(Author[Steps, CacheCaps]):
    actions = {"put": (3, 1), "drop": (1, 2), "reopen": (1, 4)}

    def case(self):
        self.users, self.keys = self.names(3), ["k", self.text("j")]
        return Steps(tuple(self.step() for _ in range(self.count(20))))

    def put(self):
        return Put(self.pick(self.users), self.pick(self.keys), self.text(self.pick(("a", "b", ""))))

    def drop(self):
        return Drop(self.pick(self.users), self.pick(self.keys))

    def reopen(self):
        return Reopen()


class Caching(StatefulSuite[Steps, CacheCaps]):
    name, contract, case_type, caps_type = "caching", CacheOpener, Steps, CacheCaps
    rules = (isolation, keeps, persistence)
    model, author, owner = CacheModel, "caching:CacheAuthor", "user"
    reference = mutants = "caching.subjects"

    def open(self, subject, case):
        return subject.open_cache()

    def probe(self, name):
        return Steps((Put(name, "k", "a"), Drop(name, "k")))

    def fixed(self, caps, fixtures):
        return {"two-users": Steps((Put("a", "k", "1"), Put("b", "k", "2"), Reopen(), Drop("a", "k")))}


SUITE = Caching()
