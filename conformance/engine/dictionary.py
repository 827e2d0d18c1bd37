"""Words and numbers from the subject's own source. That is where reserved names, owner keys and limits are written."""

import inspect
import os
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from types import ModuleType

from conformance.engine.redaction import holds_secret

# Names to which any subject may have given a meaning.
RESERVED = (
    *("*", "%", "_", "null", "undefined", "None", "default", "global", "__proto__", "constructor"),
    *("admin", "root", "public", "shared", "system", "all", "0", "false"),
)
_MOST_BYTES, _MOST_FILES = 2**18, 20
_LITERALS = re.compile(
    r'(?s:""".*?"""|\'\'\'.*?\'\'\'|/\*.*?\*/)|(?<!\S)(?:#|// ).*'  # comments, which are passed over
    r"|(?P<quote>[\"'`])(?P<word>(?:\\.|(?!(?P=quote)).)*)(?P=quote)|(?<![\w.])(?P<number>\d[\d_]{0,8})(?![\w.])"
)
_OWNER = re.compile(r"(?i)\b(?:\w*_)?(?:tenant|user|owner|scope|namespace|collection|partition|org|session)(?:_?id)?\b")
# A case ends up in reports, so nothing is taken that could be a secret or a person's details.
_PRIVATE_LINE = re.compile(r"(?im)^.*(secret|passw|pwd|token\b|api.?key|auth|login|credential|bearer|://).*$")
_PRIVATE_CALL = re.compile(r"(?i)\w*(connect|client)\w*\([^()]*\)")
_WORD = re.compile(r"(?:[^\W\d]|[.:/|#*%$~-]){1,24}|\d{1,3}")
_NOT_THE_SUBJECTS = (str(Path(__file__).parent.parent) + os.sep, sysconfig.get_path("stdlib"))

_sources: dict[str, Path | object] = {}
_is_left_out = ContextVar("left_out", default=False)


def forget() -> None:
    _sources.clear()
    _read.cache_clear()


def note_file(path: Path | str) -> None:
    _sources[str(path)] = Path(path)
    _read.cache_clear()


def note_code(code: object) -> None:
    """A function or a class by itself, without the rest of its file."""
    _sources[getattr(code, "__qualname__", "")] = code
    _read.cache_clear()


def note_class(kind: type) -> None:
    """The files of a class and of its bases. Call it while the subject loads, so that a seed fixes the cases."""
    for base in kind.__mro__:
        with suppress(TypeError, OSError):
            file = inspect.getfile(base)
            if "pydantic" not in file and ("site-packages" in file or not file.startswith(_NOT_THE_SUBJECTS)):
                note_file(file)


def note_modules(first: ModuleType, names: Iterable[str]) -> None:
    """A subject's module, and those of the modules that it loaded which are not installed packages."""
    files = (getattr(sys.modules.get(name), "__file__", None) for name in names)
    own = [file for file in files if file and "site-packages" not in file and not file.startswith(_NOT_THE_SUBJECTS)]
    for file in filter(None, [getattr(first, "__file__", None), *sorted(own)[:_MOST_FILES]]):
        note_file(file)


@contextmanager
def left_out() -> Iterator[None]:
    """For cases that must stay the same when the subject's source is edited."""
    token = _is_left_out.set(True)
    try:
        yield
    finally:
        _is_left_out.reset(token)


def words() -> tuple[str, ...]:
    return () if _is_left_out.get() else _read()[0]


def owner_keys() -> tuple[str, ...]:
    """Names under which it may keep whose a record is, wherever they stand: in a query, a keyword or an attribute."""
    return () if _is_left_out.get() else _read()[1]


def numbers() -> tuple[int, ...]:
    return () if _is_left_out.get() else _read()[2]


@cache
def _read() -> tuple[tuple[str, ...], tuple[str, ...], tuple[int, ...]]:
    found, owners, counts = set(), set(), set()
    for text in _texts():
        owners |= {name for name in _OWNER.findall(text) if _WORD.fullmatch(name)}
        for match in _LITERALS.finditer(_PRIVATE_CALL.sub("", _PRIVATE_LINE.sub(_emptied, text))):
            if match["word"] and _WORD.fullmatch(match["word"]) and not holds_secret(match["word"]):
                found.add(match["word"])
            # A limit may be written into a query.
            for digits in re.findall(r"(?i)limit (\d{1,9})", match[0]) or filter(None, [match["number"]]):
                counts.add(int(digits.replace("_", "")))
    return tuple(sorted(found)), tuple(sorted(owners)), tuple(sorted(count for count in counts if count > 2))


def _emptied(line: re.Match[str]) -> str:
    """The quotes of a docstring stay, or all that follows would be read inside out."""
    return "".join(re.findall(r'"""', line[0]))


def _texts() -> Iterator[str]:
    for source in _sources.values():
        with suppress(OSError, TypeError, ValueError):
            if not isinstance(source, Path):
                yield inspect.getsource(source)  # type: ignore[arg-type]
            elif source.is_file() and source.stat().st_size <= _MOST_BYTES:
                yield source.read_text("utf-8")
