"""The options of `live`, which say where a tier's answers come from."""

from pathlib import Path

from conformance.contracts.values import Value
from conformance.tiers.credentials import Access
from conformance.tiers.route import Route


class Options(Value):
    """A tier calls the model at `route`, or with `scripted` the stand-in. Otherwise it replays `evidence`."""

    access: Access = Access()
    evidence: Path | None = None
    record: bool = False
    scripted: bool = False
    script: Path | None = None
    # Seconds for one attempt. None is the tier's own.
    deadline: float | None = None
    dsh: str | None = None
    repetitions: int | None = None
    tasks: tuple[str, ...] = ()
    local_files_only: bool = False
    # For `record`, `live` finds it from `access`.
    route: Route | None = None

    def specific_flags(self) -> set[str]:
        """The flags given that only some tiers take."""
        given = {"--scripted": self.scripted, "--dsh": self.dsh, "--repetitions": self.repetitions}
        given |= {"--task": bool(self.tasks), "--local-files-only": self.local_files_only}
        given["--no-temperature"] = not self.access.temperature
        return {flag for flag, value in given.items() if value}
