"""A retrieval case: steps on one or two workspaces, each with at most one open session."""

import hashlib
import re
from collections.abc import Iterator
from itertools import count
from typing import Annotated, Literal

from msgspec import Meta

from conformance.contracts.values import STEP_TAG, JsonObject, Value
from conformance.engine import codec
from conformance.engine.limits import MAX_STEPS, MAX_WRITTEN_BYTES, check_total
from conformance.engine.paths import check_path
from conformance.suites.retrieval.options import Chunking, GoldenHit, RerankMode

Workspace = Annotated[int, Meta(ge=0, le=1)]
FaultKind = Literal[
    "other", "authentication", "rate_limited", "timeout", "unavailable", "missing-vector", "short-vector"
]
MAX_WRITE_BYTES = 8 * 2**20
# An engine may ask git about the workspace, and git runs the programs that its configuration names.
_GIT_CONFIG = re.compile(r"(^|/)\.git/(.*/)?(config|config\.worktree|commondir)$", re.IGNORECASE)


def _check_written(path: str, *, points_elsewhere: bool) -> None:
    check_path(path)
    if _GIT_CONFIG.search(path) or (points_elsewhere and path.rpartition("/")[2].lower() == ".git"):
        raise ValueError(f"{path} would configure git, which can name a program to run; use another path")


class Step(Value, tag_field=STEP_TAG, tag=str.lower, kw_only=True):
    workspace: Workspace = 0


class Write(Step):
    """Add or edit a file."""

    path: str
    # Bytes that are not UTF-8 are written as the surrogates U+DC80 to U+DCFF.
    content: str
    # Follow the content with numbered words up to this many bytes, in lines of `line` words (0: one line).
    size: Annotated[int, Meta(ge=0, le=MAX_WRITE_BYTES)] = 0
    line: Annotated[int, Meta(ge=0)] = 0
    # Keep the content outside the workspace, and link to it: to the file, to a folder that holds it, or hard.
    link: Literal["file", "folder", "hard"] | None = None

    def __post_init__(self) -> None:
        _check_written(self.path, points_elsewhere=self.content.startswith("gitdir:"))
        self.content.encode(errors="surrogateescape")

    def data(self) -> bytes:
        data = bytearray(self.content.encode(errors="surrogateescape"))
        words, least = self._words(), len(data)
        while len(data) < self.size:
            data += next(words)
        return bytes(data[: max(least, self.size)])

    def _words(self) -> Iterator[bytes]:
        stem = hashlib.sha256(self.content.encode(errors="surrogateescape")).hexdigest()[:4]
        return (f"w{stem}{n}{' ' if not self.line or n % self.line else chr(10)}".encode() for n in count(1))


class Link(Step):
    """A symbolic link to another path of the workspace."""

    path: str
    target: str

    def __post_init__(self) -> None:
        _check_written(self.path, points_elsewhere=True)
        check_path(self.target)


class Delete(Step):
    path: str


class Open(Step):
    """Open a session, and wait until it has indexed the workspace."""

    chunking: Chunking | None = None
    rerank: RerankMode | None = None
    # Close it at once instead, while it may still be building.
    abandon: bool = False


class Refresh(Step):
    pass


class Search(Step):
    query: str
    mode: Literal["hybrid", "semantic"] = "hybrid"
    path: str | None = None
    include: str | None = None
    limit: int | None = None

    def request(self) -> JsonObject:
        keys = ("mode", "query", "path", "include", "limit")
        return {key: value for key in keys if (value := getattr(self, key)) is not None}


class Fault(Step):
    """Let `after` document requests succeed, then fail the next `times`."""

    kind: FaultKind
    after: Annotated[int, Meta(ge=0)] = 0
    times: Annotated[int, Meta(ge=1)] = 1


class Close(Step):
    pass


class Axis(Value):
    query: str
    identifier: str


class Provider(Value):
    """The embedding provider. With axes it is a fixture's oracle; without, each text has a vector of its own."""

    provider: str = "conformance-kit"
    model: str = "recording"
    revision: str | None = "1"
    dimension: Annotated[int, Meta(ge=2, le=65_536)] = 16
    axes: tuple[Axis, ...] = ()

    def __post_init__(self) -> None:
        named = self.provider.strip() and self.model.strip() and self.revision != ""
        if not named or self.dimension <= len(self.axes):
            raise ValueError("A provider needs names, and more dimensions than axes")


class Label(Value):
    """What a fixture says about the case's last search."""

    fixture: str
    path: str
    # The label holds for these steps and this provider only. Once a case is edited or shrunk, it says nothing.
    seal: str
    hits: tuple[GoldenHit, ...] = ()


AnyStep = Write | Link | Delete | Open | Refresh | Search | Fault | Close


class Steps(Value):
    steps: Annotated[tuple[AnyStep, ...], Meta(max_length=MAX_STEPS)]
    provider: Provider = Provider()
    label: Label | None = None

    def __post_init__(self) -> None:
        check_total(sum(step.size for step in self.steps if isinstance(step, Write)), MAX_WRITTEN_BYTES, "bytes")

    def seal(self, path: str, hits: tuple[GoldenHit, ...]) -> str:
        return hashlib.sha256(ascii(codec.encode([self.steps, self.provider, path, hits])).encode()).hexdigest()[:16]

    @property
    def labelled(self) -> Label | None:
        label = self.label
        return label if label and label.seal == self.seal(label.path, label.hits) else None
