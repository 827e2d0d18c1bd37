"""The generation fixture, in A3S Code's format: Rust tasks, each with a corpus and a hidden test."""

import re
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal

from msgspec import Meta

from conformance.contracts.values import Foreign, JsonObject
from conformance.engine import codec
from conformance.engine.errors import UsageError
from conformance.engine.limits import MAX_GENERATED, MAX_TASKS, check_total
from conformance.engine.paths import check_paths
from conformance.suites.chunking import a3s
from conformance.suites.retrieval.admission import barred, is_text
from conformance.suites.retrieval.case import Write
from conformance.suites.retrieval.fixture import Count, Header, Name, SourceFile, TaskName, corpus_digest, filler

MARKER = 'unimplemented!("GENERATION_TASK")'
# The format's templates for generated files.
MANIFEST = SourceFile(
    "Cargo.toml",
    '[package]\nname = "wsr-generation-fixture"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\npath = "src/lib.rs"\n',
)
_DISTRACTOR = "pub fn background_worker_{0:02}(value: usize) -> usize {{ value.wrapping_add({0}) }}\n"

Rate = Annotated[float, Meta(ge=0, le=1)]
Seconds = Annotated[float, Meta(gt=0, le=86_400)]
Ceiling = Annotated[float, Meta(gt=0)]


class Evaluation(Foreign, omit_defaults=False):
    """The defaults are the limits that A3S Code publishes."""

    default_repetitions: Annotated[int, Meta(ge=1)] = 3
    maximum_repetitions: Annotated[int, Meta(ge=1, le=1000)] = 10
    ready_timeout_seconds: Seconds = 60
    turn_timeout_seconds: Seconds = 240
    cargo_timeout_seconds: Seconds = 60
    minimum_pass_rate: Rate = 0.9
    minimum_wilson_lower_bound: Rate = 0.65
    maximum_document_request_amplification: Ceiling = 1.1
    maximum_session_construction_p95_ms: Ceiling = 100
    maximum_index_ready_p95_ms: Ceiling = 5000
    maximum_incremental_ready_p95_ms: Ceiling = 2000
    maximum_time_to_first_ready_p95_ms: Ceiling = 1000
    maximum_post_edit_time_to_first_ready_p95_ms: Ceiling = 1000
    maximum_close_p95_ms: Ceiling = 6000


class Source(Foreign):
    path: str
    content: str
    generated_boundary_filler_lines: Count = 0


class Corpus(Foreign):
    distractor_file_count: Count
    non_text_files: tuple[SourceFile, ...]


class Task(Foreign):
    name: TaskName
    expected_digest: str
    query: Name
    target_path: Literal["src/solution.rs"]
    target_source: str
    expected_evidence_paths: tuple[str, ...]
    source_files: tuple[Source, ...]
    hidden_test_path: str
    hidden_test_source: Name


class Fixture(Header):
    evaluation: Evaluation
    corpus: Corpus
    tasks: Annotated[tuple[Task, ...], Meta(min_length=1, max_length=MAX_TASKS)]

    def __post_init__(self) -> None:
        shared = self.corpus.distractor_file_count + len(self.corpus.non_text_files)
        own = sum(1 + source.generated_boundary_filler_lines for task in self.tasks for source in task.source_files)
        check_total(shared * len(self.tasks) + own, MAX_GENERATED, "files and filler lines over all its tasks")

    def text_files(self, task: Task) -> list[SourceFile]:
        modules = [
            *(SourceFile(s.path, filler(s.generated_boundary_filler_lines) + s.content) for s in task.source_files),
            SourceFile(task.target_path, task.target_source),
        ]
        names = sorted(PurePosixPath(module.path).stem for module in modules)
        library = SourceFile("src/lib.rs", "".join(f"pub mod {name};\n" for name in names))
        numbers = range(self.corpus.distractor_file_count)
        distractors = (SourceFile(f"src/distractor_{n:02}.rs", _DISTRACTOR.format(n)) for n in numbers)
        return [*modules, library, MANIFEST, *distractors]

    def files(self, task: Task) -> list[SourceFile]:
        """The workspace that the model searches. The hidden test is no part of it."""
        return [*self.text_files(task), *self.corpus.non_text_files]


def is_fixture(data: JsonObject) -> bool:
    corpus = data.get("corpus")
    return isinstance(corpus, dict) and "distractor_file_count" in corpus


def load_fixture(path: Path) -> Fixture:
    """Validated, which needs no model."""
    fixture = codec.read(path, Fixture)
    if fixture.evaluation.default_repetitions > fixture.evaluation.maximum_repetitions:
        raise UsageError(f"{path}: evaluation.default_repetitions is above maximum_repetitions")
    if not fixture.embedding.revision:
        raise UsageError(f"{path}: embedding.revision is missing; give the model's commit")
    for index, task in enumerate(fixture.tasks):
        try:
            if any(task.name == other.name for other in fixture.tasks[:index]):
                raise ValueError("an earlier task has the same name")
            _validate_task(task)
            _validate_corpus(fixture, task)
        except ValueError as error:
            raise UsageError(f"{path}: tasks[{index}]: {error}") from None
    return fixture


def _validate_task(task: Task) -> None:
    sources, evidence = [source.path for source in task.source_files], task.expected_evidence_paths
    if odd := [path for path in sources if not re.fullmatch(r"src/[^\W\d]\w*\.rs", path)]:
        raise ValueError(f"the source {odd[0]} is not a module of the form src/NAME.rs")
    if task.target_source.count(MARKER) != 1:
        raise ValueError(f"target_source must hold {MARKER} exactly once")
    if not 2 <= len(set(evidence)) == len(evidence):
        raise ValueError("expected_evidence_paths must name two or more files, each once")
    if missing := [path for path in evidence if path not in sources]:
        raise ValueError(f"the evidence {missing[0]} is not among source_files")
    if not re.fullmatch(r"tests/[\w-]+(/main)?\.rs", task.hidden_test_path):
        raise ValueError("hidden_test_path must have the form tests/NAME.rs, or cargo would not run it")


def _validate_corpus(fixture: Fixture, task: Task) -> None:
    files = fixture.files(task)
    check_paths([*(file.path for file in files), task.hidden_test_path])
    for file in fixture.corpus.non_text_files:
        Write(file.path, file.content)  # a workspace here may hold no more than a case's
        if is_text(file.path, file.content.encode()):
            raise ValueError(f"{file.path} is text, so it cannot be among corpus.non_text_files")
    for file in fixture.text_files(task):
        if rule := barred(file.path, file.content.encode()):
            raise ValueError(f"{file.path} would not be indexed ({rule})")
        if isinstance(refusal := a3s.expected(*fixture.chunking.call(file.content)), str):
            raise ValueError(f"{file.path} cannot be chunked with these settings ({refusal})")
    if task.expected_digest != (digest := corpus_digest(files)):
        raise ValueError(f"expected_digest is {task.expected_digest}, but the task's corpus gives {digest}")
