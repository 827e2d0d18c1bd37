"""Reads docs/findings.json: the presets that are held to a baseline, and what was found in their libraries."""

from pathlib import Path

from conformance.contracts.values import JsonObject, Value
from conformance.engine import codec
from conformance.register import get_suite
from conformance.runner.baseline import Known, read_baseline

ROOT = Path(__file__).resolve().parent.parent
BY_DESIGN = "By design"


class Preset(Value):
    subject: str
    library: str
    release: str
    baseline: str
    caps: tuple[str, ...] = ()
    # What it needs beside the library.
    needs: tuple[str, ...] = ()
    npm: bool = False

    @property
    def path(self) -> Path:
        return ROOT / "baselines/libraries" / self.baseline

    @property
    def known(self) -> list[Known]:
        return [entry for entry, _ in read_baseline(self.path)]


class Finding(Value):
    """One cause. Its case fails the first of its checks."""

    library: str
    release: str
    subject: str
    checks: tuple[str, ...]
    case: JsonObject
    what: str
    caps: tuple[str, ...] = ()
    # What the library's docs say, in our words. Without one, the kit's contract is the only ground.
    promise: str | None = None
    by_design: bool = False
    report: str | None = None
    fixed_in: str | None = None

    @property
    def suite(self) -> str:
        return self.checks[0].partition(".")[0]

    @property
    def shown(self) -> list[str]:
        suite = get_suite(self.suite)
        return suite.show(codec.decode(self.case, suite.case_type, self.what))


class Findings(Value):
    presets: tuple[Preset, ...]
    findings: tuple[Finding, ...]


def read() -> Findings:
    return codec.read(ROOT / "docs/findings.json", Findings)
