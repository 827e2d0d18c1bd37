"""A3S Code's native Node binding, behind `bridge.mjs`. Its package is that of the current folder."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

from conformance.contracts.chunking import ChunkerCaps
from conformance.contracts.retrieval import Embed, RetrievalEngine, RetrievalSession
from conformance.contracts.values import Json, JsonObject
from conformance.engine.errors import UsageError, suggest
from conformance.register import capabilities, get_suite, overridden
from conformance.subjects.stdio.connection import Connection
from conformance.subjects.stdio.remote import Remote, connect
from conformance.subjects.subject import Subject
from conformance.suites.retrieval.presets.a3s.releases import capabilities_of
from conformance.suites.retrieval.presets.a3s.watching import Watch, quiet_seconds

LEXICAL_ENGINES = ("portable", "zvec_rust")
_BRIDGE = Path(__file__).with_name("bridge.mjs")
_CHUNKING = {"ranges": "a3s-recursive"}


def subject(lexical: str, overrides: Mapping[str, object]) -> Subject:
    if lexical not in LEXICAL_ENGINES:
        raise UsageError(f'a3s:node has no lexical engine "{lexical}"; {suggest(lexical, LEXICAL_ENGINES)}')
    strategy, quiet = _chunking_strategy(overrides), quiet_seconds()
    bridged = connect("a3s:node", ["node", str(_BRIDGE), lexical], {})
    remote = bridged.parts["retrieval"]
    assert isinstance(remote, Remote)
    parts = {"chunking": _Chunker(remote.stdio_connection, strategy), "retrieval": _Engine(remote, quiet)}
    [version] = (version for name, version in bridged.versions.items() if name.startswith("@a3s-lab/"))
    return replace(bridged, parts={**bridged.parts, **parts}, capabilities=_CHUNKING | capabilities_of(version))


def _chunking_strategy(overrides: Mapping[str, object]) -> JsonObject:
    """The chunker that the capabilities describe."""
    caps = capabilities(get_suite("chunking"), overridden(_CHUNKING, overrides))
    assert isinstance(caps, ChunkerCaps)
    if caps.ranges == "a3s-lines":
        raise UsageError("a3s:node cannot set the size of A3S's line chunker; the retrieval suite tests that one")
    if caps.ranges == "a3s-fixed":
        return {"strategy": "fixed"}
    return {"strategy": "recursive", "separators": caps.separators or None}


class _Chunker:
    def __init__(self, connection: Connection, strategy: JsonObject) -> None:
        self._connection, self._strategy = connection, strategy

    def split(self, text: str, size: int, overlap: int) -> Json:
        return self._connection.ask("chunking.split", {"text": text, "size": size, "overlap": overlap} | self._strategy)


class _Engine:
    """The bridge's sessions, with the `refresh` that A3S lacks."""

    def __init__(self, remote: RetrievalEngine, quiet: float) -> None:
        self._remote, self._quiet = remote, quiet

    def open(self, root: str, options: JsonObject, embed: Embed, /) -> RetrievalSession:
        watch = Watch(Path(root).resolve(), self._quiet)
        session = self._remote.open(root, options, embed)
        return SimpleNamespace(**vars(session) | {"refresh": lambda: watch.catch_up(session.status)})
