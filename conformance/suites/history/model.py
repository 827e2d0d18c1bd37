"""The model is one list for each session."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from msgspec.structs import replace

from conformance.contracts.history import HistoryCaps
from conformance.contracts.values import Json, JsonObject
from conformance.engine.calling import Raised, expect
from conformance.engine.check import AnyCheck
from conformance.engine.dictionary import RESERVED
from conformance.engine.display import plural, show
from conformance.engine.errors import StoreInUse
from conformance.engine.options import judged, offered
from conformance.stateful.model import REOPENED, Fresh, Model, Undecided
from conformance.stateful.refusals import UNUSUAL, Ground, MayRefuse, Refused, refusable
from conformance.stateful.store import Store
from conformance.stateful.trace import Departure
from conformance.suites.history import checks, racing
from conformance.suites.history.batches import batch_of, covers, is_plain, numbered
from conformance.suites.history.case import (
    AnyStep,
    Clear,
    Fill,
    InSession,
    Last,
    Pop,
    Race,
    Read,
    Reopen,
    Replace,
    Steps,
    Write,
)
from conformance.suites.history.comparing import Reply, Seen, difference, is_within, seen

_USUAL_NAME = re.compile(r"(?=.{1,40}\Z)[a-z0-9]+([-_][a-z0-9]+)*")
# Code that expects a string fails in these ways on blocks.
_NOT_PLAIN = Ground(("TypeError", "AttributeError", "KeyError"))
_METHODS: dict[type, str] = {Read: "read", Last: "last", Pop: "pop", Replace: "replace", Clear: "clear"}


class Sessions(Model[Steps, HistoryCaps]):
    def __init__(self, store: Store, case: Steps, caps: HistoryCaps) -> None:
        super().__init__(store, case, caps)
        # Names that the store may take for one are all sent as the first of them.
        firsts: dict[str, str] = {}
        self.names = {name: firsts.setdefault(_normal(name, caps.ids), name) for name in case.sessions}
        self.held: dict[str, list[Seen]] = {name: [] for name in firsts.values()}
        self.read_twice = False
        for method in _METHODS.values():
            self.saw(checks.has(method), store.has(method))
        if case.users and store.has("name_users"):
            store.ask("name_users")

    def look(self) -> dict[str, Json]:
        return {session: self.read(session) for session in self.held}

    def gives_anything(self) -> bool:
        if self.holds():
            return True
        for session in self.held:
            with suppress(Raised):
                if self.store.has("last") and self.store.items(Reply, "last", session, 1):
                    return True
            with suppress(Raised):
                if self.store.has("pop") and expect(self.store.ask("pop", session), Reply | None, "pop"):  # type: ignore[arg-type]
                    return True
        return False

    def wipe(self) -> None:
        if not self.store.has("clear"):
            return super().wipe()
        for session in self.held:
            with suppress(Refused):
                self.store.ask("clear", session, may_refuse=_unusual(session))
        return None

    def conclude(self, fresh: Fresh[Steps]) -> None:
        """Reading after each step tells which one was at fault, unless the reads hide the fault."""
        if self.case.unwatched and self.trace.departures:
            with fresh(replace(self.case, unwatched=False)) as watched:
                found = watched.play(self.case.steps).trace.departures
            if not found.keys() < self.trace.departures.keys():
                self.trace.departures = found

    def do(self, number: int, step: AnyStep) -> Json:
        answer: Json = None
        if isinstance(step, Reopen):
            answer = self.reopen_each_way()
        elif self.store.has(method := _METHODS.get(type(step), "append")):
            try:
                with self.through(step, method):
                    answer = self.act(number, step, self.names[step.session])
            except Refused as refusal:
                self.refused(refusal)
                answer = "refused"
        if self.case.unwatched and number == len(self.case.steps) - 1:
            for session in self.held:
                self.hold(session, checks.keeps, "at the end")
        return answer

    def act(self, number: int, step: InSession, session: str) -> Json:
        own = self.held[session]
        match step:
            case Write():
                return self.write(session, step)
            case Fill():
                return self.write(session, numbered(session, f"fill {number}", step.count))
            case Race():
                return self.race(number, step)
            case Read():
                self.hold(session, checks.keeps, "as it is read")
                self.watch(session, checks.no_change, "read")
                return plural(len(own), "message")
            case Last():
                got = self.asked("last", session, step.count)
                if got != (wanted := own[max(0, len(own) - step.count) :]):
                    words = f"last({show(session)}, {step.count}) gives {difference(got, wanted)[1]}"
                    self.note(Departure(checks.last, "not-the-tail" if step.count else "zero", words))
                self.saw(checks.CUT, 0 < step.count < len(own))
                self.watch(session, checks.no_change, "last")
                return [each.words() for each in got[:3]]
            case Pop():
                reply = expect(self.store.ask("pop", session, may_refuse=self.ground(session)), Reply | None, "pop")  # type: ignore[arg-type]
                if (got := [self.seen(reply)] if reply else []) != own[-1:]:
                    raise Departure(checks.pop, "reply", f"pop({show(session)}) gives {difference(got, own[-1:])[1]}")
                self.saw(checks.POPPED, len(own) > 1)
                del own[-1:]
                self.watch(session, checks.pop, "pop")
                return [each.words() for each in got]
        self.store.ask("clear", session, may_refuse=self.ground(session))
        self.saw(checks.CLEARED, own)
        own.clear()
        self.watch(session, checks.clear, "clear")
        return "done"

    def write(self, session: str, step: Write) -> Json:
        method, earlier, batch = _METHODS.get(type(step), "append"), self.held[session], batch_of(step, self.caps)
        kept = earlier if method == "append" else []
        if self.caps.max_messages and len(kept) + len(batch) > self.caps.max_messages:
            return None
        sent, odd = self.all_seen(batch), not all(map(is_plain, batch))
        try:
            self.store.ask(method, session, batch, may_refuse=_NOT_PLAIN if odd else self.ground(session))
        except Refused as refusal:
            self.refused(refusal)
            self.after_refusal(method, session, sent)
            return "refused"
        except Raised as error:
            if batch or method != "append":
                raise
            self.note(Departure(checks.no_change, "empty-batch-raises", f"an empty batch raised {error}"))
        if step.unstorable == "bytes":  # the contract does not say what becomes of them, then or in any later call
            with suppress(Raised, StoreInUse):
                self.wipe()
            with suppress(Raised):
                self.store.close()
            self.store.closes = False
            raise Undecided
        if not covers(batch, batch_of(step, self.caps)):
            self.note(Departure(checks.arguments, "changed", f"{method} changed the messages that it was given"))
        now = self.held[session] = kept + sent
        if method == "replace":
            self.saw(checks.REPLACED, earlier)
            self.watch(session, checks.replace, method)
        elif sent:
            self.saw(checks.LONG, earlier)
            self.saw(checks.REPEATED, earlier[-1:] == sent[:1])
            self.saw(checks.TOOLS, any(each.tool_call_id != "null" for each in sent))
            self.watch(session, checks.keeps, method)
        else:
            self.saw(checks.EMPTY_BATCH, earlier)
            self.watch(session, checks.no_change, "an empty batch")
        return plural(len(now), "message")

    def after_refusal(self, method: str, session: str, sent: list[Seen]) -> None:
        earlier, got = self.held[session], self.read_after(session, checks.refusal, f"a refused {method}")
        self.saw(checks.REFUSED_WRITE, earlier)
        if got[: len(earlier)] != earlier or not is_within(got[len(earlier) :], sent * (method == "append")):
            words = f"after a refused {method}, {show(session)} has {difference(got, earlier)[1]}"
            raise Departure(checks.refusal, method, words)
        self.held[session] = got
        self.watch(session, checks.refusal, f"a refused {method}")

    def race(self, number: int, step: Race) -> Json:
        names = [self.names[name] for name in (step.session, step.beside) if name is not None]
        room = self.caps.max_messages - max(len(self.held[name]) for name in names)
        if self.caps.max_messages and step.writers * step.rounds * step.size > room:
            return None
        writers = racing.writers_of(step, number, names, self.caps)
        with refusable(self.ground(names[0])):
            overlapped = racing.race(self.store.target.append, writers, self.caps)  # type: ignore[attr-defined]
        self.saw(checks.OVERLAPS, overlapped)
        self.saw(checks.OVERLAPPED, overlapped and any(writer.accepted for writer in writers))
        for session in dict.fromkeys(names):
            own = [writer for writer in writers if writer.session == session]
            due = [each for writer in own for turn in writer.accepted for each in self.all_seen(writer.batches[turn])]
            if not overlapped:
                self.held[session] += due
                continue
            sent = [[each for batch in writer.batches for each in self.all_seen(batch)] for writer in own]
            got = self.read_after(session, checks.overlap, event := f"{step.writers} writers appended at once")
            if found := racing.fault(got, self.held[session], sent, due):
                raise Departure(checks.overlap, found[0], f"after {event}, {show(session)} {found[1]}")
            self.held[session] = got
        if errors := [error for writer in writers if not _unusual(writer.session) for error in writer.errors]:
            self.note(Departure(checks.conflicts, "raises", f"one of {step.writers} writers raised {errors[0]}"))
        self.watch(names[0], checks.overlap if overlapped else checks.keeps, "append")
        return "done"

    def reopen_each_way(self) -> Json:
        """Unlike the base's `reopen`, it does not read first."""
        for method in self.store.reopenings:
            self.store.renew(method)
            self.saw(REOPENED, any(self.held.values()))
            for session in () if self.case.unwatched else self.held:
                self.hold(session, checks.persistence, f"after {method}")
        return "done" if self.store.reopenings else None

    def watch(self, session: str, rule: AnyCheck, event: str) -> None:
        """Hold every session to the model, after a call on one."""
        if self.case.unwatched:
            return
        for other in self.held:
            if other != session:
                self.saw(checks.BESIDE, self.held[other] and rule is not checks.no_change)
                self.hold(other, checks.isolation, f"after {event} in {show(session)}")
        self.hold(session, rule, f"after {event}")
        if self.held[session] and not self.read_twice:  # or a read that changes it would be blamed on the next step
            self.read_twice = True
            self.hold(session, checks.no_change, "after a read")

    def hold(self, session: str, rule: AnyCheck, when: str) -> None:
        if (got := self.read(session)) == self.held[session]:
            return
        kind, words = difference(got, self.held[session])
        if kind in Seen._fields and rule in (checks.keeps, checks.replace):
            rule = checks.content
        raise Departure(rule, kind.replace("_", "-"), f"{when}, {show(session)} has {words}")

    def read(self, session: str) -> list[Seen]:
        try:
            return self.asked("read", session)
        except Refused:
            return []

    def read_after(self, session: str, rule: AnyCheck, event: str) -> list[Seen]:
        """For an event that may leave the store broken."""
        try:
            return self.read(session)
        except Raised as error:
            raise Departure(rule, "unreadable", f"after {event}, reading {show(session)} raised {error}") from None

    def asked(self, method: str, session: str, *args: int) -> list[Seen]:
        return list(map(self.seen, self.store.items(Reply, method, session, *args, may_refuse=self.ground(session))))

    def ground(self, session: str) -> MayRefuse:
        """A name that was once accepted may no longer be refused."""
        return not self.held[session] and _unusual(session)

    def seen(self, reply: Reply) -> Seen:
        return seen(reply, self.caps.form == "equivalent")

    def all_seen(self, batch: list[JsonObject]) -> list[Seen]:
        return list(map(self.seen, expect(batch, list[Reply], "the batch")))

    @contextmanager
    def through(self, step: InSession, method: str) -> Iterator[None]:
        """Meanwhile an adapter serves `method` by the step's call of the library."""
        calls: list[str] = self.store.ask("library_calls", method) if self.store.has("library_calls") else []
        if len(calls) < 2:
            yield
            return
        self.trace.situations.update(map(offered, calls))
        if (chosen := calls[step.way % len(calls)]) != calls[0]:
            self.store.ask("use_library_call", method, chosen)
        try:
            yield
            self.saw(judged(chosen))
        except (Departure, Raised) as error:
            error.args = (f"{error}, through {chosen}",)
            raise
        finally:
            if chosen != calls[0]:
                self.store.ask("use_library_call", method, calls[0])


def _normal(name: str, ids: str) -> str:
    return name if ids == "exact" else name.strip().upper().casefold() if ids == "folded" else name.strip()


def _unusual(name: str) -> MayRefuse:
    return (name in RESERVED or not _USUAL_NAME.fullmatch(name)) and UNUSUAL
