"""The digest suite."""

from collections.abc import Iterator

from conformance.contracts.digest import Digester
from conformance.contracts.values import Capabilities, JsonObject
from conformance.engine.calling import call, expect
from conformance.engine.display import show
from conformance.engine.files import shipped
from conformance.engine.suite import Suite, strategy_from
from conformance.suites.digest import checks
from conformance.suites.digest.case import Change, Corpus, Digests
from conformance.suites.signatures import parameters


class Digest(Suite[Corpus, Digests, Capabilities]):
    name = "digest"
    contract = Digester
    case_type = Corpus
    caps_type = Capabilities
    rules = checks.RULES
    examples = 500
    order = 2
    listing = shipped("fixtures") / "digest.json"
    reference = "conformance.reference.digest"
    strategy = strategy_from(f"{__name__}.strategies:cases")
    mutants = f"{__name__}.mutants"

    def is_method(self, function: object) -> bool:
        return parameters(function)[:1] == ["files"] or "digest" in getattr(function, "__name__", "")

    def run(self, subject: Digester, case: Corpus, caps: Capabilities) -> Digests:
        def digest(files: dict[str, bytes]) -> str:
            return expect(call(subject.digest, dict(files)), str, "digest")

        files = case.mapping()
        orders = (list(files)[::-1], checks.byte_order(files)) if len(files) > 1 else ()
        return Digests(
            digest(files),
            tuple(digest({path: files[path] for path in paths}) for paths in orders),
            tuple(Change(kind, words, digest(changed)) for kind, words, changed in _changes(case, files)),
        )

    def situations(self, case: Corpus, trace: Digests, caps: Capabilities) -> Iterator[str]:
        paths = checks.byte_order(file.path for file in case.files)
        if len(paths) > 1:
            yield checks.SEVERAL
            if trace.given == checks.digest_in_order(case.mapping(), paths):  # a wrong formula hides the order
                yield checks.ORDER_SHOWN
        if len({change.kind for change in trace.changes}) == 2:
            yield checks.CHANGED
        yield from (situation for situation, key in checks.WRONG_ORDERS.items() if sorted(paths, key=key) != paths)

    def observe(self, case: Corpus, trace: Digests, caps: Capabilities) -> JsonObject:
        return {"digest": trace.given}

    def show(self, case: Corpus) -> list[str]:
        return [f"{show(file.path)}: {show(file.content)}" for file in case.files[:20]] or ["no files"]


def _changes(case: Corpus, files: dict[str, bytes]) -> Iterator[tuple[str, str, dict[str, bytes]]]:
    if not files:
        return
    path = case.files[case.file % len(files)].path
    content = bytearray(files[path])
    if content:
        content[at := case.byte % len(content)] ^= 0x20  # changes a letter's case
        yield "content", f"byte {at} of {show(path)} changed", files | {path: bytes(content)}
    yield "content", f"a line feed was added to {show(path)}", files | {path: files[path] + b"\n"}
    for name in (path.swapcase(), f"{path}~", f"moved/{path}"):
        if not any(f"{other}/".startswith(f"{name}/") or name.startswith(f"{other}/") for other in files):
            renamed = {name if other == path else other: data for other, data in files.items()}
            yield "name", f"{show(path)} became {show(name)}", renamed


SUITE = Digest()
