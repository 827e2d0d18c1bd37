"""A digest case: a corpus, and one small change to it."""

from dataclasses import dataclass

from conformance.contracts.values import Value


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
        paths = {file.path for file in self.files}
        if len(paths) < len(self.files):
            raise ValueError("Two files have one path")
        for file in self.files:
            file.path.encode(), file.content.encode(errors="surrogateescape")
            parts = file.path.split("/")
            if "\0" in file.path or {"", ".", ".."} & set(parts):
                raise ValueError(f"The path {file.path!r} is not a plain relative one")
            if any("/".join(parts[:depth]) in paths for depth in range(1, len(parts))):
                raise ValueError(f"The path {file.path!r} lies under a file")

    def mapping(self) -> dict[str, bytes]:
        return {file.path: file.content.encode(errors="surrogateescape") for file in self.files}


@dataclass(frozen=True)
class Change:
    kind: str
    description: str
    digest: str


@dataclass(frozen=True)
class Digests:
    given: str
    reordered: tuple[str, ...]
    changes: tuple[Change, ...]
