"""Digests with one fault each."""

import hashlib
from collections.abc import Iterable, Mapping

from conformance.engine.mutant import mutant
from conformance.reference.digest import digest

Files = Mapping[str, bytes]


def _in_order(files: Files, paths: Iterable[str], end: bytes = b"\0") -> str:
    return hashlib.sha256(b"".join(path.encode() + b"\0" + files[path] + end for path in paths)).hexdigest()


@mutant("digest-decodes", "digest.no-crash")
def decodes(files: Files) -> str:
    """Reads every file as UTF-8 text."""
    return digest({path: content.decode().encode() for path, content in files.items()})


@mutant("digest-waits-for-data", "digest.terminates")
def waits_for_data(files: Files) -> str:
    """Reads until a read returns something, which for an empty file is never."""
    for content in files.values():
        while not content[:4096]:
            pass
    return digest(files)


@mutant("digest-unsorted", "digest.input-order")
def unsorted(files: Files) -> str:
    """Hashes the files in the order given."""
    return _in_order(files, files)


@mutant("digest-skips-folders", "digest.sensitive")
def skips_folders(files: Files) -> str:
    """Hashes a file's name without its folder."""
    return digest({path.rpartition("/")[2]: files[path] for path in sorted(files)})


@mutant("digest-reads-one-block", "digest.sensitive")
def reads_one_block(files: Files) -> str:
    """Hashes only the first 8 KiB of each file."""
    return digest({path: content[:8192] for path, content in files.items()})


@mutant("digest-locale-order", "digest.path-order")
def locale_order(files: Files) -> str:
    """Sorts paths without regard to case, as `localeCompare` does."""
    return _in_order(files, sorted(files, key=lambda path: (path.casefold(), path)))


@mutant("digest-utf16-order", "digest.path-order")
def utf16_order(files: Files) -> str:
    """Sorts paths by UTF-16 units, as JavaScript's default sort does."""
    return _in_order(files, sorted(files, key=lambda path: path.encode("utf-16-be")))


@mutant("digest-component-order", "digest.path-order")
def component_order(files: Files) -> str:
    """Sorts paths component by component, as `pathlib` does."""
    return _in_order(files, sorted(files, key=lambda path: path.split("/")))


@mutant("digest-no-terminator", "digest.formula")
def no_terminator(files: Files) -> str:
    """Leaves out the NUL after each file's content."""
    return _in_order(files, sorted(files), end=b"")


@mutant("digest-text-mode", "digest.formula")
def text_mode(files: Files) -> str:
    """Turns CRLF into LF."""
    return digest({path: content.replace(b"\r\n", b"\n") for path, content in files.items()})


@mutant("digest-drifts", "digest.snapshot")
def drifts(files: Files) -> str:
    """Gives upper-case hex."""
    return digest(files).upper()
