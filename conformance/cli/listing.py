from pathlib import Path
from typing import Annotated

import typer

from conformance.cli import options as o
from conformance.engine.errors import UsageError


@o.takes("k", "json")
def listing(
    given: o.Given,
    suites: o.Suites = None,
    mutants: Annotated[bool, typer.Option("--mutants", help="Show each check's mutants too.")] = False,
) -> None:
    from conformance.engine.files import json_text, write_text
    from conformance.mutants import all_mutants
    from conformance.runner.settings import Settings
    from conformance.suites import METHODS, get_suite

    settings = Settings(**given)
    known = [check for name in suites or METHODS for check in get_suite(name).checks]
    settings.check_k(check.id for check in known)
    checks = [check for check in known if settings.selects(check.id)]
    if not checks:
        raise UsageError(f'-k "{settings.k}" selects no check; loosen it, or join its terms with `or`')
    width = max(len(check.id) for check in checks)
    for check in checks:
        print(f"{check.id:<{width}}  {check.level:<6}  {check.rule}")
        for mutant in all_mutants().values():
            if mutants and mutant.check == check.id:
                print(f"    mutant:{mutant.name}  {mutant.fault}")
    if settings.json:
        listed = [{"id": check.id, "level": check.level, "rule": check.rule} for check in checks]
        write_text(Path(settings.json), json_text({"schemaVersion": 1, "checks": listed}))
