"""Identities that a careless comparison takes for one another. A leak needs the second derived from the first."""

import re
import unicodedata
from functools import cache
from urllib.parse import quote

from hypothesis import strategies as st

from conformance.drawing import one_in
from conformance.engine import dictionary
from conformance.engine.dictionary import RESERVED

_NAMES = (
    *("a", "alice", "web", "headless", "profile-a", "team_1", "1", "café", "项目", "a.b", "a:b", "a/b", "a|b", "Ab"),
    *("0b9d1c52-7a4e-4f0b-9c55-1e6f3a7d2b48", *RESERVED[3:10]),
    # Stores cut names at 8, 32, 63 or 64 characters, fold their separators, and read them as numbers.
    *("acme", "a-b", "007", "42", "customer0001", "ada@example.com", "organization" * 6 + "1"),
    *("ann.lee@example.com", "max@example.org"),
)
_PATHS = (
    "/w",
    "/home/a/app",
    "workspace-alpha",
    "C:\\src\\app",
    "/srv/café",
    "/a b/c_d",
    "w",
    "/srv/" + "nested/" * 20 + "app",
)


def names() -> st.SearchStrategy[str]:
    """Names of profiles, sessions and users, and words that the subject's source holds."""
    return _names(dictionary.words())


@cache
def _names(own: tuple[str, ...]) -> st.SearchStrategy[str]:
    usual = st.sampled_from(_NAMES)
    return one_in(5).flatmap(lambda theirs: st.sampled_from(own) if theirs else usual) if own else usual


def workspaces() -> st.SearchStrategy[str]:
    return st.sampled_from(_PATHS)


def shifted(first: str, second: str) -> tuple[str, str]:
    """Another pair that reads the same once the two are joined into one key."""
    if cut := re.fullmatch(r"(.+)([\W_])(.+)", first):
        return cut[1], cut[3] + cut[2] + second
    return (first + second[0], second[1:]) if len(second) > 1 else (second + "b", first)


@cache
def near_misses(identity: str) -> st.SearchStrategy[str]:
    """Another identity, never empty: by either end, case, wildcard, separator, padding, normal form or escaping."""
    head, last = identity[:-1], identity[-1:]
    families = (
        (identity + "b", identity + "2", identity + "-old"),
        (head, identity[:1], identity[1:]),
        (head + "0", head + "2", "x" + identity[1:]),
        (identity.swapcase(), identity.upper(), identity.capitalize()),
        (
            head + "_",
            head + "%",
            head + "*",
            head + ".",
            head + "?",
            identity + "%",
            identity + "*",
            "_" + identity[1:],
        ),
        (identity + "/b", identity + ":b", identity + ".b", identity + "\\b", identity.rpartition("/")[0]),
        ("b" + identity, "/other/" + identity.rpartition("/")[2], "b:" + identity, "b/" + identity, "b_" + identity),
        ("0" + identity, identity.lstrip("0"), identity + ".0" * identity.isdigit(), "." + identity, "-" + identity),
        (identity + " ", " " + identity, identity + "\n", identity + "/"),
        (unicodedata.normalize("NFD", identity), head + chr(ord(last) + 0xFEE0) if "!" <= last <= "~" else ""),
        (*(re.sub(r"[\W_]", joint, identity) for joint in ("_", "-", ".", " ", "")), "other"),
        (quote(identity, safe=""), head + "".join(f"%{byte:02X}" for byte in last.encode())),
        # Something more before its first separator, or before an address's host.
        (re.sub(r"(?=[\W_])", inside, identity, count=1) for inside in ("b", "+b", ".b", ".")),
        (identity.replace("@", "+b@"), identity.replace("@", "@b"), identity.partition("@")[0]),
        RESERVED,
    )
    usable = ([other for other in family if other and other != identity] for family in families)
    return st.one_of([st.sampled_from(family) for family in usable if family])
