"""What `live` and a tier tell each other: the options, and where the answers come from."""

from collections.abc import Callable, Mapping
from pathlib import Path

from conformance.contracts.values import Value
from conformance.runner.session import Session
from conformance.tiers.credentials import Access
from conformance.tiers.outcome import TierResult
from conformance.tiers.route import Route


class Record(Value):
    route: Route
    path: Path
    # Seconds for one attempt. None is the tier's own.
    deadline: float | None = None


class Replay(Value):
    path: Path


class Scripted(Value):
    # None is the tier's own.
    script: Path | None = None
    # Where to keep a recording.
    path: Path | None = None
    deadline: float | None = None


Mode = Record | Replay | Scripted


class Options(Value):
    """The options of `live`. Without `record` or `scripted` it replays."""

    access: Access = Access()
    evidence: Path | None = None
    record: bool = False
    scripted: bool = False
    script: Path | None = None
    deadline: float | None = None
    dsh: str | None = None
    repetitions: int | None = None
    tasks: tuple[str, ...] = ()
    local_files_only: bool = False

    def specific_flags(self) -> set[str]:
        """The flags given that only some tiers take."""
        given = {"--scripted": self.scripted, "--dsh": self.dsh, "--repetitions": self.repetitions}
        given |= {"--task": bool(self.tasks), "--local-files-only": self.local_files_only}
        given["--no-temperature"] = not self.access.temperature
        return {flag for flag, value in given.items() if value}


class LiveTier(Value):
    # The contract that a subject must serve.
    contract: str
    run: Callable[[Session, Mode, Options], TierResult]
    route: Callable[[Access, Mapping[str, str]], Route]
    flags: tuple[str, ...]
    # Whether `conformance live` replays it when no tier is named, given the --fixtures folder.
    by_default: Callable[[Path | None], bool]
    # The recording to replay without --evidence, given that folder. Otherwise it is evidence/TIER.json.
    find: Callable[[Path | None], Path] | None = None
    # The tier that a recording names, if it is in this tier's format.
    named_in: Callable[[Path], str | None] = lambda _: None
