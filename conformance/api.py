"""What `import conformance` offers. docs/api.md describes each name."""

from conformance.contracts.values import Capabilities, MalformedReply, Unavailable, Value
from conformance.contracts.wire import Wire, optional
from conformance.engine.calling import Raised, ask, call, expect
from conformance.engine.check import Check, Violation, check
from conformance.engine.display import show
from conformance.engine.errors import UsageError
from conformance.engine.habits import Habit, Reading
from conformance.engine.mutant import mutant
from conformance.engine.suite import REFUSED, Adapted, Suite, TextSuite
from conformance.stateful.model import REOPENED, REOPENS, Model, Undecided
from conformance.stateful.overlap import at_once
from conformance.stateful.refusals import UNKNOWN_ID, UNUSUAL, Ground, Refused
from conformance.stateful.steps import Step
from conformance.stateful.suite import StatefulSuite
from conformance.stateful.trace import Departure, rule
from conformance.subjects.presets import from_factory, from_library, from_source
from conformance.subjects.subject import Subject

__all__ = ["REFUSED", "Adapted", "Capabilities", "Check", "MalformedReply", "Raised", "Subject", "Suite", "TextSuite"]
__all__ += [
    "Habit",
    "Reading",
    "Unavailable",
    "UsageError",
    "Value",
    "Violation",
    "Wire",
    "ask",
    "call",
    "check",
    "expect",
    "from_factory",
    "from_library",
    "from_source",
    "mutant",
    "optional",
    "show",
]
# For suites whose case is a list of steps.
__all__ += ["REOPENED", "REOPENS", "UNKNOWN_ID", "UNUSUAL", "Departure", "Ground", "Model", "Refused", "StatefulSuite"]
__all__ += ["Step", "Undecided", "at_once", "rule"]
