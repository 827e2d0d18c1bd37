"""Gates 9 and 10: a stored transcript tied to the subject, or a new one from a real dsh."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from conformance.engine import codec
from conformance.engine.errors import UsageError
from conformance.engine.files import json_text, read_json, write_text
from conformance.tiers.dsh.acceptance.manifest import Case, Preregistration
from conformance.tiers.dsh.acceptance.operations import PROFILE
from conformance.tiers.dsh.asking import Asker
from conformance.tiers.dsh.assembly.assembling import assemble
from conformance.tiers.dsh.assembly.expected import Expected
from conformance.tiers.dsh.assembly.judging import judge
from conformance.tiers.dsh.assembly.reading import check_transcript, is_transcript
from conformance.tiers.dsh.assembly.transcript import DEFAULT_PLAN, Transcript
from conformance.tiers.dsh.harness.build import Dsh
from conformance.tiers.outcome import Outcome


@dataclass(frozen=True)
class Transcripts:
    plan: Preregistration
    asker: Asker
    # The build to assemble with, and whether to keep the transcript.
    dsh: Dsh | None = None
    update: bool = False
    # The subject's own module, to mount in place of the kit's.
    plugin: Path | None = None

    def require_gate(self) -> None:
        cases = [case for case in self.plan.manifest.cases if case.result]
        if self.dsh and not any(map(self._assembles, cases)):
            pins = map(self._expected, cases)
            pinned = ", ".join(version for pin in pins for version in (pin.dsh_version, *pin.substitutes))
            cause = f"this dsh is {self.dsh.version}, and the manifest allows {pinned}"
            raise UsageError(f"{cause}; list it in `substitutes`")

    def outcome(self, case: Case) -> Outcome:
        expected, path = self._expected(case), self._path(case)
        if self._assembles(case):
            outcome = judge(self._fresh, expected, self.asker, fresh=True)
            if self.update and outcome.verdict == "PASS":
                self._keep(case)
            return outcome
        if not path.is_file():
            return Outcome("UNPROVEN", f"{case.result} is missing; `--assemble --update` makes it")
        return check_transcript(path, expected, self.asker, item=self.plan.lifecycle[0].record(PROFILE))

    def _assembles(self, case: Case) -> bool:
        return self.dsh is not None and self._expected(case).accepts(self.dsh.version)

    @cached_property
    def _fresh(self) -> Transcript:
        assert self.dsh
        return assemble(self.asker, self.dsh, DEFAULT_PLAN, self.plugin)

    def _expected(self, case: Case) -> Expected:
        place = f"{self.plan.path}: {case.id}: expected"
        expected = codec.decode(case.expected, Expected, place)
        codec.refuse_slips(case.expected, Expected, place)
        return expected

    def _own(self, case: Case) -> Path:
        """Where an update goes: the user's fixtures or project, never the installed kit."""
        named = case.result or ""
        return self.plan.locate(named) if self.asker.session.settings.fixtures else Path(named)

    def _path(self, case: Case) -> Path:
        return self._own(case) if self._own(case).is_file() else self.plan.locate(case.result or "")

    def _keep(self, case: Case) -> None:
        path = self._own(case)
        home = self.plan.path.resolve().parent.parent if self.asker.session.settings.fixtures else Path.cwd().resolve()
        # The manifest names this file, and must not be a way to write any other.
        if path.suffix.lower() != ".json" or not path.resolve().is_relative_to(home):
            raise UsageError(f"{self.plan.path}: {case.id}: result must be a .json file within {home}")
        if path.exists():
            if not is_transcript(stored := read_json(path)) or "schemaVersion" not in stored:
                raise UsageError(f"{path} is another project's transcript, or none at all, and is not replaced")
            codec.refuse_newer(stored, str(path))
        write_text(path, json_text(codec.encode(self._fresh)))
        self.asker.session.notes.append(f"wrote {path}")
