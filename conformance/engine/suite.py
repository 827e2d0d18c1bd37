"""A suite: the one registration of a contract, with its cases, checks, reference, mutants and presets."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Generic

from conformance.contracts.values import JsonObject, Unavailable, Value
from conformance.engine import codec
from conformance.engine.check import AnyCheck, Caps, Case, Check, Trace
from conformance.engine.display import show_fields
from conformance.engine.habits import Habit, Reading
from conformance.engine.results import Finding

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

# The situation in which a subject declined a whole case. Reports count these.
REFUSED = "the subject refused"
# How often a race must pass to count as fixed. On a busy machine one try in five missed a real library's race.
RACE_TRIES = 20


class FixedCases(Value, Generic[Case]):
    """A fixture that lists cases by name."""

    schema_version: int
    suite: str
    cases: dict[str, Case]


class Adapted(Value):
    """What `Suite.adapt` makes of a user's function or object."""

    # It has the contract's methods.
    part: object
    # For a preset's scripts: Python that defines those methods from `subject`, the target.
    source: str | None = None
    capabilities: Mapping[str, object] = {}
    # The object is better known as another suite's, so it serves this one only if the command names it.
    if_named: bool = False


def snapshot_check(suite: str) -> AnyCheck:
    return Check(f"{suite}.snapshot", "The fixed cases give the normalized reports that were locked.", fixed_only=True)


def strategy_from(place: str) -> Any:
    """A suite's `strategy`, as a `module:function` that takes nothing. Only a search then pays to import Hypothesis."""
    return lambda self, caps: resolve_name(place)()


class Suite(ABC, Generic[Case, Trace, Caps]):
    name: str
    # The `Protocol` whose methods a subject has.
    contract: type
    case_type: type[Case]
    caps_type: type[Caps]
    # In an order in which each check follows those that it names in `after`.
    rules: tuple[Check[Case, Trace, Caps], ...]
    # Generated cases in the `ci` profile.
    examples: int = 500
    # Its place among the suites of a run.
    order = 100
    # A file of fixed cases.
    listing: Path | None = None
    # The rest of the registration is import paths, which load only where they are used.
    # A module that serves the contract, or `module:function` that makes such an object from the capabilities.
    reference: str | None = None
    # What the reference declares: plain under "", and as each `reference:VARIANT`.
    reference_capabilities: Mapping[str, Mapping[str, object]] = {}
    # A module or package in which `@mutant` is used, and a package with a module for each library.
    mutants: str | None = None
    presets: str | None = None
    # `fixed` makes cases from files in the user's `--fixtures`.
    reads_fixtures = False
    # The stronger promises that a run looks for.
    habits: tuple[Habit, ...] = ()
    # The capabilities that `init --subject` finds out, in this order.
    readings: tuple[Reading, ...] = ()

    @abstractmethod
    def strategy(self, caps: Caps) -> "SearchStrategy[Case]": ...

    @abstractmethod
    def run(self, subject: Any, case: Case, caps: Caps) -> Trace:
        """Run the case once. Every call into the subject goes through `calling.call`."""

    @abstractmethod
    def situations(self, case: Case, trace: Trace, caps: Caps) -> Iterable[str]:
        """What this case really exercised, in the words of the checks' `needs`."""

    @abstractmethod
    def observe(self, case: Case, trace: Trace, caps: Caps) -> JsonObject:
        """The trace as snapshots and bug reports hold it: no times, generated ids or machine paths."""

    def is_method(self, function: Any) -> bool:
        """Whether its names say that a lone function is the contract's only method, when no suite is named."""
        return False

    def adapt(self, target: Any) -> Adapted | None:
        """How a `py:` subject serves this contract, if not simply by the contract's methods.

        `target` is an object with those methods, or something that has the methods of no contract, such as a function.
        A `UsageError` says why it does not fit, and is shown unless another suite takes the target.
        """
        return None

    def adapt_factory(self, factory: Any, made: Any) -> Adapted | None:
        """The same for a function of no arguments, where each case needs a new one of what it `made`."""
        return None

    def adapt_preset(self, make: Any) -> Adapted | None:
        """The same for a preset's function that makes a library's object."""
        return self.adapt(make)

    def set_up(self, subject: Any, caps: Caps) -> None:
        """Once in each worker, before any case: load what the cases need. A `UsageError` ends the run with status 2."""

    def admit(self, subject: Any, caps: Caps) -> None:
        """The calls that `run` makes only before a subject's first case. A script leaves them out."""

    def under(self, trace: Trace, caps: Caps) -> Trace:
        """The trace as a habit's stronger capabilities read it, if it depends on them. The subject is not called."""
        return trace

    def prepare(self, subject: Any, case: Case) -> None:
        """Work that must not count against the case's time, such as starting another process."""

    def capabilities(self, declared: dict[str, object]) -> Caps:
        return codec.decode(self.caps_type.implied(declared), self.caps_type, "capabilities", strict=False)

    def fixed(self, caps: Caps, fixtures: Path | None) -> Mapping[str, Case]:
        """Cases that supply each situation once. `fixtures` is the user's folder, for suites that read one."""
        return self.read_cases(self.listing) if self.listing else {}

    def read_cases(self, path: Path) -> dict[str, Case]:
        listing: Any = FixedCases
        cases: dict[str, Case] = codec.read(path, listing[self.case_type]).cases
        return cases

    def measure(self, case: Case, trace: Trace, caps: Caps) -> JsonObject | None:
        """Figures of a fixed case for `summarize`. They may hold times, and never enter a snapshot."""
        return None

    def summarize(self, measured: Sequence[tuple[Case, JsonObject | None]]) -> JsonObject:
        """The report's metrics, by fixture. A case that crashed has no figures."""
        return {}

    def simpler(self, case: Case, caps: Caps) -> Iterable[Case]:
        """Shrinking moves that change several values at once, which a walk over the JSON would not find."""
        return ()

    def refusal(self, case: Case, trace: Trace, caps: Caps) -> str | None:
        """The subject's words, if it refused a sound case."""
        return None

    def advice(self, subject: Any, case: Case, check: str, caps: Caps) -> str | None:
        """The `KEY=VALUE` that makes this failure lawful. It is asked for few cases, so it may call the subject."""
        return None

    def unavailable(self, case: Case, trace: Trace, caps: Caps) -> str | None:
        """Why this machine ran only a part of the case. The rest is judged, but the case cannot count as fixed."""
        return None

    def is_race(self, case: Case) -> bool:
        """Whether calls overlap in this case, so that a faulty subject may pass it by chance."""
        return False

    def time_limit(self, case: Case, caps: Caps, timeout: float) -> float:
        return timeout

    def script(self, case: Case, check: str, caps: Caps) -> str | None:
        """Python to follow a preset's source. It runs the case without the kit, and raises while the rule is broken."""
        return None

    def show(self, case: Case) -> list[str]:
        """The input as lines for a person."""
        return [show_fields(case)]

    def show_failure(self, case: Case, observed: JsonObject | None) -> list[str]:
        """The same for a failure, where it is clearer with what `observe` gave. A crash gave nothing."""
        return self.show(case)

    @property
    def takes_options(self) -> bool:
        return "options" in self.case_type.__struct_fields__

    @cached_property
    def no_crash(self) -> AnyCheck:
        return Check(f"{self.name}.no-crash", "The subject never crashes, exits or gives a malformed reply.")

    @cached_property
    def terminates(self) -> AnyCheck:
        return Check(f"{self.name}.terminates", "Every case ends within the time and memory limits.")

    @cached_property
    def snapshot(self) -> AnyCheck:
        return snapshot_check(self.name)

    @property
    def checks(self) -> tuple[AnyCheck, ...]:
        return (self.no_crash, self.terminates, *self.rules, self.snapshot)


class Piece(Value):
    """A chunk, as the snapshot of a user's file holds it."""

    text: str
    start: int | None = None
    end: int | None = None


class Cleaning(Value):
    """What a subject's `clean` left of a text."""

    text: str
    # The subject cleans as it splits. Otherwise its caller does.
    by_split: bool = False


class TextSuite(Suite[Case, Trace, Caps]):
    """A suite whose case is a text with options, and so can be made of a user's file."""

    def from_text(self, text: str, caps: Caps, windows: tuple[tuple[int, int], ...]) -> Iterable[Case]:
        """The cases for a text. A suite that needs the file's name gives `from_file` instead."""
        raise NotImplementedError(f"the {self.name} suite needs from_text or from_file")

    def from_file(self, name: str, text: str, caps: Caps, windows: tuple[tuple[int, int], ...]) -> Iterable[Case]:
        """The cases for one file of `--corpus`. It raises `LeftOut` for one that is not for this suite."""
        return self.from_text(text, caps, windows)

    def pieces(self, subject: Any, case: Case, caps: Caps) -> list[Piece]:
        """One call and no checks, for the snapshot of a file."""
        raise Unavailable(f"the {self.name} suite has no snapshots of files")

    def as_deployed(self, subject: Any, case: Case, caps: Caps) -> tuple[list[Piece], Cleaning | None]:
        """The pieces after the subject's cleaning step, if it has one."""
        return self.pieces(subject, case, caps), None

    def default_window(self, subject: Any) -> tuple[int, int] | None:
        """The size and overlap that the subject uses when it is given none."""
        return None

    def parts(self, case: Case) -> Iterable[Case]:
        """Parts of a large case, each √2 of the one before. Their times tell a slow subject from one that hangs."""
        return ()

    def must_refuse(self, case: Case, caps: Caps) -> bool:
        return False

    def hang_check(self, case: Case, caps: Caps) -> AnyCheck | None:
        """The check that a hang on this case fails, if that is not `terminates`."""
        return None

    def picture(self, finding: Finding, capabilities: JsonObject) -> object:
        """The pieces drawn over the text, for the HTML report."""
        return None


AnySuite = Suite[Any, Any, Any]
