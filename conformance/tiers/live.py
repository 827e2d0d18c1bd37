"""The work of the `live` command."""

import dataclasses
import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from msgspec.structs import replace

from conformance.contracts.values import Value
from conformance.engine.errors import UsageError, suggest
from conformance.engine.files import read_json
from conformance.engine.results import Report
from conformance.runner.interruption import INTERRUPTED, interruptible
from conformance.runner.session import Session
from conformance.runner.settings import Settings
from conformance.tiers.a3s.generation.tier import run_generation
from conformance.tiers.a3s.sampling import is_recording, read_ledger
from conformance.tiers.a3s.search.tier import run_search
from conformance.tiers.credentials import Access
from conformance.tiers.dsh.learning.recording import run_learning
from conformance.tiers.modes import Options
from conformance.tiers.outcome import TierResult, unproven
from conformance.tiers.refusals import SetupError
from conformance.tiers.route import Route


class Tier(Value):
    # The contract that a subject must serve.
    contract: str
    run: Callable[[Session, Options, Path | None], TierResult]
    route: Callable[[Access, Mapping[str, str]], Route]
    flags: tuple[str, ...]


_CHAT_FLAGS = ("--scripted", "--no-temperature")
_TRIAL_FLAGS = ("--repetitions", "--task", "--local-files-only")
TIERS = {
    "learning": Tier("learning", run_learning, Access.route, ("--dsh",)),
    "search": Tier("retrieval", run_search, Access.retrieval_route, _CHAT_FLAGS),
    "generation": Tier("retrieval", run_generation, Access.retrieval_route, _CHAT_FLAGS + _TRIAL_FLAGS),
}
_UNFINISHED = unproven({"finished": "The tier ran to its end."}, INTERRUPTED)


def _default_path(name: str) -> Path:
    return Path("evidence", f"{name}.json")


@interruptible
def run_live(settings: Settings, names: Sequence[str], options: Options, emit: Callable[[str], None]) -> Report:
    """`emit` gets each tier's `WSR_*=` record as soon as it is known."""
    fixtures = settings.fixtures_folder
    names = _chosen(names, options, fixtures)
    # Not generation, which needs cargo, a sandbox and an embedding model.
    defaults = ["learning"] if fixtures else ["learning", "search"]
    planned = {name: _resolved(name, options, fixtures) for name in names}
    with Session(settings, options.access.scrubbed(os.environ)) as session:
        if not names:
            served = (name for name in defaults if TIERS[name].contract in session.identity.contracts)
            planned = {name: own for name in served if (own := _resolved(name, options, fixtures))}
        if not planned:
            raise UsageError(
                f"no tier has a recording for {session.subject}; learning needs the learning contract, "
                "and `conformance live search --scripted` tries a retrieval subject without one"
            )
        results = {}
        for name, own in planned.items():
            work = partial(_run, TIERS[name], session, own, fixtures) if own else partial(_unrecorded, name)
            results[name] = result = session.unless_interrupted(work, _UNFINISHED)
            if result.record:
                emit(result.record)
            if own and (own.record or own.scripted) and own.evidence and own.evidence.exists():
                again = " with the same options" * bool(fixtures or options.tasks or options.repetitions)
                session.notes.append(f"`conformance live {name} --evidence {own.evidence}` replays this sample{again}")
            if session.interrupted:
                break
        checks = (
            layer.result(f"live.{name}-{key}") for name, each in results.items() for key, layer in each.layers.items()
        )
        details = {
            name: {key: layer.outcome.details for key, layer in each.layers.items()} for name, each in results.items()
        }
        return session.conclude(checks, details)


def _run(tier: Tier, session: Session, options: Options, fixtures: Path | None) -> TierResult:
    """A base URL with no path is tried as it stands, then with /v1: some servers have only the one, some the other."""
    try:
        return tier.run(session, options, fixtures)
    except SetupError as error:
        if error.status != 404 or not options.route or urlsplit(options.route.base_url).path:
            raise
        route = dataclasses.replace(options.route, base_url=f"{options.route.base_url}/v1")
        return tier.run(session, replace(options, route=route), fixtures)


def _chosen(names: Sequence[str], options: Options, fixtures: Path | None) -> list[str]:
    for name in names:
        if name not in TIERS:
            raise UsageError(f'there is no tier "{name}"; {suggest(name, TIERS)}')
    names = list(dict.fromkeys(names))
    if options.record and not names:
        raise UsageError(f"--record calls a model, so name the tier: {', '.join(TIERS)}")
    for flag in sorted(options.specific_flags()):
        takers = [name for name, tier in TIERS.items() if flag in tier.flags]
        if not (all if flag == "--scripted" else any)([name in takers for name in names] or [False]):
            raise UsageError(f"{flag} applies only to {' and '.join(takers)}; name the tier")
    if options.evidence and not names:
        of_turns = is_recording(read_json(options.evidence))
        name = read_ledger(options.evidence).preregistration.tier if of_turns else "learning"
        return _chosen([name], options, fixtures)
    for flag, path in {"--evidence": options.evidence, "--script": options.script}.items():
        if path and len(names) > 1:
            raise UsageError(f"{flag} is one tier's file, so name one tier: {', '.join(TIERS)}")
    if "learning" in names and fixtures and (options.record or options.evidence):
        raise UsageError("--fixtures finds a learning sample to replay; it goes with neither --record nor --evidence")
    return names


def _resolved(name: str, options: Options, fixtures: Path | None) -> Options | None:
    """With this tier's route and file. None if it has nothing to replay."""
    if options.record:
        route = TIERS[name].route(options.access, os.environ)
        return replace(options, route=route, evidence=options.evidence or _default_path(name))
    if options.scripted or options.evidence or name == "learning":  # learning comes with a sample
        return options
    return replace(options, evidence=_default_path(name)) if _default_path(name).exists() else None


def _unrecorded(name: str) -> TierResult:
    words = (
        f"there is no {_default_path(name).as_posix()}; take a sample with `conformance live {name} --record`, "
        "name one with --evidence, or try the wiring with --scripted"
    )
    return unproven({"recording": "A model's sample is there to replay."}, words)
