"""The digest contract: one SHA-256 that identifies a corpus."""

from base64 import b64decode, b64encode
from collections.abc import Mapping
from typing import Annotated, Protocol

from conformance.contracts.values import Foreign
from conformance.contracts.wire import Wire


class File(Foreign):
    path: str
    base64: str


_AS_LIST = Wire(
    kind=list[File],
    dump=lambda files: [File(path, b64encode(data).decode()) for path, data in files.items()],
    load=lambda files: {file.path: b64decode(file.base64) for file in files},
)


class Digester(Protocol):
    def digest(self, files: Annotated[Mapping[str, bytes], _AS_LIST]) -> str:
        """Bare lower-case hex of SHA-256 over `path NUL content NUL` for each file, in byte order of the paths."""
