"""The parts of a module's source that a script needs."""

import ast
import inspect
import sys
from collections.abc import Iterator
from types import ModuleType


def with_definitions(module: ModuleType, program: str, modules: tuple[str, ...] = ()) -> str:
    """The program, after the imports and definitions of `module` that it uses, and imports of those of `modules`.

    What it imports from a module that sets `STANDALONE` is copied in the same way.
    """
    parts = dict.fromkeys(_parts(module, _names(ast.parse(program)), modules))
    imports_first = sorted(parts, key=lambda part: part.startswith("\n"))
    return f"{''.join(imports_first)}\n\n{program}"


def _parts(module: ModuleType, used: set[str], modules: tuple[str, ...] = ()) -> Iterator[str]:
    body = ast.parse(source := inspect.getsource(module)).body
    definitions = {getattr(node, "name", None) or ast.unparse(node).split()[0].rstrip(":"): node for node in body}
    while more := {name for key in used & definitions.keys() for name in _names(definitions[key])} - used:
        used |= more
    needed = [definitions[name] for name in used & definitions.keys()]
    yield from (f"import {name}\n" for name in modules if name in used)
    for node in body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            node.names = [alias for alias in node.names if (alias.asname or alias.name.partition(".")[0]) in used]
            other = sys.modules.get(getattr(node, "module", ""))
            if other and vars(other).get("STANDALONE"):
                yield from _parts(other, {alias.name for alias in node.names})
            elif node.names:
                yield ast.unparse(node) + "\n"
        elif node in needed:
            first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
            yield "\n\n" + "\n".join(source.splitlines()[first - 1 : node.end_lineno]) + "\n"


def _names(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
