"""The parts of a module's source that a script needs."""

import ast
import inspect
import sys
from types import ModuleType


def with_definitions(module: ModuleType, program: str, modules: tuple[str, ...] = ()) -> str:
    """The program, after the imports and definitions of `module` that it uses, and imports of those of `modules`.

    What it imports from a module that sets `STANDALONE` is copied in the same way.
    """
    source, parts = inspect.getsource(module), []
    copied: dict[ModuleType, list[str]] = {}
    used = _names(ast.parse(program))
    body = ast.parse(source).body
    definitions = {getattr(node, "name", None) or ast.unparse(node).split()[0].rstrip(":"): node for node in body}
    while more := {name for key in used & definitions.keys() for name in _names(definitions[key])} - used:
        used |= more
    needed = [definitions[name] for name in used & definitions.keys()]
    for node in body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            node.names = [alias for alias in node.names if (alias.asname or alias.name.partition(".")[0]) in used]
            if node.names and getattr(other := sys.modules.get(getattr(node, "module", "")), "STANDALONE", False):
                assert other
                copied.setdefault(other, []).extend(alias.name for alias in node.names)
            elif node.names:
                parts.append(ast.unparse(node) + "\n")
        elif node in needed:
            first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
            parts.append("\n\n" + "\n".join(source.splitlines()[first - 1 : node.end_lineno]) + "\n")
    imports = [line for name in modules if name in used and (line := f"import {name}\n") not in parts]
    for other, names in copied.items():
        imports.append(with_definitions(other, listed := ", ".join(names)).removesuffix(listed))
    return f"{''.join([*imports, *parts])}\n\n{program}"


def _names(tree: ast.AST) -> set[str]:
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
