import os
from pathlib import Path
from typing import Annotated

import typer

from conformance.cli import options as o
from conformance.cli.output import finish
from conformance.engine.errors import UsageError

Tiers = Annotated[list[str] | None, typer.Argument(metavar="[TIER]...", help="Default: those that have a recording.")]
Evidence = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Replay this file. With --record, where it goes; default: evidence/TIER.json."),
]
Record = Annotated[bool, typer.Option("--record", help="Call a model for a new sample. Needs a key.")]
Build = Annotated[str | None, typer.Option(metavar="PATH", help="A build of dsh. Default: that of the dsh extra.")]
BaseUrl = Annotated[
    str | None, typer.Option(metavar="URL", help="OpenAI-compatible. Default: $DEEPSEEK_BASE_URL, or DeepSeek's.")
]
Model = Annotated[str | None, typer.Option(metavar="ID", help="Default: deepseek-v4-flash.")]
KeyEnv = Annotated[str | None, typer.Option(metavar="NAME", help="The key's variable. Default: DEEPSEEK_API_KEY.")]
Deadline = Annotated[
    int | None, typer.Option(metavar="SECONDS", min=1, max=86400, help="For one attempt. Default: 120.")
]


def live(
    context: typer.Context,
    tiers: Tiers = None,
    subject: o.Subject = None,
    cap: o.Cap = None,
    timeout: o.Timeout = None,
    fixtures: o.Fixtures = None,
    evidence: Evidence = None,
    record: Record = False,
    dsh: Build = None,
    base_url: BaseUrl = None,
    model: Model = None,
    key_env: KeyEnv = None,
    deadline: Deadline = None,
    json: o.JsonFile = None,
    junit: o.Junit = None,
) -> None:
    """Replay recorded model samples for a subject, or record a new one."""
    from conformance.live.credentials import Access
    from conformance.live.tiers import DEADLINE, Recording, run_live

    for flag, value in {"--dsh": dsh, "--base-url": base_url, "--model": model, "--deadline": deadline}.items():
        if value is not None and not record:
            raise UsageError(f"{flag} applies only with --record; a replay calls no model")
    if fixtures and (record or evidence):
        raise UsageError("--fixtures finds a sample to replay; it goes with neither --record nor --evidence")
    settings = o.settings_from(context)
    kept = evidence or (Path("evidence") if record else None)
    for report in filter(None, (settings.json, settings.junit)):
        if kept and Path(report).resolve().is_relative_to(kept.resolve()):
            raise UsageError(f"{report}: a report there could overwrite evidence; name another file")
    access = Access(base_url, model, key_env)
    how = Recording(access.route(os.environ), dsh, deadline or DEADLINE) if record else None
    finish(run_live(settings, tiers or (), access, evidence, how), settings, verbose=True)
