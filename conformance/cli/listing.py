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
    from conformance.register import broken_suites, get_suite, suite_names
    from conformance.runner.settings import Settings

    settings = Settings(**given)
    known = [check for name in suites or suite_names() for check in get_suite(name).checks]
    settings.check_k(check.id for check in known)
    checks = [check for check in known if settings.selects(check.id)]
    if not checks:
        raise UsageError(f'-k "{settings.k}" selects no check; loosen it, or join its terms with `or`')
    faulty = all_mutants().values() if mutants else ()
    width = max(len(check.id) for check in checks)
    for check in checks:
        print(f"{check.id:<{width}}  {check.level:<6}  {check.rule}")
        for mutant in (each for each in faulty if each.check == check.id):
            print(f"    mutant:{mutant.name}  {mutant.fault}")
    for note in () if suites else broken_suites().values():
        print(f"note: {note}")
    if settings.json:
        listed = [{"id": check.id, "level": check.level, "rule": check.rule} for check in checks]
        write_text(Path(settings.json), json_text({"schemaVersion": 1, "checks": listed}))
