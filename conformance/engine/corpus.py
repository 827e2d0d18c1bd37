"""Walk a user's folder for text files, and say why each other file was left out."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import webencodings

from conformance.engine.errors import UsageError
from conformance.engine.files import decode_text

MAX_CORPUS_FILE_BYTES = 16 * 2**20
_VERSION_CONTROL = {".git", ".hg", ".svn"}


class LeftOut(Exception):
    """The reason why a file is not judged."""


def corpus_files(root: Path, without: Iterable[Path] = ()) -> Iterator[Path]:
    """In a fixed order. A linked folder is listed, not entered, so links cannot loop.

    `without` are the kit's own folders, which a corpus such as `.` may hold.
    """
    own = {os.path.realpath(folder) for folder in without}
    if not root.exists():
        raise UsageError(f"--corpus {root}: no such file or folder")
    if not root.is_dir():
        yield root
    unreadable: list[OSError] = []
    for folder, folders, names in os.walk(root, onerror=unreadable.append) if root.is_dir() else ():
        folders[:] = sorted(
            name for name in set(folders) - _VERSION_CONTROL if os.path.realpath(Path(folder, name)) not in own
        )
        links = [name for name in folders if Path(folder, name).is_symlink()]
        yield from (Path(folder, name) for name in sorted(names + links))
    yield from (Path(error.filename) for error in unreadable)


def corpus_text(path: Path) -> str:
    try:
        if path.is_dir():
            raise LeftOut("linked folder" if path.is_symlink() else "unreadable")
        if not path.is_file():
            raise LeftOut("not a regular file")
        with path.open("rb") as file:
            head = file.read(8192)
            wide = webencodings.decode(head, "utf-8")[1].name != "utf-8"
            if b"\0" in head and not wide:
                raise LeftOut("binary")
            data = head + file.read(min(os.fstat(file.fileno()).st_size, MAX_CORPUS_FILE_BYTES))
    except OSError:
        raise LeftOut("unreadable") from None
    if len(data) > MAX_CORPUS_FILE_BYTES:
        raise LeftOut(f"over {MAX_CORPUS_FILE_BYTES >> 20} MiB")
    try:
        # A UTF-8 mark stays: chunkers meet it in real files.
        return decode_text(data) if wide else data.decode()
    except UnicodeDecodeError:
        raise LeftOut("neither UTF-8 nor UTF-16") from None
