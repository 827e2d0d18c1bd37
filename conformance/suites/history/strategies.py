"""Draws the cases of the history suite."""

from msgspec.structs import replace

from conformance.contracts.history import HistoryCaps
from conformance.contracts.messages import Said
from conformance.contracts.values import JsonObject
from conformance.drawing.hard import FIELDS
from conformance.stateful.author import Author
from conformance.suites.history.case import AnyStep, Append, Clear, Fill, Last, Pop, Race, Read, Reopen, Replace, Steps
from conformance.suites.messages import Speaker


class HistoryAuthor(Author[Steps, HistoryCaps]):
    actions = {
        "append": (5, 1),
        "read": (1, 3),
        "last": (2, 2),
        "pop": (2, 2),
        "replace": (2, 2),
        "clear": (2, 2),
        "reopen": (2, 2),
        "fill": (1, 8),
        "race": (1, 4),
    }

    def case(self) -> Steps:
        self.sessions = self.names(self.pick((1, 2, 2, 2, 3)), FIELDS["history.session"])
        self.speaker = Speaker(self.draw, "history.text")
        self.written: list[Said] = []
        # The results of the latest tool calls, which may fall into the next batch.
        self.pending: list[Said] = []
        self.fills = 0
        kinds = ("tools", "again", "tools", "many tools", "long", "surrogate", "bytes")
        self.kinds = ["plain", "plain", *(self.pick(kinds) for _ in range(self.pick((0, 1, 2, 3))))]
        self.varies = self.one_in(2)
        # Most faults need something to harm.
        first: list[AnyStep] = [self.append() for _ in range(self.pick((0, 1, 2, 2)))]
        if not first and self.one_in(4):  # a store may set itself up at its first write
            first.append(self.race())
        steps = tuple(self.step() for _ in range(self.count(40) if self.one_in(8) else self.pick((1, 2, 3, 4, 5, 6))))
        return Steps((*first, *steps), unwatched=self.one_in(3), users=self.one_in(4))

    def place(self) -> JsonObject:
        return {"session": self.pick(self.sessions), "way": self.pick(range(6)) if self.varies else 0}

    def append(self) -> Append:
        return Append(**self.batch(), **self.place())

    def replace(self) -> Replace:
        return Replace(**self.batch(), **self.place())

    def read(self) -> Read:
        return Read(**self.place())

    def last(self) -> Last:
        return Last(count=self.count(2000) if self.one_in(5) else self.pick((1, 0, 2, 3, 4, 5)), **self.place())

    def pop(self) -> Pop:
        return Pop(**self.place())

    def clear(self) -> Clear:
        return Clear(**self.place())

    def reopen(self) -> Reopen:
        return Reopen()

    def fill(self) -> Fill:
        self.fills += 1
        return Fill(count=self.count(1100 if self.fills == 1 else 20), **self.place())

    def race(self) -> Race:
        writers, rounds = self.pick(((2, 1), (2, 3), (3, 2), (4, 4), (8, 1), (20, 1)))
        beside = self.pick(self.sessions) if self.one_in(3) else None
        return Race(writers=writers, rounds=rounds, size=self.pick((1, 1, 2)), beside=beside, **self.place())

    def batch(self) -> JsonObject:
        start, kind = len(self.written), self.pick(self.kinds)
        for _ in range(self.pick((1, 1, 1, 2, 2, 3, 4, 0))):
            self.written.append(self.pending.pop(0) if self.pending else self.message(self.pick(self.kinds)))
        return {
            "messages": tuple(self.written[start:]),
            "length": self.count(70_000) if kind == "long" else 0,
            "unstorable": kind if kind in ("surrogate", "bytes") else None,
        }

    def message(self, kind: str) -> Said:
        if kind == "again" and self.written:
            return self.pick(self.written[::-1][:4])
        if "tools" not in kind:
            return self.speaker.says(self.pick(("user", "assistant", "user", "assistant", "system")))
        message = self.speaker.calling()
        if kind == "many tools":
            return replace(message, calls=tuple(self.speaker.call() for _ in range(self.count(12))))
        self.pending += map(self.speaker.result, message.calls[:: self.pick((1, 1, -1))])
        return message
