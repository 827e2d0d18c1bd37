"""What a suite gives the engine: strategies, fixed cases, the way to run a case, and checks."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from conformance.contracts.values import Capabilities, JsonObject, Value
from conformance.engine import codec
from conformance.engine.check import Check
from conformance.engine.display import show_fields
from conformance.engine.files import shipped

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

Case = TypeVar("Case", bound=Value)
Trace = TypeVar("Trace")
Caps = TypeVar("Caps", bound=Capabilities)

# The situation in which a subject declined a whole case. Reports count these.
REFUSED = "the subject refused"


class FixedCases(Value, Generic[Case]):
    """A fixture that lists cases by name."""

    schema_version: int
    suite: str
    cases: dict[str, Case]


class Adapted(Value):
    """What `Suite.adapt` makes of a user's function or object."""

    # It has the contract's methods.
    part: object
    # Python that defines those methods from `subject`, the target, for scripts that run without the kit.
    source: str | None = None
    capabilities: Mapping[str, object] = {}


class Suite(ABC, Generic[Case, Trace, Caps]):
    name: str
    # The `Protocol` whose methods a subject has.
    contract: type
    case_type: type[Case]
    caps_type: type[Caps]
    # In an order in which each check follows those that it names in `after`.
    rules: tuple[Check, ...]
    # Generated cases in the `ci` profile.
    examples: int
    # `fixed` makes cases from files in the user's `--fixtures`.
    reads_fixtures = False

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

    def adapt(self, target: Any) -> Adapted | None:
        """How a `py:` subject serves this contract, if not simply by the contract's methods.

        `target` is an object with those methods, or something that has the methods of no contract, such as a function.
        """
        return None

    def prepare(self, subject: Any, case: Case) -> None:
        """Work that must not count against the case's time, such as starting another process."""

    def capabilities(self, declared: dict[str, object]) -> Caps:
        return codec.decode(declared, self.caps_type, "capabilities", strict=False)

    def fixed(self, caps: Caps, fixtures: Path | None) -> Mapping[str, Case]:
        """Cases that supply each situation once. `fixtures` is the user's folder, for suites that read one."""
        return self.read_cases(self.listing)

    @property
    def listing(self) -> Path:
        """The file of its fixed cases."""
        return shipped("fixtures") / f"{self.name}.json"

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

    def from_text(self, text: str, caps: Caps, windows: tuple[tuple[int, int], ...]) -> Iterable[Case] | None:
        """The cases for one file of `--corpus`; None if this suite has no use for files."""
        return None

    def simpler(self, case: Case, caps: Caps) -> Iterable[Case]:
        """Shrinking moves that change several values at once, which a walk over the JSON would not find."""
        return ()

    def answerable(self, case: Case, caps: Caps) -> Check | None:
        """The check that answers for a hang on this case, if that is not `terminates`."""
        return None

    def refusal(self, case: Case, trace: Trace, caps: Caps) -> str | None:
        """The subject's words, if it refused a sound case."""
        return None

    def unavailable(self, case: Case, trace: Trace, caps: Caps) -> str | None:
        """Why this machine ran only a part of the case. The rest is judged, but the case cannot count as fixed."""
        return None

    def must_refuse(self, case: Case, caps: Caps) -> bool:
        return False

    def time_limit(self, case: Case, caps: Caps, timeout: float) -> float:
        return timeout

    def parts(self, case: Case) -> Iterable[Case]:
        """Parts of a large case, each √2 of the one before. Their times tell a slow subject from one that hangs."""
        return ()

    def script(self, case: Case, check: str, caps: Caps) -> str | None:
        """Python to follow a subject's source. It runs the case without the kit, and raises while it fails."""
        return None

    def show(self, case: Case) -> list[str]:
        """The input as lines for a person."""
        return [show_fields(case)]

    @cached_property
    def no_crash(self) -> Check:
        return Check(f"{self.name}.no-crash", "The subject never crashes, exits or gives a malformed reply.")

    @cached_property
    def terminates(self) -> Check:
        return Check(f"{self.name}.terminates", "Every case ends within the time and memory limits.")

    @cached_property
    def snapshot(self) -> Check:
        return Check(
            f"{self.name}.snapshot", "The fixed cases give the normalized reports that were locked.", fixed_only=True
        )

    @property
    def checks(self) -> tuple[Check, ...]:
        return (self.no_crash, self.terminates, *self.rules, self.snapshot)


AnySuite = Suite[Any, Any, Any]
