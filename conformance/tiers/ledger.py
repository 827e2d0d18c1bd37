"""The record of every attempt at a model sample, kept so that none is lost or taken again unseen.

Each digest covers the one before it, back to the preregistration's. They are not signatures: they show an edit, but
not a file that was written afresh.
"""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Generic, Self, TypeVar

from msgspec.structs import replace

from conformance.contracts.values import Value
from conformance.engine import codec
from conformance.engine.errors import UsageError
from conformance.engine.files import json_text, locked, write_text
from conformance.tiers.refusals import SetupError

P = TypeVar("P")
R = TypeVar("R")


class Entry(Value, Generic[R]):
    # The preregistered sample that this is an attempt at.
    slot: str
    started_at: str | None
    # None if the run ended before the attempt did.
    result: R | None
    digest: str


class Ledger(Value, Generic[P, R]):
    preregistration: P
    preregistration_digest: str
    attempts: tuple[Entry[R], ...]
    finished: bool
    # Covers the end of the chain, so that the last attempt cannot be dropped either.
    seal: str

    @classmethod
    def begin(cls, preregistration: P) -> Self:
        return cls(preregistration, digest(preregistration), (), False, "")._sealed()

    def start(self, slot: str, at: str | None) -> Self:
        return self._append(slot, at, None)

    def complete(self, result: R) -> Self:
        last = self.attempts[-1]
        if last.result is not None:
            raise ValueError("an attempt's result is never replaced")
        return replace(self, attempts=self.attempts[:-1])._append(last.slot, last.started_at, result)

    def finish(self) -> Self:
        return replace(self, finished=True)._sealed()

    def results(self, slot: str) -> list[R | None]:
        return [entry.result for entry in self.attempts if entry.slot == slot]

    @property
    def days(self) -> str:
        """When the attempts were made, in UTC; empty if that is not known."""
        days = sorted({entry.started_at[:10] for entry in self.attempts if entry.started_at})
        return " to ".join(dict.fromkeys(days[:1] + days[-1:]))

    def breaks(self) -> Iterator[str]:
        """Where the ledger is not as it was written."""
        if digest(self.preregistration) != self.preregistration_digest:
            yield "the preregistration was changed after its digest was fixed"
        before = self.preregistration_digest
        for number, entry in enumerate(self.attempts, 1):
            if entry.digest != digest([before, entry.slot, entry.started_at, entry.result]):
                yield f"the chain breaks at attempt {number}: an attempt was dropped, reordered or replaced"
                return
            before = entry.digest
        if self.seal != self._sealed().seal:
            yield "the seal does not match: the end of the ledger was dropped or changed"

    @property
    def _head(self) -> str:
        return self.attempts[-1].digest if self.attempts else self.preregistration_digest

    def _append(self, slot: str, at: str | None, result: R | None) -> Self:
        entry = Entry(slot, at, result, digest([self._head, slot, at, result]))
        return replace(self, attempts=(*self.attempts, entry))._sealed()

    def _sealed(self) -> Self:
        return replace(self, seal=digest([self._head, self.finished]))


def digest(value: object) -> str:
    text = json.dumps(codec.encode(value), sort_keys=True, separators=(",", ":"))
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"


class Recorder(Generic[P, R]):
    """A ledger on disk. `document` makes the tier's evidence file around it."""

    def __init__(self, path: Path, ledger: Ledger[P, R], document: Callable[[Ledger[P, R]], Value]) -> None:
        self.path, self._document = path, document
        self._save(ledger)

    def attempt(self, slot: str, run: Callable[[], R]) -> R:
        before = self.ledger
        self._save(before.start(slot, datetime.now(UTC).isoformat(timespec="milliseconds")))
        try:
            result = run()
        except SetupError:
            self._save(before)
            raise
        self._save(self.ledger.complete(result))
        return result

    def finish(self) -> None:
        self._save(self.ledger.finish())

    def _save(self, ledger: Ledger[P, R]) -> None:
        write_text(self.path, json_text(codec.encode(self._document(ledger))))
        self.ledger = ledger


@contextmanager
def recording(
    path: Path, preregistration: P, read: Callable[[Path], Ledger[P, R]], document: Callable[[Ledger[P, R]], Value]
) -> Iterator[Recorder[P, R]]:
    """Begin a ledger, or go on with an interrupted one. Any other file at the path is left as it is."""
    with locked(path, 0, "another run is recording to it"):
        ledger: Ledger[P, R] = _resumed(path, preregistration, read) if path.exists() else Ledger.begin(preregistration)
        new = not path.exists()
        recorder = Recorder(path, ledger, document)
        try:
            yield recorder
        except SetupError:
            if new and not recorder.ledger.attempts:
                path.resolve().unlink()  # the corrected run may name another model
            raise


def _resumed(path: Path, preregistration: P, read: Callable[[Path], Ledger[P, R]]) -> Ledger[P, R]:
    way_out = "evidence is never overwritten, so name another file with --evidence"
    try:
        ledger = read(path)
    except UsageError as error:
        raise UsageError(f"{error}; {way_out}") from None
    if broken := next(ledger.breaks(), None):
        raise UsageError(f"{path}: {broken}; {way_out}")
    if ledger.finished:
        raise UsageError(f"{path}: it holds a finished sample; {way_out}")
    if ledger.preregistration_digest != digest(preregistration):
        then, now = codec.encode(ledger.preregistration), codec.encode(preregistration)
        changed = ", ".join(key for key in then | now if then.get(key) != now.get(key))
        raise UsageError(f"{path}: its unfinished sample was preregistered with another {changed}; {way_out}")
    return ledger
