"""The question-and-answer fixture, in A3S Code's format: a corpus, labelled tasks, and their settings."""

from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from conformance.contracts.values import Foreign, JsonObject
from conformance.engine import codec
from conformance.engine.errors import UsageError
from conformance.engine.fixtures import find_fixtures
from conformance.engine.limits import MAX_GENERATED, MAX_TASKS, check_total
from conformance.engine.paths import check_paths
from conformance.suites.chunking import a3s
from conformance.suites.digest.checks import byte_order, digest_in_order
from conformance.suites.retrieval.admission import is_text
from conformance.suites.retrieval.case import Write
from conformance.suites.retrieval.options import Chunking, GoldenHit, RerankMode

Count = Annotated[int, Meta(ge=0, le=100_000)]
Name = Annotated[str, Meta(min_length=1)]
TaskName = Annotated[str, Meta(pattern=r"^[\w-]{1,80}$")]
ALGORITHMS = {"rrf_only": "rrf_k60", "deterministic": "rrf_k60+deterministic_mmr_v1"}
# The format's templates for generated files.
_UNRELATED = "pub fn unrelated_worker_{0:02}(value: usize) -> usize {{ value + {0} }}\n"
_ADMISSION = (
    "pub const MAX_PENDING_EMBED_BATCHES: usize = 8;\n\n"
    "pub fn admits_batch(pending: usize) -> bool {\n    pending < MAX_PENDING_EMBED_BATCHES\n}\n"
)


class SourceFile(Foreign):
    path: str
    content: str


class Embedding(Foreign):
    provider: Name
    model: Name
    dimension: Annotated[int, Meta(ge=1, le=65_536)]
    query_id: Literal["workspace-query"] = "workspace-query"
    revision: str | None = None


class Rerank(Foreign):
    requested_mode: RerankMode
    algorithm: str


class Corpus(Foreign):
    digest_algorithm: Literal["sha256(path-nul-content-nul-v1)"]
    expected_digest: str
    text_file_count: Count
    non_text_file_count: Count
    expected_chunk_count: Count
    unrelated_file_count: Count
    boundary_filler_lines: Count
    source_files: tuple[SourceFile, ...]
    non_text_files: tuple[SourceFile, ...]


class Task(Foreign):
    name: TaskName
    query: Name
    expected_path: str
    expected_identifier: Name
    # Our addition: the exact result under A3S's ranking. Such a task is not held against other rankings.
    expected_hits: tuple[GoldenHit, ...] = ()


class Header(Foreign):
    """What the generation fixture has too."""

    schema_version: Literal[1]
    report_schema_version: Literal[1]
    fixture_id: Annotated[str, Meta(pattern=r"^\w[\w.-]{0,99}$")]
    chat_model: str
    embedding: Embedding
    chunking: Chunking


class Fixture(Header):
    rerank: Rerank
    corpus: Corpus
    tasks: Annotated[tuple[Task, ...], Meta(min_length=1, max_length=MAX_TASKS)]

    def __post_init__(self) -> None:
        corpus = self.corpus
        files = len(corpus.source_files) + corpus.unrelated_file_count + len(corpus.non_text_files)
        total = (files + corpus.boundary_filler_lines) * len(self.tasks)
        check_total(total, MAX_GENERATED, "files and filler lines over all its tasks")

    def text_files(self) -> list[SourceFile]:
        corpus = self.corpus
        unrelated = (
            SourceFile(f"src/unrelated_{n:02}.rs", _UNRELATED.format(n)) for n in range(corpus.unrelated_file_count)
        )
        admission = SourceFile("src/embedding_admission.rs", filler(corpus.boundary_filler_lines) + _ADMISSION)
        return [*corpus.source_files, *unrelated, admission]

    def files(self) -> list[SourceFile]:
        return [*self.text_files(), *self.corpus.non_text_files]


def filler(lines: int) -> str:
    return "".join(f"// deterministic chunk-boundary filler {n:02}\n" for n in range(lines))


def corpus_digest(files: list[SourceFile]) -> str:
    contents = {file.path: file.content.encode() for file in files}
    return digest_in_order(contents, byte_order(contents))


def is_fixture(data: JsonObject) -> bool:
    corpus = data.get("corpus")
    return isinstance(corpus, dict) and bool(corpus.keys() & {"source_files", "expected_digest"})


def load_fixtures(folder: Path | None) -> list[Fixture]:
    paths = find_fixtures(folder, "workspace retrieval fixture", is_fixture)
    fixtures = [load_fixture(path) for path in paths]
    if len({fixture.fixture_id for fixture in fixtures}) < len(set(fixtures)):
        raise UsageError(f"--fixtures {folder}: two different fixtures have one fixture_id")
    return list(dict.fromkeys(fixtures))


def load_fixture(path: Path) -> Fixture:
    """Validated, which needs no model."""
    fixture = codec.read(path, Fixture)
    try:
        _validate(fixture)
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from None
    return fixture


def _validate(fixture: Fixture) -> None:
    corpus, texts = fixture.corpus, {file.path: file.content for file in fixture.text_files()}
    check_paths([file.path for file in fixture.files()])
    for file in fixture.files():
        Write(file.path, file.content)  # as its cases will
        if is_text(file.path, file.content.encode()) != (file.path in texts):
            raise ValueError(f"corpus: {file.path} is {'not ' * (file.path in texts)}text; move it to the other list")
    chunks = 0
    for path, text in texts.items():
        if isinstance(ranges := a3s.expected(*fixture.chunking.call(text)), str):
            raise ValueError(f"chunking: {path} cannot be chunked with these settings ({ranges})")
        chunks += len(ranges)
    for key, stated, computed in (
        ("corpus.text_file_count", corpus.text_file_count, len(texts)),
        ("corpus.non_text_file_count", corpus.non_text_file_count, len(corpus.non_text_files)),
        ("corpus.expected_digest", corpus.expected_digest, corpus_digest(fixture.files())),
        ("corpus.expected_chunk_count", corpus.expected_chunk_count, chunks),
        ("rerank.algorithm", fixture.rerank.algorithm, ALGORITHMS[fixture.rerank.requested_mode]),
    ):
        if stated != computed:
            raise ValueError(f"{key} is {stated}, but the rest of the fixture gives {computed}")
    if fixture.embedding.dimension <= len(fixture.tasks):
        raise ValueError("embedding.dimension must be above the number of tasks, since each task takes an axis")
    for index, task in enumerate(fixture.tasks):
        if task.expected_identifier not in texts.get(task.expected_path, ""):
            raise ValueError(f"tasks[{index}]: no text file {task.expected_path} holds {task.expected_identifier}")
        if any(task.name == other.name or task.query == other.query for other in fixture.tasks[:index]):
            raise ValueError(f"tasks[{index}]: an earlier task has the same name or query")
