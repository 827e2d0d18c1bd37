"""The matrix fixture, in A3S Code's format."""

from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from conformance.contracts.values import Foreign, JsonObject
from conformance.engine import codec
from conformance.engine.errors import UsageError, suggest
from conformance.engine.fixtures import find_fixtures
from conformance.suites.retrieval.fixture import Fixture, Name, load_fixtures

REVISION = r"^[0-9a-f]{40}$"
Rerank = Literal["rrf-only", "deterministic"]
Metric = Literal[
    "semanticPrecisionAt5",
    "semanticRecallAt5",
    "semanticMrr",
    "semanticNdcgAt5",
    "hybridPrecisionAt5",
    "hybridRecallAt5",
    "hybridMrr",
    "hybridNdcgAt5",
]


class Case(Foreign):
    name: Name
    model: Name
    revision: Annotated[str, Meta(pattern=REVISION)]
    dimension: Annotated[int, Meta(ge=1)]
    rerank: Rerank
    expected_qualified: bool
    expected_failed_tasks: tuple[str, ...]
    # Our additions.
    query_prefix: str = ""
    passage_prefix: str = ""


class Comparisons(Foreign):
    preferred: str
    challenger: str
    metrics: Annotated[tuple[Metric, ...], Meta(min_length=1)]


class Matrix(Foreign):
    schema_version: Literal[1]
    matrix_id: Name
    source_fixture_id: Name
    cases: Annotated[tuple[Case, ...], Meta(min_length=2)]
    comparisons: Comparisons

    def __post_init__(self) -> None:
        names = [case.name for case in self.cases]
        if len(set(names)) < len(names):
            raise ValueError("two cases have one name")
        for name in (self.comparisons.preferred, self.comparisons.challenger):
            if name not in names:
                raise ValueError(f'comparisons names the case "{name}"; {suggest(name, names)}')


def is_matrix(data: JsonObject) -> bool:
    return "matrix_id" in data or {"cases", "comparisons"} <= data.keys()


def load_matrix(folder: Path | None) -> tuple[Matrix, Fixture]:
    """The matrix, and the fixture whose tasks it runs."""
    path, *others = find_fixtures(folder, "embedding matrix (for one model, give --model and --revision)", is_matrix)
    if others:
        raise UsageError(f"--fixtures {folder}: it holds two matrices, {path} and {others[0]}; keep one")
    return read_matrix(path, folder)


def read_matrix(path: Path, folder: Path | None) -> tuple[Matrix, Fixture]:
    matrix = codec.read(path, Matrix)
    fixtures = {fixture.fixture_id: fixture for fixture in load_fixtures(folder)}
    if not (fixture := fixtures.get(matrix.source_fixture_id)):
        raise UsageError(
            f'{path}: source_fixture_id is "{matrix.source_fixture_id}"; {suggest(matrix.source_fixture_id, fixtures)}'
        )
    tasks = [task.name for task in fixture.tasks]
    for name in (name for case in matrix.cases for name in case.expected_failed_tasks if name not in tasks):
        raise UsageError(f'{path}: expected_failed_tasks has "{name}"; {suggest(name, tasks)}')
    return matrix, fixture
