"""The names that this tier has under `conformance live`."""

from pathlib import Path

from conformance.engine.files import read_json
from conformance.runner.session import Session
from conformance.tiers.a3s.generation.tier import run_generation
from conformance.tiers.a3s.sampling import is_recording, read_ledger
from conformance.tiers.a3s.search.tier import run_search
from conformance.tiers.credentials import Access
from conformance.tiers.modes import LiveTier, Mode, Options
from conformance.tiers.outcome import TierResult


def _generation(session: Session, mode: Mode, options: Options) -> TierResult:
    return run_generation(
        session, mode, session.settings.fixtures_folder, options.repetitions, options.tasks, options.local_files_only
    )


def _named_in(path: Path) -> str | None:
    return read_ledger(path).preregistration.tier if is_recording(read_json(path)) else None


TIERS = {
    "search": LiveTier(
        "retrieval",
        lambda session, mode, _: run_search(session, mode, fixtures=session.settings.fixtures_folder),
        Access.retrieval_route,
        ("--scripted", "--no-temperature"),
        by_default=lambda fixtures: fixtures is None,
        named_in=_named_in,
    ),
    "generation": LiveTier(
        "retrieval",
        _generation,
        Access.retrieval_route,
        ("--scripted", "--no-temperature", "--repetitions", "--task", "--local-files-only"),
        by_default=lambda _: False,  # it needs cargo, a sandbox and an embedding model
        named_in=_named_in,
    ),
}
