"""A digest case: a corpus, and one small change to it."""

from conformance.contracts.values import Value
from conformance.engine.paths import check_paths


class File(Value):
    path: str
    # Bytes that are not UTF-8 are written as the surrogates U+DC80 to U+DCFF.
    content: str = ""


class Corpus(Value):
    files: tuple[File, ...]
    # Which file is changed, and which byte of it; both wrap around.
    file: int = 0
    byte: int = 0

    def __post_init__(self) -> None:
        check_paths([file.path for file in self.files], written=False)
        self.mapping()  # raises for a surrogate that stands for no byte

    def mapping(self) -> dict[str, bytes]:
        return {file.path: file.content.encode(errors="surrogateescape") for file in self.files}


class Change(Value):
    kind: str
    description: str
    digest: str


class Digests(Value):
    given: str
    reordered: tuple[str, ...]
    changes: tuple[Change, ...]
