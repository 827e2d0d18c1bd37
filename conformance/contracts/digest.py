"""The digest contract: one SHA-256 that identifies a corpus."""

from collections.abc import Mapping
from typing import Protocol


class Digester(Protocol):
    def digest(self, files: Mapping[str, bytes]) -> str:
        """Bare lower-case hex of SHA-256 over `path NUL content NUL` for each file, in byte order of the paths."""
