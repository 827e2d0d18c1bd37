"""An index that follows changing documents. It embeds only new chunks, and a failed sync changes nothing."""

import copy
import json
import re
from collections.abc import Iterable, Sequence
from functools import partial
from types import SimpleNamespace

from conformance.contracts.ingestion import Embed, IngestionCaps, Mode
from conformance.contracts.values import JsonObject


class Index:
    def __init__(self, embed: Embed, mode: Mode = "mirror", size: int = 400, batch_size: int = 16) -> None:
        self.embed, self.mode, self.size, self.batch_size = embed, mode, size, batch_size
        # By source: its chunks, and the fingerprint of the version that they were made from.
        self.held: dict[str, list[JsonObject]] = {}
        self.fingerprints: dict[str, str] = {}

    def sync(self, documents: Sequence[JsonObject]) -> None:
        changed = self.changed(documents)
        # All that can fail comes before the first write.
        vectors = self.vectors(text for document in changed for text in self.split(document["text"]))
        for document in changed:
            self.write(document, vectors)
        for source in self.absent(documents):
            self.remove(source)

    def chunks(self) -> list[JsonObject]:
        return [dict(chunk) for chunks in self.held.values() for chunk in chunks]

    def dumps(self) -> str:
        return json.dumps([self.held, self.fingerprints])

    def loads(self, saved: str) -> None:
        self.held, self.fingerprints = json.loads(saved)

    def reopen(self) -> None:
        self.loads(self.dumps())

    def fingerprint(self, document: JsonObject) -> str:
        return json.dumps([document["text"], document["metadata"]], sort_keys=True)

    def changed(self, documents: Sequence[JsonObject]) -> list[JsonObject]:
        return [each for each in documents if self.fingerprints.get(each["id"]) != self.fingerprint(each)]

    def absent(self, documents: Sequence[JsonObject]) -> list[str]:
        return sorted(self.held.keys() - {each["id"] for each in documents}) if self.mode == "mirror" else []

    def split(self, text: str) -> list[str]:
        """By paragraph, so that an edit leaves the other chunks as they were. A long one is cut at the size."""
        paragraphs = (each.strip() for each in re.split(r"\n\s*\n", text))
        return [each[start : start + self.size] for each in paragraphs for start in range(0, len(each), self.size)]

    def known(self) -> dict[str, list[float]]:
        return {chunk["text"]: chunk["vector"] for chunks in self.held.values() for chunk in chunks}

    def vectors(self, texts: Iterable[str]) -> dict[str, list[float]]:
        vectors = self.known()
        new = [text for text in dict.fromkeys(texts) if text not in vectors]
        for start in range(0, len(new), self.batch_size):
            batch = new[start : start + self.batch_size]
            vectors.update(zip(batch, self.embedded(batch), strict=True))
        return vectors

    def embedded(self, batch: list[str]) -> list[list[float]]:
        return [list(vector) for vector in self.embed(batch)]

    def made(self, document: JsonObject, vectors: dict[str, list[float]]) -> list[JsonObject]:
        shared = {"source": document["id"], "metadata": copy.deepcopy(document["metadata"])}
        return [shared | {"text": text, "vector": vectors[text]} for text in self.split(document["text"])]

    def write(self, document: JsonObject, vectors: dict[str, list[float]]) -> None:
        source = document["id"]
        old = self.held.get(source, []) if self.mode == "append" else []
        self.held[source] = old + [chunk for chunk in self.made(document, vectors) if chunk not in old]
        self.fingerprints[source] = self.fingerprint(document)

    def remove(self, source: str) -> None:
        self.held.pop(source, None)
        self.fingerprints.pop(source, None)


def open_index(embed: Embed) -> Index:
    return Index(embed)


def for_capabilities(caps: IngestionCaps) -> object:
    return SimpleNamespace(open_index=partial(Index, mode=caps.mode))
