"""Draws a few documents, and edits them between syncs. Texts recur within documents, across them and over time."""

from msgspec.structs import replace

from conformance.contracts.ingestion import IngestionCaps
from conformance.drawing.hard import FIELDS, hard
from conformance.stateful.author import Author
from conformance.suites.ingestion.case import Document, Reopen, Scalar, Sync, Syncs
from conformance.suites.ingestion.sources import KEYS
from conformance.suites.ingestion.words import VOCABULARY

_VALUES: tuple[Scalar, ...] = ("red", "blue", "Red", 1, 2, "1", 0, "", True)
# Under these a pipeline may keep a chunk's source or text.
_OWN_KEYS = ("source", "id", "doc_id", "text", "hash", "source_id")
# Edits that a careless fingerprint does not see.
_TOUCHES = (str.upper, str.title, "{}!".format, "{} é".format, "{} 日".format, "{} 1".format, "{} 2".format)


class IngestionAuthor(Author[Syncs, IngestionCaps]):
    """Each action changes `corpus`, which the next sync is given."""

    actions = {
        "add": (2, 1),
        "edit": (2, 1),
        "correct": (2, 1),
        "keep": (1, 1),
        "delete": (2, 2),
        "undo": (2, 2),
        "restore": (2, 3),
        **dict.fromkeys(("extend", "shorten", "retag", "copy", "touch"), (2, 3)),
        **dict.fromkeys(("empty", "rename", "swap", "reorder", "hand_over", "clear"), (1, 3)),
    }

    def case(self) -> Syncs:
        self.ids = [*dict.fromkeys(self.names(3, FIELDS["ingestion.id"]) if self.one_in(2) else "abc")]
        self.ids.append(hard(self.draw, "ingestion.id") if self.one_in(2) else "z")
        self.words, self.joint = VOCABULARY[: self.pick((12, 3, 5))], self.pick(("\n\n", "\n\n", "\n", ". ", " "))
        self.tagged, self.long, fails, reopens, partial, twins = map(self.one_in, (3, 6, 2, 3, 4, 3))
        self.chosen += ["retag"] * 3 * self.tagged
        self.corpus: dict[str, Document] = {}
        self.past: list[dict[str, Document]] = []
        count, edition = self.count(self.pick((40, 140, 140, 1100))) if self.one_in(16) else 0, 0
        for _ in range(self.pick((1, 2, 2, 3))):
            self.add()
        steps: list[Sync | Reopen] = []
        for _ in range(self.pick((2, 3, 4) if count else (2, 3, 3, 4, 4, 5, 6, 9))):
            documents = [*self.corpus.values()]
            if partial and self.one_in(2):
                documents = [each for each in documents if self.one_in(2)]
            step = Sync(tuple(documents[:: self.pick((1, 1, -1))]), count, edition, twin=twins and self.one_in(2))
            if fails and self.one_in(2 if steps else 6):
                call = self.count(70) if (count or self.long) and self.one_in(2) else self.pick((1, 1, 1, 1, 2, 3))
                step = replace(step, fails=call, once=self.one_in(3))
            steps += [step, Reopen()] if reopens and self.one_in(3) else [step]
            self.past.append(dict(self.corpus))
            # After a failure, people often try again or take the change back.
            if step.fails and self.one_in(2):
                self.pick((self.undo, self.undo, self.keep))()
                continue
            for _ in range(self.pick((1, 1, 2, 3))):
                self.step()
            if count and self.one_in(2):
                count, edition = self.pick(((count, edition + 1), (count // 2, edition), (0, 0)))
        return Syncs(tuple(steps))

    def paragraph(self) -> str:
        words = [self.pick(self.words) for _ in range(self.pick((1, 1, 2, 4)))]
        return " ".join([*words[:-1], self.text(words[-1], FIELDS["ingestion.text"])])

    def padding(self) -> int:
        if not (self.long and self.one_in(2)):
            return 0
        return self.pick((*[700] * 12, 1300, 1300, 2600, 8000)) if self.one_in(2) else self.count(400)

    def metadata(self) -> dict[str, Scalar]:
        key = self.pick((*_OWN_KEYS, self.key())) if self.one_in(8) else self.pick(KEYS)
        value = self.pick(_VALUES if key in KEYS else self.ids)
        return {key: hard(self.draw, "ingestion.metadata") if self.one_in(2) else value}

    def some(self) -> Document:
        if not self.corpus:
            self.add()
        return self.pick([*self.corpus.values()])

    def put(self, document: Document, **changes: object) -> None:
        document = replace(document, **changes)
        self.corpus[document.id] = document

    def unused(self) -> str:
        return self.pick([each for each in self.ids if each not in self.corpus] or self.ids)

    def parts(self) -> tuple[Document, list[str]]:
        return (document := self.some()), document.text.split(self.joint)

    def add(self) -> None:
        text = self.joint.join(self.paragraph() for _ in range(self.pick((1, 1, 2, 3, 5))))
        metadata = self.metadata() if self.tagged and self.one_in(2) else {}
        self.put(Document(self.unused(), text, metadata, self.padding(), self.padding()))

    def keep(self) -> None:
        pass

    def edit(self) -> None:
        document, parts = self.parts()
        parts[self.pick(range(len(parts)))] = self.paragraph()
        self.put(document, text=self.joint.join(parts))

    def correct(self) -> None:
        """One word for another, which leaves the length as it is."""
        text = (document := self.some()).text
        self.put(document, text=text.replace(self.pick(text.split() or [""]), self.pick(VOCABULARY), 1))

    def extend(self) -> None:
        document, parts = self.parts()
        parts.insert(self.pick((len(parts), 0)), self.paragraph())
        self.put(document, text=self.joint.join(parts))

    def shorten(self) -> None:
        document, parts = self.parts()
        text = self.joint.join(self.pick((parts[:-1], parts[1:], parts[:1])))
        self.put(document, text=text, after=document.after // self.pick((1, 2, 100)))

    def reorder(self) -> None:
        document, joint = self.some(), self.pick((self.joint, " "))
        self.put(document, text=joint.join(reversed(document.text.split(joint))))

    def touch(self) -> None:
        text = (document := self.some()).text
        spaced = (" ".join(text.split()), text.replace(" ", "\n\n", 1), text + "\n")
        self.put(document, text=self.pick(spaced) if self.one_in(3) else self.pick(_TOUCHES)(text))

    def empty(self) -> None:
        self.put(self.some(), text=self.pick(("", "", " \n")), before=0, after=0)

    def retag(self) -> None:
        old = (document := self.some()).metadata
        other = {key: self.pick(_VALUES) for key in old}
        # The same values, under other keys.
        moved = dict(zip(self.pick((KEYS, KEYS[::-1], [*old][::-1])), old.values(), strict=False))
        self.put(document, metadata=self.pick((old | self.metadata(), other, moved, {})) if old else self.metadata())

    def delete(self) -> None:
        del self.corpus[self.some().id]

    def clear(self) -> None:
        self.corpus = {}

    def undo(self) -> None:
        self.corpus = dict(self.past[-2:][0])

    def restore(self) -> None:
        self.put(self.pick([each for corpus in self.past for each in corpus.values()] or [self.some()]))

    def copy(self) -> None:
        self.put(self.some(), id=self.unused())

    def rename(self) -> None:
        id = self.unused()
        self.put(self.corpus.pop(self.some().id), id=id)

    def swap(self) -> None:
        one, other = self.some(), self.some()
        self.put(one, id=other.id)
        self.put(other, id=one.id)

    def hand_over(self) -> None:
        """One document's end becomes another's start."""
        document, parts = self.parts()
        self.put(document, text=self.joint.join(parts[:-1]))
        other = self.some()
        self.put(other, text=parts[-1] + self.joint + other.text)
