"""Which files may be indexed, and so be sent to the provider."""

import codecs
import re
import stat
from dataclasses import dataclass
from pathlib import Path

from conformance.reference.retrieval import filetypes

_CONTROL = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
# A header and a body, so that code which only names the header passes. In JSON the line ends are escaped.
_PRIVATE_KEY = re.compile(
    rb"""-----BEGIN[ A-Z0-9]*PRIVATE\ KEY(?:\ BLOCK)?----- (?:\s|\\[nr])++
    (?:[\w-]+:\ [^\n\\]*+ (?:\s|\\[nr])++)*+
    (?:[A-Za-z0-9+/]{60} | (?=[\w+/=]{8}) (?:[\w+/=]++ (?:\s|\\[nr])++)++ -----END)""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Source:
    """An eligible file. With a `failure` it is counted, but cannot be indexed."""

    path: str
    data: bytes
    failure: str | None = None


class Admission:
    def __init__(self, root: Path, max_file_bytes: int) -> None:
        self.root, self.max_file_bytes = root, max_file_bytes

    def admit(self, path: str) -> Source | None:
        """None if the file is not eligible."""
        name = path.rpartition("/")[2]
        if self.is_barred(path) or self.has_binary_name(name):
            return None
        try:
            info = (self.root / path).stat()
        except OSError:
            return None
        if not stat.S_ISREG(info.st_mode) or info.st_size > self.max_file_bytes:
            return None
        try:
            data = (self.root / path).read_bytes()
        except OSError as error:
            return Source(path, b"", f"it cannot be read: {error.strerror}") if filetypes.is_text_name(name) else None
        if not self.is_text(name, data) or self.is_disguised(data):
            return None
        return Source(path, data, self.link_failure(path, info.st_nlink))

    def is_barred(self, path: str) -> bool:
        *folders, name = path.split("/")
        return any(map(self.is_barred_part, [*folders, name])) or self.is_secret_name(name) or self.is_env_file(name)

    def is_barred_part(self, name: str) -> bool:
        return name == ".DS_Store" or filetypes.ascii_lower(name) in filetypes.BARRED_PARTS

    def is_secret_name(self, name: str) -> bool:
        name = filetypes.ascii_lower(name)
        if name in filetypes.SECRET_NAMES or filetypes.extension(name) in filetypes.SECRET_EXTENSIONS:
            return True
        return name.startswith((".env", "credentials.", "secrets.")) and not name.endswith((".example", ".sample"))

    def has_binary_name(self, name: str) -> bool:
        return filetypes.extension(filetypes.ascii_lower(name)) in filetypes.BINARY_EXTENSIONS

    def is_text(self, name: str, data: bytes) -> bool:
        if filetypes.is_text_name(name):
            return True
        try:
            # An incremental decoder forgives a character that the sample cuts short.
            codecs.getincrementaldecoder("utf-8")().decode(data[:2048])
        except UnicodeDecodeError:
            return False
        return not _CONTROL.search(data[:2048])

    def link_failure(self, path: str, hard_links: int) -> str | None:
        target = (self.root / path).resolve()
        if hard_links > 1:
            return "it has several hard links"
        if not target.is_relative_to(self.root):
            return "it links to a file outside the workspace"
        if self.is_barred(target.relative_to(self.root).as_posix()):
            return "it links to a barred file"
        return None

    # A3S has neither of these two rules.

    def is_env_file(self, name: str) -> bool:
        return filetypes.ascii_lower(name).endswith(".env")

    def is_disguised(self, data: bytes) -> bool:
        return b"\0" in data or bool(_PRIVATE_KEY.search(data))
