from typing import Annotated

import typer

from conformance.cli import options as o
from conformance.cli.output import finish
from conformance.engine.errors import UsageError


@o.takes(*o.SUBJECT, "fixtures", *o.REPORTS)
def embeddings(
    given: o.Given,
    substitute: Annotated[
        list[str] | None, typer.Option(metavar="CASE=REVISION", help="Run a case at another revision, and say so.")
    ] = None,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="Qualify this model, in place of the matrix.")
    ] = None,
    revision: Annotated[str | None, typer.Option(metavar="COMMIT", help="The revision of --model.")] = None,
    rerank: Annotated[str | None, typer.Option(metavar="rrf-only|deterministic", help="For --model.")] = None,
    query_prefix: Annotated[str | None, typer.Option(metavar="TEXT", help="For --model: put before a query.")] = None,
    passage_prefix: Annotated[str | None, typer.Option(metavar="TEXT", help="The same, before a chunk.")] = None,
    local_files_only: Annotated[bool, typer.Option("--local-files-only", help="Download nothing.")] = False,
    qualify: Annotated[bool, typer.Option("--qualify", help="Let the latency ceilings decide too.")] = False,
) -> None:
    from conformance.engine import codec
    from conformance.tiers.a3s.embeddings.matrix import Rerank
    from conformance.tiers.a3s.embeddings.qualifying import run_matrix, run_model
    from conformance.tiers.a3s.encoders import Model

    settings = o.settings_from(given)
    if model and revision and not substitute:
        [mode] = codec.decode([rerank or "rrf-only"], tuple[Rerank], "--rerank")
        chosen = Model(model, revision, local_files_only, query_prefix or "", passage_prefix or "")
        report, lines = run_model(settings, chosen, mode, qualify=qualify)
    elif model or revision or rerank or query_prefix or passage_prefix:
        raise UsageError(
            "--model and --revision go together, perhaps with --rerank or prefixes, and not with --substitute"
        )
    else:
        substitutes = dict(text.partition("=")[::2] for text in substitute or ())
        report, lines = run_matrix(settings, substitutes, local_files_only=local_files_only, qualify=qualify)
    for line in lines:
        print(line)
    finish(report, settings, verbose=True)
