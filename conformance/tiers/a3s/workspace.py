"""A retrieval session on a scratch workspace, driven from here. The subject stays in its worker, away from any key."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from conformance.contracts.values import JsonObject, Unavailable
from conformance.engine.paths import check_paths
from conformance.reference.retrieval.tools import ToolResult
from conformance.runner.session import Session
from conformance.suites.retrieval.case import Open, Provider
from conformance.suites.retrieval.fixture import SourceFile
from conformance.suites.retrieval.replies import Result
from conformance.tiers.a3s import in_worker
from conformance.tiers.a3s.encoders import Model
from conformance.tiers.a3s.in_worker import State
from conformance.tiers.outcome import SubjectFailed

T = TypeVar("T")
# A first load may download the model.
_MODEL_SECONDS = 900.0


def load_model(session: Session, model: Model) -> tuple[int, int, JsonObject]:
    """Its dimension, the milliseconds that loading took, and the runtime's versions. Raises Unavailable."""
    return _in_worker(session, _MODEL_SECONDS, in_worker.load_model, model)


class Workspace:
    """Every method raises SubjectFailed if the subject crashes, hangs or gives a malformed reply."""

    def __init__(self, session: Session, root: Path, limit: float) -> None:
        self.session, self.root, self.limit = session, root, limit

    def open(self, options: Open, source: Provider | Model) -> State:
        """`source` is a fixture's oracle, or a real model."""
        if isinstance(source, Model):
            load_model(self.session, source)
        return _in_worker(self.session, self.limit, in_worker.open_session, self.root, options, source, fresh=True)

    def settle(self) -> State:
        return _in_worker(self.session, self.limit, in_worker.settle)

    def truncated(self, model: Model) -> tuple[int | None, list[str]]:
        """The model's limit in tokens, and the chunks of which it saw only the start."""
        return _in_worker(self.session, self.limit, in_worker.truncated, model)

    def search(self, request: JsonObject) -> tuple[Result, JsonObject, int]:
        """The hits, the whole reply, and the milliseconds that it took."""
        return _in_worker(self.session, self.limit, in_worker.search, request)

    def tool(self, name: str, arguments: JsonObject) -> ToolResult:
        """`search` or `edit`, as a model sees them."""
        return _in_worker(self.session, self.limit, in_worker.tool, name, arguments)

    def close(self) -> State:
        return _in_worker(self.session, self.limit, in_worker.close)


@contextmanager
def scratch_workspace(session: Session, files: Iterable[SourceFile], limit: float) -> Iterator[Workspace]:
    """`limit` is the seconds that any one call may take. After a SubjectFailed, the workspace is of no more use."""
    contents = {file.path: file.content.encode() for file in files}
    check_paths(list(contents))
    with tempfile.TemporaryDirectory(prefix="conformance-", ignore_cleanup_errors=True) as scratch:
        root = Path(scratch).resolve() / "workspace"
        for path, data in contents.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(data)
        yield Workspace(session, root, limit)


def _in_worker(session: Session, limit: float, function: Callable[..., T], *args: Any, fresh: bool = False) -> T:
    supervisor = session.supervisors[0]
    judgement = supervisor.call_in_worker(session.tester("retrieval"), function, args, limit, prepare=fresh)
    if judgement.kit_fault:
        raise RuntimeError(judgement.kit_fault)
    if judgement.unavailable:
        raise Unavailable(judgement.unavailable)
    if judgement.failures:
        supervisor.stop()  # its session may still be open
        raise SubjectFailed(judgement.failures[0].message)
    result: T = judgement.result
    return result
