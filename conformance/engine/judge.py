"""Run a case once, and let every check judge its trace."""

import signal
import time
import traceback
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal, NoReturn

from msgspec.structs import replace

from conformance.contracts.values import Capabilities, JsonObject, MalformedReply, SubjectDied, Unavailable, Value
from conformance.engine import auditing
from conformance.engine.calling import Hang, Raised
from conformance.engine.check import AnyCheck, Violation
from conformance.engine.errors import EndsRun, disk_is_full
from conformance.engine.mismatches import Mismatch
from conformance.engine.options import Space, judged, option_words, options_of
from conformance.engine.suite import REFUSED, AnySuite, TextSuite

HANG = "hang"
# A check's id and a kind of violation: what makes two failures the same finding.
Fault = tuple[str, str]
Outcome = Literal["judged", "refused", "crashed", "unavailable", "cut short"]


class Failure(Value):
    check: str
    kind: str
    message: str

    @property
    def fault(self) -> Fault:
        return self.check, self.kind


class WorkerCall(Value):
    """A function to run beside the subject. It is supervised like a case, but never repeated or shrunk."""

    suite: str
    # It is pickled, so it must be a module's function. Its first argument is the subject.
    function: Callable[..., Any]
    args: tuple[Any, ...]
    limit: float
    # It begins something new, so the subject is reset first.
    prepare: bool
    options: JsonObject = {}


class Judgement(Value):
    failures: tuple[Failure, ...] = ()
    passed: tuple[str, ...] = ()
    # The checks that did not judge the case: each with the check that failed first, or with what the machine lacks.
    silenced: tuple[tuple[str, str], ...] = ()
    skipped: tuple[tuple[str, str], ...] = ()
    situations: frozenset[str] = frozenset()
    seconds: float = 0.0
    observed: JsonObject | None = None
    measured: JsonObject | None = None
    refusal: str | None = None
    # Why this machine could not run the case, or a part of it.
    unavailable: str | None = None
    # The traceback of a fault in the kit itself.
    kit_fault: str | None = None
    # The end of what the subject printed, when it failed.
    output: str = ""
    # It took a timeout, or the subject's process must be replaced.
    costly: bool = False
    # The subject was too slow, though it did not hang.
    cut_short: bool = False
    # It timed out in a process that had hardly been used, and so may only have been loading something.
    cold: bool = False
    # For each watched habit that the case could have broken, whether it held.
    habits: tuple[tuple[str, bool], ...] = ()
    # What a worker call returned.
    result: Any = None
    # For a worker call with options: the capabilities and the source that follow from them.
    configured: tuple[Capabilities, str | None] | None = None

    @property
    def outcome(self) -> Outcome:
        if self.passed:
            return "refused" if REFUSED in self.situations else "judged"
        return "crashed" if self.failures else "cut short" if self.cut_short else "unavailable"

    @property
    def judged(self) -> tuple[str, ...]:
        """The checks that held or failed."""
        return self.passed + tuple(failure.check for failure in self.failures)

    @property
    def hung(self) -> bool:
        return any(failure.kind == HANG for failure in self.failures)

    def failure(self, fault: Fault) -> Failure | None:
        return next((failure for failure in self.failures if failure.fault == fault), None)


@dataclass(frozen=True)
class Tester:
    """A suite, set up for one subject."""

    suite: AnySuite
    caps: Capabilities
    subject: Any = field(default=None, compare=False)
    # The capabilities that `caps` has beyond those that were declared.
    assumed: JsonObject = field(default_factory=dict, compare=False)
    # The options that cases may set. In a worker, `configure` gives the tester for some, and `source` is a preset's.
    space: Space = field(default_factory=dict, compare=False)
    configure: Callable[[JsonObject], "Tester"] | None = field(default=None, compare=False)
    source: str | None = field(default=None, compare=False)

    def with_options(self, options: JsonObject) -> "Tester":
        """Raises `Unavailable` if the subject does not take them."""
        return self.configure(options) if options and self.configure else self

    def judge(self, case: Value, limit: float, *, observe: bool = False, habits: Collection[str] = ()) -> Judgement:
        def attempt() -> Judgement:
            tester, began = self.with_options(options_of(case)), time.perf_counter()
            with _alarm(limit):
                trace = self.suite.run(tester.subject, case, tester.caps)
            judgement = tester._weigh(case, trace, time.perf_counter() - began, observe)
            if observe and judgement.failures:
                with _alarm(limit):
                    advised = tuple(tester._advised(case, failure) for failure in judgement.failures)
                judgement = replace(judgement, failures=advised)
            if habits and judgement.outcome == "judged":
                return replace(judgement, habits=tuple(tester._held(case, trace, judgement, habits)))
            return judgement

        return self._guarded(attempt, case, limit)

    def _advised(self, case: Value, failure: Failure) -> Failure:
        if not (capability := self.suite.advice(self.subject, case, failure.check, self.caps)):
            return failure
        return replace(failure, message=f"{failure.message}; if that is meant, declare --cap {capability}")

    def limit(self, case: Value, timeout: float) -> float:
        return self.suite.time_limit(case, self.caps, timeout)

    def scale(self, case: Value) -> float:
        """How many times the usual time limit this case is given."""
        return self.limit(case, 1.0)

    def must_refuse(self, case: Value) -> bool:
        return isinstance(self.suite, TextSuite) and self.suite.must_refuse(case, self.caps)

    def hang_check(self, case: Value) -> AnyCheck | None:
        texts = isinstance(self.suite, TextSuite) and isinstance(case, self.suite.case_type) and self.suite
        return texts.hang_check(case, self.caps) if texts else None

    def call_in_worker(self, order: WorkerCall) -> Judgement:
        def attempt() -> Judgement:
            tester = self.with_options(order.options)
            with _alarm(order.limit):
                result = order.function(tester.subject, *order.args)
            return Judgement(result=result, configured=(tester.caps, tester.source) if order.options else None)

        return self._guarded(attempt, order, order.limit)

    def _guarded(self, attempt: Callable[[], Judgement], case: Value, limit: float) -> Judgement:
        try:
            with auditing.paused(self.suite.name):
                return attempt()
        except Hang as hang:
            return self.hung(case, str(hang) or f"no answer within {limit:.3g} s")
        except Raised as error:
            return self.crashed(f"raised {error}", f"raises-{error.name}", costly=False)
        except SubjectDied as error:
            return self.crashed(str(error), "dies")
        except MalformedReply as error:
            return self.crashed(str(error), "malformed", costly=error.ends_process)
        except Unavailable as error:
            return Judgement(unavailable=str(error))
        except EndsRun as error:
            if isinstance(error, Mismatch) and options_of(case):  # this release may lack only the option
                return Judgement(unavailable=str(error))
            raise
        except Exception as error:
            if full := disk_is_full(error):
                return Judgement(unavailable=full)
            return Judgement(kit_fault=f"{traceback.format_exc()}\n{self.suite.name} case: {case!r:.20000}\n")

    def hung(self, case: Value, message: str) -> Judgement:
        check = self.hang_check(case) or self.suite.terminates
        return Judgement((Failure(check.id, HANG, message),), costly=True)

    def crashed(self, message: str, kind: str, *, costly: bool = True) -> Judgement:
        return Judgement((Failure(self.suite.no_crash.id, kind, message),), costly=costly)

    def _held(
        self, case: Value, trace: object, judgement: Judgement, names: Collection[str]
    ) -> Iterator[tuple[str, bool]]:
        unsure = {failure.check for failure in judgement.failures} | dict(judgement.silenced).keys()
        for habit in self.suite.habits:
            if habit.name in names and habit.check.holds and habit.check.id not in unsure:
                caps = replace(self.caps, **{habit.key: habit.value})
                stricter = self.suite.under(trace, caps)
                if habit.check.claimed(caps):
                    try:
                        habit.check.holds(case, stricter, caps)
                        if habit.needs in self.suite.situations(case, stricter, caps):
                            yield habit.name, True
                    except Violation:
                        yield habit.name, False
                    except Unavailable:
                        pass

    def _weigh(self, case: Value, trace: object, seconds: float, observe: bool) -> Judgement:
        suite, caps = self.suite, self.caps
        failures, passed = [], [suite.no_crash.id, suite.terminates.id]
        silenced, skipped = [], []
        # Each check that failed or was silenced, with the check whose failure is the cause.
        causes: dict[str, str] = {}
        for check in suite.rules:
            if cause := next((causes[earlier.id] for earlier in check.after if earlier.id in causes), None):
                causes[check.id] = cause
                silenced.append((check.id, cause))
            elif check.holds and check.claimed(caps):
                try:
                    check.holds(case, trace, caps)
                    passed.append(check.id)
                except Violation as violation:
                    failures.append(Failure(check.id, violation.kind, str(violation)))
                    causes[check.id] = check.id
                except Unavailable as error:
                    skipped.append((check.id, str(error)))
        situations = frozenset(suite.situations(case, trace, caps))
        if REFUSED not in situations:
            situations |= {judged(option_words(*option)) for option in options_of(case).items()}
        return Judgement(
            tuple(failures),
            tuple(passed),
            tuple(silenced),
            tuple(skipped),
            situations,
            seconds,
            observed=suite.observe(case, trace, caps) if observe else None,
            measured=suite.measure(case, trace, caps) if observe else None,
            refusal=suite.refusal(case, trace, caps),
            unavailable=suite.unavailable(case, trace, caps) or next((reason for _, reason in skipped), None),
        )


@contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    """Interrupt Python code that hangs. Native code, and all code on Windows, is left to the supervisor."""
    if not hasattr(signal, "setitimer"):
        yield
        return
    rang = False

    def ring(*_: object) -> NoReturn:
        nonlocal rang
        rang = True
        raise Hang

    signal.signal(signal.SIGALRM, ring)
    # It rings again, since Python drops what is raised in a finalizer or in Hypothesis's garbage collection callback.
    # The pause leaves the case time to clean up.
    signal.setitimer(signal.ITIMER_REAL, seconds, seconds + 1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        if rang:  # also when the subject swallowed it
            raise Hang
