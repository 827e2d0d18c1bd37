"""Retrieval engines with one fault each, in which files they admit and how they cut them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from conformance.reference.listing import IgnoreFile, Listing, Rules
from conformance.reference.retrieval import Session
from conformance.reference.retrieval.admission import Admission, Source
from conformance.reference.retrieval.catalog import Catalog, Cataloguer, Chunk, Document
from conformance.suites.retrieval.mutants.parts import part


@part("shared-cache", "session-isolation")
class SharedCache(Session):
    """Keeps files in one cache for the process, by relative path, until a session closes."""

    cache: dict[str, Source] = {}

    def sources(self) -> Iterator[Source]:
        self.cache.update({source.path: source for source in super().sources()})
        return iter([self.cache[path] for path in sorted(self.cache)])

    def close(self) -> None:
        super().close()
        self.cache.clear()


@part("case-sensitive-bars", "no-egress")
class CaseSensitiveBars(Admission):
    """Bars `.env` and `node_modules` only in lower case."""

    def is_barred(self, path: str) -> bool:
        return super().is_barred("".join("x" if letter.isupper() else letter for letter in path))


@part("follows-links", "no-egress")
class FollowsLinks(Admission):
    """Reads whatever a link leads to."""

    def link_failure(self, path: str, hard_links: int) -> str | None:
        return None


@part("top-ignore-file-only", "no-egress")
class TopIgnoreFileOnly(Listing):
    """Reads no ignore file below the top folder."""

    def read(self, folder: Path, *files: Path) -> tuple[IgnoreFile, ...]:
        return super().read(folder, *files) if folder == self.root else ()


@part("git-lists-repositories", "no-egress")
class GitListsRepositories(Listing):
    """Lists a repository as git would, which knows no `.ignore`."""

    def enter(self, folder: Path, rules: Rules) -> Rules:
        rules = super().enter(folder, rules)
        return replace(rules, plain=()) if rules.repository else rules


@part("skips-gitignore", "no-egress")
class SkipsGitignore(Listing):
    """Reads `.ignore`, but not `.gitignore`."""

    def enter(self, folder: Path, rules: Rules) -> Rules:
        return replace(super().enter(folder, rules), git=())


@part("env-suffix", "no-disguised-egress")
class EnvSuffix(Admission):
    """Bars `.env`, but not `prod.env`."""

    def is_env_file(self, name: str) -> bool:
        return False


@part("trusts-names", "no-disguised-egress")
class TrustsNames(Admission):
    """Never looks inside a file that has a text extension."""

    def is_disguised(self, data: bytes) -> bool:
        return False


@part("drops-last-chunk", "coverage")
class DropsLastChunk(Cataloguer):
    """Loses the remainder of a file that has several chunks."""

    def document(self, source: Source, source_revision: int) -> Document:
        whole = super().document(source, source_revision)
        return replace(whole, chunks=whole.chunks[:-1] or whole.chunks)


@part("edits-by-size", "coverage")
class EditsBySize(Cataloguer):
    """Takes a file of the same size for unchanged."""

    def is_unchanged(self, document: Document, source: Source) -> bool:
        return bool(document.chunks) and not source.failure and document.chunks[-1].end_byte == len(source.data)


@part("edits-by-head", "coverage")
class EditsByHead(Cataloguer):
    """Takes a file for unchanged if its size and its first 4 KiB are."""

    def is_unchanged(self, document: Document, source: Source) -> bool:
        was = bytearray()
        for chunk in document.chunks:
            was[chunk.start_byte :] = chunk.text.encode()
        return len(was) == len(source.data) > 0 and not source.failure and source.data.startswith(was[:4096])


@part("edits-by-second", "coverage")
class EditsBySecond(Admission):
    """Reads a file again only if its size or its time, in whole seconds, has changed."""

    read: dict[tuple[Path, int, int], Source] = {}

    def admit(self, path: str) -> Source | None:
        if source := super().admit(path):
            file = self.root / path
            return self.read.setdefault((file, len(source.data), int(file.stat().st_mtime)), source)
        return None


@part("rebuilds-all", "incremental")
class RebuildsAll(Cataloguer):
    """Chunks and embeds every file again on a refresh."""

    def is_unchanged(self, document: Document, source: Source) -> bool:
        return False


@part("character-offsets", "hits-faithful")
class CharacterOffsets(Cataloguer):
    """Gives offsets in characters."""

    def chunks(self, source: Source, digest: str, source_revision: int) -> Iterator[Chunk]:
        for chunk in super().chunks(source, digest, source_revision):
            start = len(source.data[: chunk.start_byte].decode())
            yield replace(chunk, start_byte=start, end_byte=start + len(chunk.text))


@part("splitlines", "hits-faithful")
class Splitlines(Cataloguer):
    """Counts lines with `str.splitlines`, which also breaks at a form feed and U+2028."""

    def chunks(self, source: Source, digest: str, source_revision: int) -> Iterator[Chunk]:
        for chunk in super().chunks(source, digest, source_revision):
            yield replace(chunk, end_line=chunk.start_line + len(chunk.text.splitlines()) - 1)


@part("appends-changes", "edit-equals-rebuild")
class AppendsChanges(Cataloguer):
    """Moves a changed file to the end of the catalog, and breaks ties by place in the catalog."""

    def catalog(self, sources: Iterable[Source], before: Catalog, source_revision: int) -> Catalog:
        found = super().catalog(sources, before, source_revision)
        return dict(sorted(found.items(), key=lambda item: before.get(item[0]) != item[1]))
