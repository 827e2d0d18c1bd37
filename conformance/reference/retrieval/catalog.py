"""The catalog: every eligible file, cut into chunks. Each scan makes a new one, and reuses what has not changed."""

import hashlib
import struct
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from conformance.contracts.values import JsonObject
from conformance.reference.chunking import ChunkingRefused
from conformance.reference.retrieval import filetypes
from conformance.reference.retrieval.admission import Source
from conformance.reference.retrieval.options import Options
from conformance.reference.retrieval.tokens import tokens


@dataclass(frozen=True, order=True, slots=True)
class Chunk:
    """Chunks sort by path, then start, then id."""

    path: str
    start_byte: int
    id: str
    end_byte: int
    start_line: int
    end_line: int
    source_revision: int
    file_digest: str
    text: str
    terms: Counter[str] = field(compare=False)

    @property
    def size(self) -> int:
        return self.end_byte - self.start_byte

    def to_json(self) -> JsonObject:
        keys = ("id", "path", "start_line", "end_line", "start_byte", "end_byte", "source_revision", "text")
        return {key: getattr(self, key) for key in keys} | {"language": filetypes.language(self.path.split("/")[-1])}


@dataclass(frozen=True)
class Document:
    path: str
    digest: str
    chunks: tuple[Chunk, ...] = ()
    # Why it has no chunks in the catalog.
    failure: str | None = None


Catalog = Mapping[str, Document]


def digest_of(data: bytes) -> str:
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


class Cataloguer:
    def __init__(self, options: Options) -> None:
        self.options = options

    def catalog(self, sources: Iterable[Source], before: Catalog, source_revision: int) -> Catalog:
        """`sources` come in path order, which decides who is left out when a budget runs short."""
        limits, found = self.options.limits, {}
        budget = Budget(
            max_catalog_files=limits.max_catalog_files,
            max_catalog_chunks=limits.max_catalog_chunks,
            max_catalog_text_bytes=limits.max_catalog_text_bytes,
        )
        for source in sources:
            document = before.get(source.path)
            if not (document and self.is_unchanged(document, source)):
                document = self.document(source, source_revision)
            size = sum(chunk.size for chunk in document.chunks)
            if not document.failure and (failure := budget.spend(1, len(document.chunks), size)):
                document = Document(document.path, document.digest, failure=failure)
            found[source.path] = document
        return found

    def is_unchanged(self, document: Document, source: Source) -> bool:
        return not (document.failure or source.failure) and document.digest == digest_of(source.data)

    def document(self, source: Source, source_revision: int) -> Document:
        digest, failure = digest_of(source.data), source.failure
        if not failure:
            try:
                return Document(source.path, digest, tuple(self.chunks(source, digest, source_revision)))
            except UnicodeError:
                failure = "its content or its name is not UTF-8"
            except ChunkingRefused as error:
                failure = f"it cannot be chunked: {error}"
        return Document(source.path, digest, failure=failure)

    def chunks(self, source: Source, digest: str, source_revision: int) -> Iterator[Chunk]:
        data, line, counted = source.data, 1, 0
        data.decode()
        prefix = f"a3s.workspace.chunk.v1\0{source.path}\0{digest}\0".encode()
        for start, end in self.options.ranges(data):
            line, counted = line + data.count(b"\n", counted, start), start
            last_line, text = line + data.count(b"\n", start, end - 1), data[start:end].decode()
            chunk_id = digest_of(prefix + struct.pack("<QQ", start, end))
            terms = Counter(tokens(text))
            yield Chunk(source.path, start, chunk_id, end, line, last_line, source_revision, digest, text, terms)


class Budget:
    def __init__(self, **limits: int) -> None:
        self.left = limits

    def spend(self, *amounts: int) -> str | None:
        """Takes an amount from each limit, or takes nothing and names the one that is short."""
        left = {name: rest - amount for (name, rest), amount in zip(self.left.items(), amounts, strict=True)}
        for name, rest in left.items():
            if rest < 0:
                return f"it would pass limits.{name}"
        self.left = left
        return None
