"""A retrieval session on a scratch workspace, driven from here. The subject stays in its worker, away from any key."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from conformance.contracts.values import JsonObject, Unavailable, Value
from conformance.engine.paths import check_paths
from conformance.reference.retrieval.tools import ToolResult
from conformance.runner.session import Session
from conformance.suites.retrieval.case import Open, Provider
from conformance.suites.retrieval.fixture import SourceFile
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


class Workspace(Value):
    """Each method raises SubjectFailed if the subject crashes, hangs or replies amiss. Then it is of no more use."""

    session: Session
    root: Path
    # The seconds that any one call may take.
    limit: float

    def open(self, options: Open, source: Provider | Model) -> State:
        """`source` is a fixture's oracle, or a real model."""
        if isinstance(source, Model):
            load_model(self.session, source)
        return _in_worker(self.session, self.limit, in_worker.open_session, self.root, options, source, fresh=True)

    def ask(self, function: Callable[..., T], *args: Any) -> T:
        """`function` is one of `in_worker`."""
        return _in_worker(self.session, self.limit, function, *args)

    def tool(self, name: str, arguments: JsonObject) -> ToolResult:
        """`search` or `edit`, as a model sees them."""
        return self.ask(in_worker.tool, name, arguments)


@contextmanager
def folder_of(files: Iterable[SourceFile]) -> Iterator[Path]:
    contents = {file.path: file.content.encode() for file in files}
    check_paths(list(contents))
    with tempfile.TemporaryDirectory(prefix="conformance-", ignore_cleanup_errors=True) as scratch:
        root = Path(scratch).resolve() / "workspace"
        for path, data in contents.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(data)
        yield root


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
