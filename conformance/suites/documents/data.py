"""A tree as JSON, and any JSON as its (path, leaf) pairs."""

import json
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from conformance.contracts.documents import DocumentCaps
from conformance.contracts.values import Json
from conformance.engine.display import show
from conformance.suites.documents.case import Document, Node
from conformance.suites.documents.rewriting import Rewrites, folded, required
from conformance.suites.documents.words import WORD, Speller

_CONSTANTS = {"zero": 0, "false": False, "true": True, "null": None, "empty": ""}
_KINDS = {str: "string", bool: "boolean", type(None): "null", dict: "empty-object", list: "empty-list"}

# The keys and indexes that lead to a value.
Place = tuple[str | int, ...]


class Pair(NamedTuple):
    # None is a place in a list. Which one is not compared, since a list may be cut; order and grouping are.
    path: tuple[str | None, ...]
    # It keeps `true` apart from 1. An empty object or list is a leaf too.
    kind: str
    value: str | float | None

    def __str__(self) -> str:
        path = "".join("[]" if key is None else f"[{show(key, 40)}]" for key in self.path)
        return f"${path} = {({'empty-object': '{}', 'empty-list': '[]'}).get(self.kind) or show(self.value, 60)}"


def render(document: Document, speller: Speller) -> str:
    numbers, shared = count(1), dict[int, str]()

    def key(node: Node, position: int) -> str:
        if node.key == "shared":
            return shared.get(position) or shared.setdefault(position, speller.word())
        if node.key in ("digits", "empty"):
            return "" if node.key == "empty" else str(position)
        return speller.word(node.text.script) + (f".{speller.word()}" if node.key == "dotted" else "")

    def value(node: Node, kind: str) -> Json:
        if kind == "list":
            return [value(member, member.kind) for member in node.members]
        if kind == "object" or node.members:
            return {key(member, position): value(member, member.kind) for position, member in enumerate(node.members)}
        if kind == "text":
            gap = {"tab": "\t", "newline": "\n", "comma": '", "', "break": "\\"}.get(node.text.gap, " ")
            return speller.words(node.text.words, node.text.script, node.text.phrase).replace(" ", gap, 1)
        return _CONSTANTS[kind] if kind in _CONSTANTS else next(numbers) + (0.5 if kind == "fraction" else 0)

    root = value(document.data, "list" if document.data.kind == "list" else "object")
    if document.tight:
        return json.dumps(root, separators=(",", ":"))
    return json.dumps(root, ensure_ascii=False, indent="\t" if document.tabs else 2 if document.last_newline else None)


def compared(leaf: str | float | None, rewrites: Rewrites) -> str | float | None:
    """Strings are compared whole, so of the rewritings that drop text only `words` can be allowed for."""
    if not isinstance(leaf, str):
        return leaf
    return " ".join(WORD.findall(required(leaf, rewrites))) if "words" in rewrites else folded(leaf, rewrites)


def leaves(root: Json, caps: DocumentCaps) -> Iterator[tuple[Pair, Place]]:
    """In the document's order. An empty document has none."""
    indexed = caps.json_lists == "indexed"
    waiting: list[tuple[Place, Json]] = [((), root)]
    while waiting:
        place, value = waiting.pop()
        if isinstance(value, list) and indexed:
            value = {str(index): member for index, member in enumerate(value)}
        if value and isinstance(value, dict | list):
            members = value.items() if isinstance(value, dict) else enumerate(value)
            waiting += reversed([((*place, key), member) for key, member in members])
        elif place or not isinstance(value, dict | list):
            path = tuple(folded(key, caps.rewrites) if isinstance(key, str) else None for key in place)
            leaf = None if isinstance(value, dict | list) else compared(value, caps.rewrites)
            yield Pair(path, _KINDS.get(type(value), "number"), leaf), place
