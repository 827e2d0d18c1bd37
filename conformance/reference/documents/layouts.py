"""Each format's structure, from its parser. Markdown and Python stay verbatim; HTML becomes plain text."""

import ast
import re
import warnings
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from conformance.reference.documents.packing import Layout

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from selectolax.lexbor import LexborNode

_UNSEEN = {"head", "script", "style", "template"}
_INLINE = re.compile(
    "a|abbr|b|bdi|bdo|big|cite|code|data|del|dfn|em|font|i|ins|kbd|mark|q|s|samp|small|span|strike|strong|sub|sup"
    "|time|tt|u|var|wbr"
)


def markdown(text: str) -> Layout:
    layout, starts = Layout(text), _line_starts(text)
    tokens = _markdown_parser().parse(text)
    for token, following in pairwise([*tokens, None]):
        if token and token.map and token.type != "inline":
            # The rule under a table's first row belongs to that row, so only starts are cuts.
            layout.cuts[token.level + 1].add(starts[token.map[0]])
            if token.type == "heading_open" and not token.level and following:
                layout.heading(starts[token.map[0]], int(token.tag[1]), following.content)
    return layout


def python(text: str) -> Layout:
    layout, starts = Layout(text), _line_starts(text)

    def visit(parent: ast.AST, depth: int, path: tuple[str, ...]) -> None:
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, ast.excepthandler | ast.match_case):
                visit(node, depth, path)
            elif isinstance(node, ast.stmt):
                first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ()))) - 1
                while first and text[starts[first - 1] : starts[first]].startswith(" " * node.col_offset + "#"):
                    first -= 1
                start, end = starts[first], starts[node.end_lineno or node.lineno]
                layout.cuts[depth] |= {start, end}
                if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                    layout.paths |= {start: (*path, node.name), end: path}
                    visit(node, depth + 1, (*path, node.name))
                    layout.paths[end] = path
                else:
                    visit(node, depth + 1, path)

    with warnings.catch_warnings(action="ignore"):
        visit(ast.parse(text), 1, ())
    return layout


def html(text: str) -> Layout:
    layout, parts, position = Layout(""), [], 0
    for tag, block in _blocks(text):
        layout.cuts[1].add(position)
        if re.fullmatch("h[1-6]", tag):
            layout.heading(position, int(tag[1]), " ".join(block.split()))
        parts.append(block + ("\n" if tag in ("tr", "li") else "\n\n"))
        position += len(parts[-1])
    layout.text = "".join(parts)
    return layout


def _blocks(text: str) -> Iterator[tuple[str, str]]:
    """Each run of text, with the tag of the block that holds it."""
    holders, run = ["body"], ""
    for tag, closes, words in _events(text):
        holder = holders[-1]
        if not tag:
            run += words if "pre" in holders else re.sub(r"[ \t\n\f]+", " ", words)
        elif tag == "br":
            run += "\n"
        elif tag in ("td", "th"):
            run += " | " if run.strip() and not closes else ""
        elif re.fullmatch("h[1-6]|pre|tr", holder) and not re.fullmatch("h[1-6]|pre|tr", tag):
            run += "\n" if holder == "pre" else " "
        else:
            if run.strip():
                yield holder, run.rstrip() if "pre" in holders else re.sub(" +", " ", run).strip()
            holders, run = holders[:-1] if closes else [*holders, tag], ""


def _events(text: str) -> Iterator[tuple[str, bool, str]]:
    """The body's texts and the edges of its blocks. It does not recurse, since pages nest deeply."""
    from selectolax.lexbor import LexborHTMLParser

    body = LexborHTMLParser(text).body
    waiting: list[LexborNode | str] = [body] if body else []
    while waiting:
        if isinstance(node := waiting.pop(), str):
            yield node, True, ""
        elif node.is_text_node:
            yield "", False, node.text_content or ""
        elif node.is_element_node and (tag := node.tag or "") not in _UNSEEN:
            if tag in ("img", "input"):
                yield "", False, " "
            elif not _INLINE.fullmatch(tag):
                yield tag, False, ""
                waiting += [tag] * (tag != "br")
            waiting += reversed(list(node.iter(include_text=True)))


def _line_starts(text: str) -> list[int]:
    return [0, *(found.end() for found in re.finditer("\n", text)), len(text)]


@cache
def _markdown_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"maxNesting": 100}).enable("table").disable("inline")
