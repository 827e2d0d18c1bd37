"""Copies source into a script that runs without the kit."""

import ast
import inspect
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any


@cache  # a preset is built again for each set of options
def excerpt(*definitions: Any, beside: str = "") -> str:
    """The source of these functions and classes, with the imports and definitions that they use, the kit's too.

    What the source `beside` it already holds is left out.
    """
    parts = (part for each in definitions for part in _parts(sys.modules[each.__module__], {each.__name__}))
    new = (part for part in dict.fromkeys(parts) if f"\n{part.lstrip()}" not in f"\n{beside}")
    return "".join(sorted(new, key=lambda part: part.startswith("\n")))


def _parts(module: ModuleType, used: set[str]) -> Iterator[str]:
    body = ast.parse(source := inspect.getsource(module)).body
    definitions = {getattr(node, "name", None) or ast.unparse(node).split()[0].rstrip(":"): node for node in body}
    while more := {name for key in used & definitions.keys() for name in _names(definitions[key])} - used:
        used |= more
    needed = [definitions[name] for name in used & definitions.keys()]
    for node in body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            node.names = [alias for alias in node.names if (alias.asname or alias.name.partition(".")[0]) in used]
            if node.names and (other := getattr(node, "module", None) or "").startswith("conformance."):
                yield from _parts(sys.modules[other], {alias.name for alias in node.names})
            elif node.names:
                yield ast.unparse(node) + "\n"
        elif node in needed:
            first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
            yield "\n\n" + "\n".join(source.splitlines()[first - 1 : node.end_lineno]) + "\n"


def _names(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def path_in_script(path: str) -> str:
    """A script is for another machine, so a file outside the current folder is expected beside it."""
    full = Path(path).expanduser().absolute()
    return full.relative_to(Path.cwd()).as_posix() if full.is_relative_to(Path.cwd()) else full.name
