"""A tree as Python, and the outline that `ast` finds in any Python."""

import ast
import re
from collections.abc import Iterator, Sequence

from conformance.suites.documents.case import Document, Statement, parse_python
from conformance.suites.documents.outline import Outline, Path, Title, Unit
from conformance.suites.documents.words import Speller

_DEFINITIONS = ("def", "async def", "class")
_ESCAPES = {"newline": r"\n", "tab": r"\t", "comma": r"\"", "break": r"\\"}
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def render(document: Document, speller: Speller) -> str:
    step = "\t" if document.tabs else "    "

    def block(statements: Sequence[Statement], indent: str) -> Iterator[str]:
        for before, each in zip([None, *statements], statements, strict=False):
            if before and not document.tight and (each.kind in _DEFINITIONS or before.kind in _DEFINITIONS):
                yield from [""] * (1 if indent else 2)
            yield from statement(each, indent)

    def statement(each: Statement, indent: str) -> Iterator[str]:
        def name() -> str:
            return speller.word("latin" if each.text.script in ("emoji", "number") else each.text.script)

        def words() -> str:
            return speller.words(each.text.words, each.text.script, each.text.phrase)

        def string() -> str:
            first, *rest = words().split(" ")
            escape = [_ESCAPES[each.text.gap]] if each.text.gap in _ESCAPES else []
            field = [f"{{{name()}}}"] if each.text.mark in ("code", "link") else []
            return f'{"f" * len(field)}"{" ".join([first, *escape, *rest, *field])}"'

        inner = indent + step
        match each.kind:
            case "assign":
                yield f"{indent}{name()} = {string()}"
            case "comment":
                yield f"{indent}# {words()}"
            case "string":
                yield from (f'{indent}{name()} = """', f"def {name()}():", "", f"# {words()}", '"""')
            case "call":
                yield from (f"{indent}{name()}(", f"{inner}{string()},  # {name()}", f"{indent})")
            case _:
                if each.kind in _DEFINITIONS:
                    yield from (f"{indent}@{name()}" for _ in range(each.decorated))
                    yield f"{indent}{each.kind} {name()}({name()}):"
                    yield from (f'{inner}"""{words()}"""' for _ in range(each.docstring))
                else:
                    yield f"{indent}if {name()}:" if each.kind == "if" else f"{indent}try:"
                yield from block(each.body, inner)
                if all(member.kind == "comment" for member in each.body):
                    yield f"{inner}{name()}()"
                if each.kind == "try":
                    yield from (f"{indent}except {name()}:", f"{inner}{name()}()")

    return "\n".join(block(document.statements, ""))


def read(text: str, outline: Outline) -> None:
    """A definition's name may be given as a heading of its lines, and need not be."""
    lines = re.split(r"\r\n?|\n", text)
    above: list[Path | None] = [()] * len(lines)
    pieces: dict[int, int] = {}
    headings: dict[int, int] = {}
    functions: list[range] = []

    def visit(parent: ast.AST, path: Path) -> None:
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, ast.excepthandler | ast.match_case):
                visit(node, path)
            if not isinstance(node, ast.stmt):
                continue
            first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ()))) - 1
            span, inner = range(first, node.end_lineno or first), path
            if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
                number = len(outline.titles)
                outline.titles.append(Title(len(path) + 1, tuple(outline.read(node.name)), node.name))
                inner = (*path, (number, False))
                above[first : span.stop] = [inner] * len(span)
                headings.update(dict.fromkeys(range(first, max(node.lineno, node.body[0].lineno - 1)), number))
                functions.extend([span] * isinstance(node, _FUNCTIONS))
            if isinstance(node, _FUNCTIONS) or not (hasattr(node, "body") or hasattr(node, "cases")):
                pieces.update({line: first for line in span if line not in pieces})
            visit(node, inner)

    visit(parse_python(text), ())
    starts = []
    for number, line in enumerate(lines):
        starts.append(len(outline.words))
        if line.lstrip().startswith("#"):  # a comment may go with the definition before it, or after it
            above[number] = None
        outline.add(
            line, "code", above[number], heading=headings.get(number), piece=pieces.get(number), gap="line-break"
        )
        outline.line(line, starts[-1], opens=not outline.lines)
    starts.append(len(outline.words))
    for span in functions:
        # A splitter may count the comments on either side as part of the function.
        first, stop = span.start, span.stop
        while first and _is_no_code(lines[first - 1]):
            first -= 1
        while stop < len(lines) and _is_no_code(lines[stop]):
            stop += 1
        source = "\r\n".join(lines[first:stop]).strip("\r\n")
        outline.units.append(Unit("function", range(starts[span.start], starts[span.stop]), source))


def _is_no_code(line: str) -> bool:
    return line.lstrip()[:1] in ("", "#")
