from pathlib import Path
from typing import Annotated

import typer

from conformance.cli import options as o


def list_checks(
    suites: o.Suites = None,
    k: o.K = None,
    mutants: Annotated[bool, typer.Option("--mutants", help="Show each check's mutants too.")] = False,
    json: o.JsonFile = None,
) -> None:
    """Show the checks with their rules."""
    from conformance.engine.errors import UsageError
    from conformance.engine.files import json_text, write_text
    from conformance.mutants import all_mutants
    from conformance.runner.settings import Settings
    from conformance.suites import METHODS, get_suite

    selects = Settings(k=k).selects
    checks = [check for name in suites or METHODS for check in get_suite(name).checks if selects(check.id)]
    if not checks:
        raise UsageError(f'-k "{k}" selects no check')
    width = max(len(check.id) for check in checks)
    for check in checks:
        print(f"{check.id:<{width}}  {check.level:<6}  {check.rule}")
        for mutant in all_mutants().values():
            if mutants and mutant.check == check.id:
                print(f"    mutant:{mutant.name}  {mutant.fault}")
    if json:
        listed = [{"id": check.id, "level": check.level, "rule": check.rule} for check in checks]
        write_text(Path(json), json_text({"schemaVersion": 1, "checks": listed}))
