"""Snapshots of the user's own files. A file that changed is no failure; a chunker that changed is."""

# ruff: noqa: PTH118

import codecs
import hashlib
import itertools
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from conformance.contracts.values import Capabilities
from conformance.engine import codec
from conformance.engine.calling import Raised
from conformance.engine.corpus import LeftOut, corpus_text
from conformance.engine.files import write_text
from conformance.engine.redaction import known_secrets
from conformance.engine.results import CheckResult, Finding, Verdict
from conformance.engine.suite import Cleaning, TextSuite
from conformance.engine.supervisor import Supervisor
from conformance.register import get_suite
from conformance.reports.cuts import (
    FAILED,
    Cleaned,
    CorpusSnapshot,
    Deployment,
    FileCuts,
    changed_defaults,
    cuts_of,
    described,
    snapshot_text,
)
from conformance.reports.snapshots import Snapshots, suite_folder
from conformance.runner.corpus import CorpusRun
from conformance.runner.locking import Lock
from conformance.runner.session import Session, Task
from conformance.runner.snapshot_keys import Key

# The worker reads and chunks this many files for one order, since a round trip costs about as much as a small file.
_BATCH = 64
_FEW = 3
Windows = tuple[tuple[int, int], ...]


class CorpusLock:
    def __init__(self, session: Session, corpus: CorpusRun) -> None:
        self.session, self.corpus, self.run = session, corpus, corpus.run
        self.tester, name = self.run.campaign.tester, f"{self.run.name}-corpus"
        # As seen from the snapshots, the corpus is in the same place in every checkout.
        place = Path(os.path.relpath(corpus.root.resolve(), Path(session.settings.snapshots).resolve())).as_posix()
        folder = suite_folder(name, codec.encode(self.tester.caps), [place, session.settings.windows])
        self.lock = Lock(session, name, Key(folder))
        self.path = self.lock.own.path("files")
        self.files: dict[str, FileCuts] = {}
        self.unavailable: str | None = None
        self._read = cache(lambda snapshots: codec.read(snapshots.path("files"), CorpusSnapshot))
        # None while the files are cut as they were for a snapshot that holds no deployment.
        self.deployment: Deployment | None = Deployment(corpus.defaults)

    def tasks(self, *, update: bool = False) -> Iterator[Task]:
        candidates = () if update else self.lock.candidates
        if candidates and not any(self._read(each).deployment for each in candidates):
            self.deployment = None
        paths = iter(self.corpus.fates if update or self.lock.candidates else ())
        while batch := list(itertools.islice(paths, _BATCH)):
            yield partial(self._cut, batch, judge_failures=update)

    def update(self) -> list[Path]:
        if self.unavailable or all(cuts.startswith(FAILED) for file in self.files.values() for cuts in file.chunks):
            cause = self.unavailable or "the subject chunked no file"
            self.run.unproven += [f"the corpus was not locked, since {cause}"] * bool(self.files or self.unavailable)
            return []
        text = snapshot_text(self.files, self.deployment)
        written = [] if self.lock.own.holds(self.path, text) else [self.path]
        for path in written:
            write_text(path, text)
        self.lock.note_versions(self.tester)
        return written

    def compare(self, *, without: Verdict = "NOT_CLAIMED") -> None:
        """It joins the verdict on the fixed cases' snapshots."""
        check = self.tester.suite.snapshot
        if check.id not in self.run.campaign.wanted or not self.corpus.has_text:
            return
        results = [self._compared(each) for each in self.lock.candidates]
        own, notes = min(results, key=lambda each: (-each[0].examples, len(each[0].findings)), default=(None, []))
        if own and (own.examples or self.path.exists()):
            self.session.notes += notes
        else:
            own = self.lock.absent(check, without)
        other = self.run.decided[check.id]
        worse = min(own, other, key=lambda each: ("FAIL", "UNPROVEN", "PASS", "NOT_CLAIMED").index(each.verdict))
        examples, findings = own.examples + other.examples, own.findings + other.findings
        self.run.decided[check.id] = CheckResult(
            check.id, check.level, worse.verdict, check.rule, examples, message=worse.message, findings=findings
        )

    def _compared(self, snapshots: Snapshots) -> tuple[CheckResult, list[str]]:
        """With a note on the files that could not be compared."""
        check, path, update = self.tester.suite.snapshot, snapshots.path("files"), self.lock.command
        stored, notes = (locked := self._read(snapshots)).files, []
        if not self.deployment and self.corpus.defaults:
            notes.append(
                f"{path} does not hold the subject's defaults, and is compared at its own sizes; to lock them: {update}"
            )
        shared = stored.keys() & self.files.keys()
        pairs = {
            name: (stored[name], self.files[name]) for name in shared if stored[name].digest == self.files[name].digest
        }
        whole = not (self.unavailable or self.session.interrupted)
        others = {"changed": shared - pairs.keys(), "new": self.files.keys() - shared, "gone": stored.keys() - shared}
        if whole and (listed := [f"{len(names):,} {word} ({_some(names)})" for word, names in others.items() if names]):
            notes.append(f"files that are not compared: {', '.join(listed)}; to lock them as they are: {update}")
        result = partial(CheckResult, check.id, check.level, rule=check.rule, examples=len(pairs))
        causes = changed_defaults(locked.deployment, self.deployment)
        if causes or any(was != now for was, now in pairs.values()):
            lines, drawing = described(pairs, causes)
            words = "\n".join([*lines, self.lock.way_out(snapshots)])
            finding = Finding("corpus", words, None, (str(path),), drawing)
            return result(
                "FAIL", message="; ".join([lines[0], *self.lock.upgrades(snapshots)]), findings=(finding,)
            ), notes
        if self.unavailable or not pairs:
            message = self.unavailable or f"no file is as it was locked; to lock them: {update}"
            return result("UNPROVEN", message=message), notes
        return result("PASS"), notes

    def _cut(self, paths: Sequence[Path], supervisor: Supervisor, *, judge_failures: bool) -> None:
        campaign = self.run.campaign
        windows = self.corpus.windows if self.deployment else self.session.settings.windows
        if campaign.exhausted:
            self.unavailable = "the subject hung or died too often"
            return
        limit = campaign.limits.timeout * max(1, len(windows)) * (1 + sum(map(_size, paths)) / 100_000)
        # The worker may run in another folder. Strings, since making and sending a `Path` is slow.
        here = Path.cwd()
        args = (
            self.run.name,
            self.tester.caps,
            windows,
            bool(self.deployment),
            [os.path.join(here, path) for path in paths],
        )
        campaign.pace.warm(supervisor)
        answer = supervisor.call_in_worker(self.tester, _cut_files, args, limit, prepare=True)
        if answer.failures and len(paths) > 1:
            for path in paths:
                self._cut([path], supervisor, judge_failures=judge_failures)
            return
        if answer.unavailable or answer.kit_fault:
            self.unavailable = answer.unavailable or "a fault in the kit kept files from being chunked"
            campaign.tally.kit_fault = campaign.tally.kit_fault or answer.kit_fault
            return
        campaign.losses += answer.costly
        results = answer.result or [FileCuts(_digest(corpus_text(paths[0])), (FAILED + answer.failures[0].kind,))]
        for path, result in zip(paths, results, strict=True):
            if isinstance(result, str):
                self.corpus.fates[path] = result
                continue
            self.files[self.corpus.name(path)] = result
            # The checks tell a refusal from a crash, which is locked only if the baseline knows it.
            if judge_failures and any(cuts.startswith(FAILED) for cuts in result.chunks):
                self.corpus.examine(path, supervisor)
        self.run.files_done += len(paths)


def _cut_files(
    subject: Any, name: str, caps: Capabilities, windows: Windows, deployed: bool, paths: Sequence[str]
) -> list[FileCuts | str]:
    """It runs in the worker. A string says why that file is left out."""
    suite = get_suite(name)
    assert isinstance(suite, TextSuite)
    secrets = known_secrets()

    def cuts(case: Any) -> tuple[str, Cleaning | None]:
        try:
            pieces, cleaning = (
                suite.as_deployed(subject, case, caps) if deployed else (suite.pieces(subject, case, caps), None)
            )
        except Raised as error:
            return f"{FAILED}raises-{error.name}", None
        return cuts_of(pieces), cleaning

    def cut(path: Path) -> FileCuts | str:
        try:
            text = corpus_text(path, secrets)
            if not deployed and path.read_bytes().startswith(codecs.BOM_UTF8):  # such a snapshot was cut with the mark
                text = "\ufeff" + text
            made = list(map(cuts, suite.from_file(path.name, text, caps, windows)))
            first = next((cleaning for _, cleaning in made if cleaning), None)
            cleaned = Cleaned(len(text), len(text) - len(first.text), first.by_split) if first else None
            return FileCuts(_digest(text), tuple(each for each, _ in made), cleaned)
        except LeftOut as reason:
            return str(reason)

    return [cut(Path(path)) for path in paths]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]


def _size(path: Path) -> int:
    with suppress(OSError):
        return path.stat().st_size
    return 0


def _some(names: set[str]) -> str:
    return ", ".join(sorted(names)[:_FEW]) + ", …" * (len(names) > _FEW)
