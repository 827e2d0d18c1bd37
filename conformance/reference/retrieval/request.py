"""A search request, and the part of the workspace that it looks at."""

import posixpath
import re
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import product
from typing import Literal

import msgspec
import regex

from conformance.contracts.values import JsonObject
from conformance.reference.retrieval.options import Limits, parse

# Not `str.strip`, which also removes U+001C to U+001F.
_SPACE = "".join(regex.findall(r"\p{White_Space}", "".join(map(chr, range(0x3001)))))
_CLASS = re.compile(r"\[!?+.[^\]]*\]", re.DOTALL)


class Request(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    query: str
    mode: Literal["hybrid", "semantic", "bm25"] = "hybrid"
    path: str = "."
    include: str | None = None
    limit: int = 10

    def covers(self, path: str) -> bool:
        return self.under_path(path) and self.includes(path, posixpath.basename(path))

    def covers_lexically(self, path: str) -> bool:
        """As in A3S, the lexical channel tries the path below `path`, where the others try the file's name."""
        below = posixpath.basename(path) if path == self.path else path.removeprefix(f"{self.path}/")
        return self.under_path(path) and self.includes(path, below)

    def under_path(self, path: str) -> bool:
        return self.path in (".", path) or path.startswith(f"{self.path}/")

    def includes(self, *names: str) -> bool:
        return self.include is None or any(fnmatchcase(*pair) for pair in product(names, _patterns(self.include)))


def read_request(data: JsonObject, limits: Limits) -> Request:
    request = parse(data, Request, "search request")
    query, path = request.query.strip(_SPACE), posixpath.normpath(request.path)
    most = limits.max_semantic_query_bytes if request.mode == "semantic" else limits.max_query_bytes
    if not 1 <= len(query.encode()) <= most:
        raise ValueError(f"query is {len(query.encode())} bytes once trimmed; it must be 1 to {most}")
    limit = request.limit if data.get("limit") is not None else min(request.limit, limits.max_results)
    if not 1 <= limit <= limits.max_results:
        raise ValueError(f"limit is {limit}; it must be 1 to {limits.max_results}")
    if path.split("/")[0] in ("", ".."):
        raise ValueError(f"path {request.path!r} must be relative, and inside the workspace")
    if request.include is not None:
        _patterns(request.include)
    return Request(query, request.mode, path, request.include, limit)


@lru_cache(maxsize=64)
def _patterns(glob: str) -> list[str]:
    """The glob for fnmatch, which lacks only that `**/` may stand for no folder at all."""
    plain = _CLASS.sub("?", glob)
    parts = plain.split("/")
    if not parts[0] or ".." in parts:
        raise ValueError(f"include {glob!r} must be a relative glob, not empty and without a .. part")
    if "[" in plain:
        raise ValueError(f"include {glob!r} has a [ that is never closed")
    if any("**" in part and part != "**" for part in parts) or parts.count("**") > 8:
        raise ValueError(f"include {glob!r} may have ** only as a whole component, and at most 8 times")
    *folders, name = glob.split("/")
    choices = [("", "*/") if folder == "**" else (f"{folder}/",) for folder in folders]
    return ["".join(choice) + name for choice in product(*choices)]
