"""Transcript files, ours and upstream's."""

from pathlib import Path

from conformance.contracts.learning import SOURCE_KIND
from conformance.contracts.values import Json
from conformance.engine import codec
from conformance.engine.errors import UsageError
from conformance.engine.files import read_json
from conformance.suites.learning.case import Record
from conformance.tiers.dsh.asking import LANE, Asker
from conformance.tiers.dsh.assembly.expected import Expected
from conformance.tiers.dsh.assembly.judging import judge
from conformance.tiers.dsh.assembly.published import SCHEMA, Published, judge_published
from conformance.tiers.dsh.assembly.transcript import DEFAULT_PLAN, Plan, Transcript
from conformance.tiers.dsh.harness.build import tagged_commit
from conformance.tiers.outcome import Outcome
from conformance.tiers.sanitize import BUNDLE_ROOT

# The contract's number.
_OVERRIDES = 5


def is_transcript(data: Json) -> bool:
    return isinstance(data, dict) and (data.get("kind") == "dsh-assembly" or data.get("schema") == SCHEMA)


def check_transcript(path: Path, expected: Expected, asker: Asker | None = None, item: Record | None = None) -> Outcome:
    """A gate's verdict; by the contract, a file that cannot be read fails. `item` serves upstream's, which lack it."""
    try:
        file = _read(path)
    except UsageError as error:
        return Outcome("FAIL", str(error))
    if isinstance(file, Transcript):
        return judge(file, expected, asker)
    return judge_published(file, expected, asker, item)


def verify_transcript(path: Path) -> Outcome:
    """Whether the file shows what an assembly must, on the build that it names."""
    file = _read(path)
    if isinstance(file, Transcript):
        return judge(file, _expected(file.plan, file.dsh_version))
    return judge_published(file, _expected(DEFAULT_PLAN, file.dsh_version), None, None)


def _read(path: Path) -> Transcript | Published:
    if not is_transcript(data := read_json(path)):
        raise UsageError(
            f"{path}: not an assembled transcript; `conformance acceptance --assemble --update` writes one"
        )
    codec.refuse_newer(data, str(path))
    if data.get("schema") == SCHEMA:
        return codec.decode(data, Published, str(path))
    return codec.decode(data, Transcript, str(path))


def _expected(plan: Plan, version: str) -> Expected:
    return Expected(
        profile=plan.item.profile_id,
        dsh_version=version,
        logged_source_kind=SOURCE_KIND,
        lminus_response=plan.lminus_response,
        lplus_response=plan.lplus_response,
        override_count=_OVERRIDES,
        lane=LANE,
        scope_level="workspace",
        workspace_id=BUNDLE_ROOT,
        other_profile=plan.other_profile,
        dsh_commit=tagged_commit(version),
    )
