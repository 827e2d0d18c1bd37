"""Shrinking moves that a walk over the case's JSON would not find."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from conformance.suites.documents.case import Document, Items, Node, Paragraph, Quote, Section, Statement

_CHILDREN: dict[type, str] = {Quote: "blocks", Section: "blocks", Statement: "body", Node: "members"}


def simpler(case: Document) -> Iterator[Document]:
    if case.text is not None:
        yield from _without_lines(case, case.text.splitlines(keepends=True))
        return
    trees = [replace(case, blocks=blocks) for blocks in _plainer(case.blocks)]
    trees += [replace(case, statements=statements) for statements in _plainer(case.statements)]
    trees += [replace(case, data=replace(case.data, members=members)) for members in _plainer(case.data.members)]
    yield from trees
    # A smaller document may need a smaller size to be cut at all.
    for size in (case.size // 2, case.size * 3 // 4):
        yield from (replace(tree, size=max(1, size)) for tree in trees)


def _plainer(nodes: tuple[Any, ...]) -> Iterator[tuple[Any, ...]]:
    """With one node dropped, or replaced by its children or by a paragraph, at any depth."""
    for index, node in enumerate(nodes):
        options: list[tuple[Any, ...]] = [()] if len(nodes) > 1 else []
        if isinstance(node, Items):
            options.append(tuple(block for item in node.items for block in item))
            for at, item in enumerate(node.items):
                items = ((*node.items[:at], each, *node.items[at + 1 :]) for each in _plainer(item))
                options += [(replace(node, items=each),) for each in items]
        elif (field := _CHILDREN.get(type(node))) and (children := getattr(node, field)):
            options += [children, *((replace(node, **{field: each}),) for each in _plainer(children))]
        if not isinstance(node, Paragraph | Statement | Node):
            options.append((Paragraph(),))
        yield from ((*nodes[:index], *option, *nodes[index + 1 :]) for option in options)


def _without_lines(case: Document, lines: list[str]) -> Iterator[Document]:
    """A cut within a line would seldom leave valid Python."""
    length = len(lines) // 2
    while length and length * 64 >= len(lines):
        for start in range(0, len(lines), length):
            with suppress(ValueError):
                text = "".join(lines[:start] + lines[start + length :])
                yield Document(case.format, case.size, text, options=case.options, other_calls=case.other_calls)
        length //= 2
