"""The work of the `live` command."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from conformance.engine.errors import UsageError, suggest
from conformance.engine.results import Report
from conformance.runner.interruption import INTERRUPTED, interruptible
from conformance.runner.session import Session
from conformance.runner.settings import Settings
from conformance.tiers.a3s import live as a3s
from conformance.tiers.dsh.learning import recording as dsh
from conformance.tiers.modes import LiveTier, Mode, Options, Record, Replay, Scripted
from conformance.tiers.outcome import TierResult, unproven
from conformance.tiers.refusals import SetupError

TIERS: dict[str, LiveTier] = dsh.TIERS | a3s.TIERS
_UNFINISHED = unproven({"finished": "The tier ran to its end."}, INTERRUPTED)


def _default_path(name: str) -> Path:
    return Path("evidence", f"{name}.json")


@interruptible
def run_live(settings: Settings, names: Sequence[str], options: Options, emit: Callable[[str], None]) -> Report:
    """`emit` gets each tier's `WSR_*=` record as soon as it is known."""
    fixtures = settings.fixtures_folder
    names = _chosen(names, options, fixtures)
    defaults = [name for name, tier in TIERS.items() if tier.by_default(fixtures)]
    planned = {name: _mode(name, options, fixtures) for name in names}
    with Session(settings, options.access.scrubbed(os.environ)) as session:
        if not names:
            served = (name for name in defaults if TIERS[name].contract in session.identity.contracts)
            planned = {name: mode for name in served if (mode := _mode(name, options, fixtures))}
        if not planned:
            raise UsageError(
                f"no tier has a recording for {session.subject}; learning needs the learning contract, "
                "and `conformance live search --scripted` tries a retrieval subject without one"
            )
        results = {}
        for name, mode in planned.items():
            work = partial(_run, TIERS[name], session, mode, options) if mode else partial(_unrecorded, name)
            results[name] = result = session.unless_interrupted(work, _UNFINISHED)
            if result.record:
                emit(result.record)
            if isinstance(mode, Record | Scripted) and mode.path and mode.path.exists():
                again = " with the same options" * bool(fixtures or options.tasks or options.repetitions)
                session.notes.append(f"`conformance live {name} --evidence {mode.path}` replays this sample{again}")
            if session.interrupted:
                break
        checks = (
            layer.result(f"live.{name}-{key}") for name, each in results.items() for key, layer in each.layers.items()
        )
        details = {
            name: {key: layer.outcome.details for key, layer in each.layers.items()} for name, each in results.items()
        }
        return session.conclude(checks, details)


def _run(tier: LiveTier, session: Session, mode: Mode, options: Options) -> TierResult:
    """A base URL with no path is tried as it stands, then with /v1: some servers have only the one, some the other."""
    try:
        return tier.run(session, mode, options)
    except SetupError as error:
        if error.status != 404 or not isinstance(mode, Record) or urlsplit(mode.route.base_url).path:
            raise
        route = replace(mode.route, base_url=f"{mode.route.base_url}/v1")
        return tier.run(session, Record(route, mode.path, mode.deadline), options)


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
        named = (tier.named_in(options.evidence) for tier in TIERS.values())
        return _chosen([next(filter(None, named), next(iter(TIERS)))], options, fixtures)
    for flag, path in {"--evidence": options.evidence, "--script": options.script}.items():
        if path and len(names) > 1:
            raise UsageError(f"{flag} is one tier's file, so name one tier: {', '.join(TIERS)}")
    for name in names:
        if TIERS[name].find and fixtures and (options.record or options.evidence):
            raise UsageError(
                f"--fixtures finds a {name} sample to replay; it goes with neither --record nor --evidence"
            )
    return names


def _mode(name: str, options: Options, fixtures: Path | None) -> Mode | None:
    tier = TIERS[name]
    if options.record:
        return Record(tier.route(options.access, os.environ), options.evidence or _default_path(name), options.deadline)
    if options.scripted:
        return Scripted(options.script, options.evidence, options.deadline)
    if path := options.evidence or (tier.find and tier.find(fixtures)):
        return Replay(path)
    return Replay(_default_path(name)) if _default_path(name).exists() else None


def _unrecorded(name: str) -> TierResult:
    words = (
        f"there is no {_default_path(name).as_posix()}; take a sample with `conformance live {name} --record`, "
        "name one with --evidence, or try the wiring with --scripted"
    )
    return unproven({"recording": "A model's sample is there to replay."}, words)
