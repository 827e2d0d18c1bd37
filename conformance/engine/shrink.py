"""Shrink any case by editing its JSON. Hypothesis stops at a strategy's atoms and cannot take outside input."""

import json
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Generic, TypeVar

import msgspec

from conformance.contracts.values import Json, Value
from conformance.engine import codec

Case = TypeVar("Case", bound=Value)
Place = tuple[str | int, ...]

_PLAIN = "abcdefghijklmnopqrstuvwxyz \n"
_RANK = {character: rank for rank, character in enumerate(_PLAIN)}
_WORD = re.compile(r"\w{2,}")
# Moves that try each character or word are left until a string is this short.
_SHORT = 200


def weight(case: Value) -> tuple[int, int, int]:
    """The order of simplicity: less text and structure, then smaller numbers, then plainer characters."""
    size = numbers = oddness = 0
    for node in _walk(codec.encode(case)):
        size += 1 + (len(node) if isinstance(node, str) else 0)
        if isinstance(node, str) and len(node) <= _SHORT:
            oddness += sum(_RANK.get(character, len(_PLAIN) + ord(character)) for character in node)
        elif isinstance(node, dict):
            oddness += sum(map(len, node))  # keys may be the case's own text
            # An empty name is odder than a letter, and a reader would take it for the cause.
            size += 2 * sum(node.get(field) == "" for field in getattr(case, "name_fields", ()))
        elif isinstance(node, int):
            numbers += abs(node)
    return size, numbers, oddness


def strings(case: Value) -> list[str]:
    return [node for node in _walk(codec.encode(case)) if isinstance(node, str)]


def reworded(case: Case, change: Callable[[str], str]) -> Iterator[Case]:
    """The case with each string changed, if that gives another valid one."""

    def changed(node: Json) -> Json:
        if isinstance(node, dict):
            return {key: changed(item) for key, item in node.items()}
        return change(node) if isinstance(node, str) else [*map(changed, node)] if isinstance(node, list) else node

    with suppress(msgspec.ValidationError, UnicodeError):
        if (other := msgspec.convert(changed(codec.encode(case)), type(case))) != case:
            yield other


def shrink(
    case: Case, fails: Callable[[Case], bool], simpler: Callable[[Case], Iterable[Case]], deadline: float
) -> Case:
    """The simplest case found by the deadline for which `fails` still holds."""
    shrinker = _Shrinker(case, fails, deadline)
    with suppress(TimeoutError):
        before = None
        while before is not shrinker.best:
            before = shrinker.best
            shrinker.each((list, dict, str), shrinker.cut)
            while any(shrinker.consider(candidate) for candidate in simpler(shrinker.best)):
                pass
            shrinker.each((int,), shrinker.lower)
            shrinker.reword()
    return shrinker.best


class _Shrinker(Generic[Case]):
    def __init__(self, case: Case, fails: Callable[[Case], bool], deadline: float) -> None:
        self.best, self.data, self.weight = case, codec.encode(case), weight(case)
        self.fails, self.deadline = fails, deadline
        self.tried: set[int] = set()

    def consider(self, case: Case) -> bool:
        if time.time() > self.deadline:
            raise TimeoutError
        text = json.dumps(codec.encode(case))
        if hash(text) in self.tried:
            return False
        self.tried.add(hash(text))
        if (new := weight(case)) >= self.weight or not self.fails(case):
            return False
        self.best, self.data, self.weight = case, json.loads(text), new
        return True

    def attempt(self, data: Json) -> bool:
        case = self.decode(data)
        return case is not None and self.consider(case)

    def decode(self, data: Json) -> Case | None:
        try:
            return msgspec.convert(data, type(self.best))
        except (msgspec.ValidationError, UnicodeError):
            return None

    def each(self, kinds: tuple[type, ...], move: Callable[[Place, Json], None]) -> None:
        """Apply a move to every node of these kinds, outermost first. The tree changes on the way."""
        queue: list[Place] = [()]
        for place in queue:
            with suppress(LookupError):  # a value that reached its default is left out
                if isinstance(node := _at(self.data, place), kinds):
                    move(place, node)
                queue += [(*place, key) for key in _keys(_at(self.data, place))]

    def cut(self, place: Place, node: Json) -> None:
        if isinstance(node, dict):
            for key in list(node):
                rest = {other: value for other, value in node.items() if other != key}
                if self.attempt(_put(self.data, place, rest)):
                    node = rest
            return
        if isinstance(node, str) and len(node) > 2 and self.attempt(_put(self.data, place, node[:1])):
            node = node[:1]  # often any text will do, and halving would take many slow attempts to show it
        length = len(node)
        while length:
            start = 0
            while start < len(node):
                rest = node[:start] + node[start + length :]
                if self.attempt(_put(self.data, place, rest)):
                    node = rest
                else:
                    start += 1 if length <= 3 and len(node) <= 32 else length
            # Fine cuts in a long text wait until the other moves have had their turn.
            if len(node) > _SHORT and length * 32 < len(node):
                return
            length = min(len(node), length - 1 if length <= 4 else max(4, length // 2))

    def lower(self, place: Place, number: int) -> None:
        if isinstance(number, bool):
            self.attempt(_put(self.data, place, False))
            return
        sign = -1 if number < 0 else 1
        for smaller in sorted({*range(5), abs(number) // 8, abs(number) // 2, abs(number) * 7 // 8, abs(number) - 1}):
            if 0 <= smaller < abs(number) and self.attempt(_put(self.data, place, sign * smaller)):
                return

    def reword(self) -> None:
        """Change a word or a character everywhere at once, so that values which must agree still do."""
        places: list[Place] = []
        self.each((str,), lambda place, _: places.append(place))
        # A string that cannot be edited is one of the format's own words.
        free = [place for place in places[:_SHORT] if self.decode(_put(self.data, place, _at(self.data, place) + "x"))]

        def text() -> str:
            return " ".join(string for _, string in self.strings(free) if len(string) <= _SHORT)

        def replace(old: str, new: str) -> bool:
            data = self.data
            for place, string in self.strings(free):
                data = _put(data, place, string.replace(old, new))
            return self.attempt(data)

        for word, count in Counter(_WORD.findall(text())).items():
            unused = next((letter for letter in _PLAIN[:26] if not re.search(rf"\b{letter}\b", text())), "a")
            if count > 1:
                any(replace(word, short) for short in (unused, word[: len(word) // 2], word[1:], word[:-1]))
        for character in dict.fromkeys(text()):
            any(replace(character, plain) for plain in ("", "a", "b", "c", " ", "é", "日"))

    def strings(self, places: list[Place]) -> Iterator[tuple[Place, str]]:
        for place in places:
            with suppress(LookupError):
                yield place, _at(self.data, place)


def _keys(node: Json) -> Iterable[str | int]:
    return node if isinstance(node, dict) else range(len(node)) if isinstance(node, list | tuple) else ()


def _walk(node: Json) -> Iterator[Json]:
    yield node
    for key in _keys(node):
        yield from _walk(node[key])


def _at(node: Json, place: Place) -> Json:
    for key in place:
        node = node[key]
    return node


def _put(node: Json, place: Place, value: Json) -> Json:
    if not place:
        return value
    copy = node.copy()
    copy[place[0]] = _put(node[place[0]], place[1:], value)
    return copy
