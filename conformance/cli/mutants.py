from pathlib import Path

import typer

from conformance.cli import options as o


@o.takes("k", "profile", "seed", "jobs", "json")
def mutants(given: o.Given, suites: o.Suites = None) -> None:
    from conformance.engine import codec
    from conformance.engine.display import plural
    from conformance.engine.files import json_text, write_text
    from conformance.reports.terminal import console, labelled
    from conformance.runner.kills import Kill, kill_matrix

    out = console()

    def row(kill: Kill) -> None:
        fate = f"{'caught in' if kill.caught else 'SURVIVED'} {plural(kill.examples, 'case')}"
        out.print(labelled("PASS" if kill.caught else "FAIL", f"{kill.check:<37} {kill.name:<31} {fate}"))

    matrix = kill_matrix(o.project_from(given, suites).whole, row)
    for check in matrix.idle_checks:
        out.print(labelled("FAIL", f"{check:<38}caught no mutant"))
    caught = [kill for kill in matrix.mutants if kill.caught]
    checks = plural(len({kill.check for kill in caught}), "check")
    words = f"{len(caught)} of {len(matrix.mutants)} mutants caught, by {checks}, seed {matrix.seed}"
    out.print(labelled(matrix.verdict, words))
    if given["json"]:
        write_text(Path(given["json"]), json_text(codec.encode(matrix)))
    raise typer.Exit(matrix.verdict != "PASS")
