"""What a manifest asks of a transcript, and the verdict once the faults are known."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from conformance.contracts.values import Foreign, Json
from conformance.tiers.dsh.harness.versions import normal_version
from conformance.tiers.outcome import Outcome, SubjectFailed


class Expected(Foreign, frozen=True, rename="camel"):
    profile: str
    dsh_version: str
    logged_source_kind: str
    lminus_response: str
    lplus_response: str
    override_count: int
    lane: str
    scope_level: str
    workspace_id: str
    other_profile: str
    dsh_tag: str | None = None
    dsh_commit: str | None = None
    # Versions that may stand in for `dsh_version`.
    substitutes: tuple[str, ...] = ()

    @property
    def scope(self) -> dict[str, str]:
        return {"level": self.scope_level, "workspaceId": self.workspace_id}

    def pins(self, version: str) -> bool:
        return normal_version(version) == normal_version(self.dsh_version)

    def accepts(self, version: str) -> bool:
        return self.pins(version) or normal_version(version) in map(normal_version, self.substitutes)


def differs(what: str, got: Json, wanted: Json) -> Iterator[str]:
    if got != wanted:
        yield f"{what} is {got!r}; expected {wanted!r}"


def conclude(faults: Iterable[str], version: str, expected: Expected, passing: Outcome) -> Outcome:
    """The first fault is the verdict, on whatever build it showed: later checks rely on the earlier ones."""
    substitute = normal_version(version) if expected.accepts(version) and not expected.pins(version) else None
    outcome = replace(passing, substitute=substitute)
    try:
        fault = next(iter(faults), None)
    except SubjectFailed as error:
        fault = f"the subject failed: {error}"
    if fault:
        return replace(outcome, verdict="FAIL", message=fault)
    if not expected.accepts(version):
        wanted = " or ".join((expected.dsh_version, *expected.substitutes))
        return replace(outcome, verdict="UNPROVEN", message=f"it ran on dsh {version}; this gate needs {wanted}")
    return outcome
