from pathlib import Path
from typing import Annotated

import typer

from conformance.cli import options as o
from conformance.cli.output import finish
from conformance.engine.errors import UsageError

Tiers = Annotated[
    list[str] | None,
    typer.Argument(metavar="TIER", help="learning, search or generation. Default: the first two, if recorded."),
]
Evidence = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Replay this file. With --record, where it goes; default: evidence/TIER.json."),
]
Record = Annotated[bool, typer.Option("--record", help="Call a model for a new sample. Needs a key.")]
Build = Annotated[str | None, typer.Option(metavar="PATH", help="A build of dsh. Default: that of the dsh extra.")]
BaseUrl = Annotated[
    str | None, typer.Option(metavar="URL", help="OpenAI-compatible. Default: $DEEPSEEK_BASE_URL, or DeepSeek's.")
]
Model = Annotated[
    str | None, typer.Option(metavar="ID", help="Default: deepseek-flash for learning, else deepseek-v4-pro.")
]
KeyEnv = Annotated[str | None, typer.Option(metavar="NAME", help="The key's variable. Default: DEEPSEEK_API_KEY.")]
NoTemperature = Annotated[bool, typer.Option("--no-temperature", help="Send none, in place of 0.")]
Deadline = Annotated[
    int | None,
    typer.Option(metavar="SECONDS", min=1, max=86400, help="For one attempt. Default: 120 for learning, else 240."),
]
Scripted = Annotated[bool, typer.Option("--scripted", help="Try the wiring with a stand-in. It qualifies no model.")]
Script = Annotated[Path | None, typer.Option(metavar="FILE", help="The stand-in's moves. Default: the tier's own.")]
Repetitions = Annotated[int | None, typer.Option(metavar="N", min=1, max=10, help="Of each generation task.")]
Task = Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this generation task. Repeatable.")]
LocalOnly = Annotated[bool, typer.Option("--local-files-only", help="Download no embedding model for generation.")]


@o.takes(*o.SUBJECT, "fixtures", *o.REPORTS)
def live(
    given: o.Given,
    tiers: Tiers = None,
    evidence: Evidence = None,
    record: Record = False,
    scripted: Scripted = False,
    script: Script = None,
    dsh: Build = None,
    base_url: BaseUrl = None,
    model: Model = None,
    key_env: KeyEnv = None,
    no_temperature: NoTemperature = False,
    deadline: Deadline = None,
    repetitions: Repetitions = None,
    task: Task = None,
    local_files_only: LocalOnly = False,
) -> None:
    from conformance.tiers.credentials import Access
    from conformance.tiers.live import run_live
    from conformance.tiers.modes import Options

    if record and scripted:
        raise UsageError(
            "--record calls a model and --scripted a stand-in; to keep the stand-in's turns, add --evidence"
        )
    if script and not scripted:
        raise UsageError("--script applies only with --scripted")
    calling = {"--dsh": dsh, "--base-url": base_url, "--model": model, "--deadline": None if scripted else deadline}
    calling["--no-temperature"] = no_temperature or None
    for flag, value in calling.items():
        if value is not None and not record:
            raise UsageError(f"{flag} applies only with --record; nothing else calls a model")
    settings = o.settings_from(given)
    kept = evidence or Path("evidence")
    for report in filter(None, (getattr(settings, name) for name in o.REPORTS)):
        if Path(report).resolve().is_relative_to(kept.resolve()):
            raise UsageError(f"{report}: a report there could overwrite evidence; name another file")
    options = Options(
        access=Access(base_url, model, key_env, not no_temperature),
        evidence=evidence,
        record=record,
        scripted=scripted,
        script=script,
        deadline=deadline,
        dsh=dsh,
        repetitions=repetitions,
        tasks=tuple(task or ()),
        local_files_only=local_files_only,
    )
    # As bytes, so that the record is UTF-8 whatever the terminal's encoding.
    found = run_live(settings, tiers or (), options, lambda line: typer.echo(line.encode()))
    finish(found, settings, verbose=True)
