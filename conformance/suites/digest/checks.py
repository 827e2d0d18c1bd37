"""The rules for a corpus digest."""

import hashlib
import re
from collections.abc import Callable, Iterable, Mapping
from itertools import permutations
from typing import Any

from conformance.contracts.values import Capabilities
from conformance.engine.check import Violation, check
from conformance.engine.display import show
from conformance.suites.digest.case import Corpus, Digests


def _utf16(path: str) -> bytes:
    return path.encode("utf-16-be")


SEVERAL = "there were several files"
CHANGED = "a byte and a name were changed"
ORDER_SHOWN = "the digest showed in which order the files were hashed"
# Orders that ports mistake for byte order, each with a key that is near enough to tell when it differs.
WRONG_ORDERS: dict[str, Callable[[str], Any]] = {
    "locale order differed": str.casefold,
    "UTF-16 order differed": _utf16,
    "path-component order differed": lambda path: path.split("/"),
}


def digest_in_order(files: Mapping[str, bytes], paths: Iterable[str]) -> str:
    return hashlib.sha256(b"".join(path.encode() + b"\0" + files[path] + b"\0" for path in paths)).hexdigest()


def byte_order(paths: Iterable[str]) -> list[str]:
    return sorted(paths, key=str.encode)


@check("digest.input-order", needs=SEVERAL)
def input_order(case: Corpus, trace: Digests, caps: Capabilities) -> None:
    """The order in which the files are given does not change the digest."""
    for other in trace.reordered:
        if other != trace.given:
            message = f"the digest is {show(trace.given)}, but {show(other)} with the files in another order"
            raise Violation(message, "order-dependent")


@check("digest.sensitive", needs=CHANGED)
def sensitive(case: Corpus, trace: Digests, caps: Capabilities) -> None:
    """Any change of a byte or of a name changes the digest."""
    for change in trace.changes:
        if change.digest == trace.given:
            raise Violation(f"the digest stayed the same after {change.description}", change.kind)


@check("digest.path-order", needs=(*WRONG_ORDERS, ORDER_SHOWN), after=input_order)
def path_order(case: Corpus, trace: Digests, caps: Capabilities) -> None:
    """Files are hashed in the order of their paths' UTF-8 bytes."""
    files = case.mapping()
    wanted = byte_order(files)
    if trace.given != digest_in_order(files, wanted):
        likely = (tuple(sorted(wanted, key=key)) for key in WRONG_ORDERS.values())
        for paths in permutations(files) if len(files) <= 6 else likely:
            if digest_in_order(files, paths) == trace.given:
                message = f"the files were hashed in the order {show(paths)}; byte order is {show(wanted)}"
                raise Violation(message, "utf-16" if list(paths) == sorted(paths, key=_utf16) else "collation")


@check("digest.formula", needs=SEVERAL, after=(path_order, sensitive))
def formula(case: Corpus, trace: Digests, caps: Capabilities) -> None:
    """The digest is the bare lower-case hex of SHA-256 over path, NUL, content, NUL for each file."""
    files = case.mapping()
    if trace.given != (wanted := digest_in_order(files, byte_order(files))):
        kind = "value" if re.fullmatch("[0-9a-f]{64}", trace.given) else "format"
        raise Violation(f'the digest is {show(trace.given)}; it must be "{wanted}"', kind)


RULES = (input_order, sensitive, path_order, formula)
