"""A naive model of a search request's `path`, `include` and `limit`."""

import re
from fnmatch import fnmatchcase

from conformance.contracts.retrieval import MAX_LIMIT
from conformance.suites.retrieval.case import Search

_PLAIN_PATH = re.compile(r"\.|(?!\.\.?(/|$))[^/\\\0\s]+(/(?!\.\.?(/|$))[^/\\\0\s]+)*")
_PLAIN_GLOB = re.compile(r"(\*\*/)?(?!/)([\w./?-]|\*(?!\*)|\[!?\w+\]|/\*\*(?=/))+")


def bad(search: Search) -> str | None:
    """Why the contract makes this request an error, if it does."""
    if not search.query.strip(" \t\n"):
        return "blank-query"
    if search.limit is not None and not 1 <= search.limit <= MAX_LIMIT:
        return "limit"
    paths = (path for path in (search.path, search.include) if path)
    return "escapes" if any(path.startswith(("/", "../")) or path == ".." for path in paths) else None


def plain(search: Search, paths: list[str]) -> bool:
    """No engine has a reason to refuse this request."""
    return (
        not bad(search)
        and bool(search.query.strip())
        and len(search.query.encode(errors="replace")) <= 2048
        and (search.path is None or bool(_PLAIN_PATH.fullmatch(search.path)))
        and (search.path in (None, ".") or any(under(search, path) for path in paths))
        and (search.include is None or bool(_PLAIN_GLOB.fullmatch(search.include) and ".." not in search.include))
    )


def under(search: Search, path: str) -> bool:
    return search.path in (None, ".") or f"{path}/".startswith(f"{search.path}/")


def included(search: Search, path: str, *, surely: bool) -> bool:
    """Some channels try the glob on the file's name, and some on its path below `path`."""
    if search.include is None:
        return True
    patterns = {search.include, search.include.removeprefix("**/"), search.include.replace("/**/", "/")}
    forms = (path, path.rpartition("/")[2], path.removeprefix(f"{search.path}/"))
    whole, name, below = (any(fnmatchcase(form, pattern) for pattern in patterns) for form in forms)
    return whole or (name and below if surely else name or below)
