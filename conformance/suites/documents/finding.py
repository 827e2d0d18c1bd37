"""Finding a document's words in its chunks, where they may be fused, or cut in two."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

from conformance.contracts.documents import Passage
from conformance.suites.documents.outline import Outline

# Of a word up to this length, each ending is looked for.
_SHORT = 60


class Fusion(NamedTuple):
    chunk: int
    text: str
    first: str
    second: str
    gap: str


class Found:
    def __init__(self, outline: Outline, chunks: Sequence[Passage]) -> None:
        self.outline = outline
        self.fusions: list[Fusion] = []
        self._parted: dict[str, list[str]] = {}
        self._endings: dict[str, bool] = {}
        # For each chunk: its words by line, all of them in a row, and the words of each heading.
        self.lines = [[self._read(line, at) for line in chunk.text.split("\n")] for at, chunk in enumerate(chunks)]
        self.words = [[word for line in lines for word in line] for lines in self.lines]
        self.sets = [set(words) for words in self.words]
        self.headings = [[tuple(self._read(each, at)) for each in chunk.headings] for at, chunk in enumerate(chunks)]
        self.in_headings = {word for headings in self.headings for heading in headings for word in heading}

    @cached_property
    def stream(self) -> list[tuple[str, int]]:
        """The words of all texts, each with its chunk. One that was cut follows its first piece, whole."""
        stream = []
        for number, words in enumerate(self.words):
            for position, word in enumerate(words, 1):
                stream.append((word, number))
                if position == len(words) or word not in self.outline.known:
                    stream += [(whole, number) for whole in self._starting(word) if self._goes_on(whole, word, number)]
        return stream

    @cached_property
    def anchors(self) -> list[dict[int, int]]:
        """For each chunk, the places in the outline of the words that surely came from there, with their lines."""
        unique, content, anchors = self.outline.unique, self.outline.words, []
        for lines, words in zip(self.lines, self.words, strict=True):
            numbers = (number for number, line in enumerate(lines) for _ in line)
            own: dict[int, int] = {}
            for position, (word, line) in enumerate(zip(words, numbers, strict=True)):
                if (index := unique.get(word)) is None:
                    continue
                # In a user's text, a piece of a word or an added title can look like a word from elsewhere.
                if self.outline.dealt is not None or (
                    len(around := [each.text for each in content[max(0, index - 1) : index + 2]]) == 3
                    and words[position - 1 : position + 2] == around
                ):
                    own.setdefault(index, line)
            anchors.append(own)
        return anchors

    @cached_property
    def fresh(self) -> list[list[int]]:
        """The anchors without those of an overlap."""
        fresh = []
        for before, anchors in zip([set(), *self.sets], self.anchors, strict=False):
            fresh.append([index for index in anchors if self.outline.words[index].text not in before])
        return fresh

    def _read(self, text: str, chunk: int) -> list[str]:
        known, words = self.outline.known, []
        if known.issuperset(read := self.outline.read(text)):
            return read
        for word in read:
            if word in known:
                words.append(word)
                continue
            if word not in self._parted:
                part = self._part_neighbours if self.outline.dealt is None else self._part_dealt
                self._parted[word] = part(word, chunk)
            words += self._parted[word]
        return words

    def _part_dealt(self, text: str, chunk: int) -> list[str]:
        """Generated words can be found wherever they are."""
        inside = sorted((text.find(word), word) for word in self.outline.dealt or () if word in text)
        parts, end = [], 0
        for start, word in inside:
            parts += [text[end:start], word]
            end = start + len(word)
        for (_, first), (_, second) in pairwise(inside):
            gap = next((word.gap for word in self.outline.words if word.text == second), "block")
            self.fusions.append(Fusion(chunk, text, first, second, gap or "space"))
        return [part for part in (*parts, text[end:]) if part]

    def _part_neighbours(self, text: str, chunk: int) -> list[str]:
        """In a user's text, only neighbours count as fused, and only where that is no piece of a longer word."""
        words = self.outline.words
        for start in (at for end in range(2, min(len(text), 200) + 1) for at in self._pairs.get(text[:end], ())):
            stop, joined = start, ""
            while stop < len(words) and text.startswith(words[stop].text, len(joined)):
                stop, joined = stop + 1, joined + words[stop].text
            if joined == text and text not in self._spelled:
                gaps = (pair for pair in pairwise(words[start:stop]) if pair[1].gap)
                self.fusions += [Fusion(chunk, text, first.text, second.text, second.gap) for first, second in gaps]
                return [word.text for word in words[start:stop]]
        return [text]

    def _starting(self, piece: str) -> Iterator[str]:
        words = self._sorted
        later = (words[index] for index in range(bisect_right(words, piece), len(words)))
        return takewhile(lambda word: word.startswith(piece), later)

    def _goes_on(self, word: str, piece: str, chunk: int) -> bool:
        """Whether the chunks that follow hold the rest of the word. Its pieces may overlap."""
        if len(word) <= _SHORT and not self._has_ending(word):
            return False
        have = len(piece)
        for number in islice(range(chunk + 1, len(self.words)), 4 * len(word)):
            if len(word) <= _SHORT and any(word[start:] in self.sets[number] for start in range(1, have + 1)):
                return True
            starts = ((word.rfind(each, 0, have + len(each)), each) for each in self._loose[number])
            if not (ends := [start + len(each) for start, each in starts if start >= 0]):
                return False
            if (have := max(have, *ends)) == len(word):
                return True
        return False

    def _has_ending(self, word: str) -> bool:
        """A short real word starts many others, and following each through a long document would take seconds."""
        if word not in self._endings:
            loose, every = self._anywhere
            self._endings[word] = word in loose or any(word[start:] in every for start in range(1, len(word)))
        return self._endings[word]

    @cached_property
    def _anywhere(self) -> tuple[set[str], set[str]]:
        """What may be a piece of a word in some chunk, and all words of all chunks."""
        return set[str]().union(*self._loose), set[str]().union(*self.sets)

    @cached_property
    def _loose(self) -> list[set[str]]:
        """For each chunk, what may be a piece of a word."""
        return [{*words[:1], *words[-1:], *set(words) - self.outline.known} for words in self.words]

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self.outline.content)

    @cached_property
    def _spelled(self) -> str:
        return " ".join(self.outline.known)

    @cached_property
    def _pairs(self) -> dict[str, list[int]]:
        pairs: dict[str, list[int]] = {}
        for index, (first, second) in enumerate(pairwise(self.outline.words)):
            pairs.setdefault(first.text + second.text, []).append(index)
        return pairs
