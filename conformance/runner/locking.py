"""Holding normalized reports against one subject's snapshots, and naming the snapshots that a run leaves out."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from conformance.contracts.values import Json
from conformance.contracts.wire import required_methods
from conformance.engine.check import AnyCheck
from conformance.engine.display import plural
from conformance.engine.files import shipped
from conformance.engine.results import CheckResult, Finding, Verdict
from conformance.engine.suite import snapshot_check
from conformance.reports.snapshots import Snapshots, subject_folder
from conformance.runner.saving import command
from conformance.runner.session import Session
from conformance.runner.settings import Settings
from conformance.runner.snapshot_keys import Key
from conformance.suites import all_suites, broken_suites

LEFT_OUT = "snapshots were left out"


class Lock:
    def __init__(self, session: Session, name: str, key: Key) -> None:
        self.session, self.name, self.key = session, name, key
        self.folder, self.command = _folder(session), _update_command(session.settings)
        # The user's snapshots: the only ones that are ever written.
        self.own = Snapshots(self.folder / key.folder)

    @property
    def current(self) -> Snapshots:
        others = (self.folder / self.key.earlier, shipped("snapshots") / self.folder.name / self.key.folder)
        return next((each for each in (self.own, *map(Snapshots, others)) if each.exist), self.own)

    def update(self, reports: Mapping[str, Json]) -> list[Path]:
        written = self.own.update(reports)
        self.own.remember(reports.keys() - self.key.cases)
        return written

    def result(self, check: AnyCheck, reports: Mapping[str, Json], without: Verdict) -> CheckResult:
        """`without` is the verdict if there are no snapshots yet."""
        snapshots, notes, update = self.current, self.session.notes, self.command
        if not snapshots.exist:
            return self.absent(check, without)
        if siblings := [str(folder) for folder in _stored(self.folder, self.name) if folder != snapshots.folder]:
            notes.append(f"not compared, being for other capabilities or fixtures: {', '.join(siblings)}")
        if not self.session.settings.corpus and (files := _stored(self.folder, f"{self.name}-corpus")):
            notes.append(f"not compared, since there is no --corpus: {', '.join(map(str, files))}")
        locked = self.key.cases | snapshots.remembered
        if new := [name for name in reports if name not in locked and not snapshots.path(name).exists()]:
            notes.append(f"{self.name}: no snapshot yet of {plural(len(new), 'new fixed case')}; to add: {update}")
        findings = tuple(
            Finding(name, "\n".join([*changes, f"if this is intended: {update}"]), shown=(str(snapshots.path(name)),))
            for name, report in reports.items()
            if name not in new and (changes := snapshots.changes(name, report))
        )
        message = f"{findings[0].kind}: {findings[0].message.splitlines()[0]}" if findings else ""
        compared = len(reports) - len(new)
        verdict: Verdict = "FAIL" if findings else "PASS" if compared else "UNPROVEN"
        message = message or ("" if compared else "no fixed case that has a snapshot was judged")
        return CheckResult(check.id, check.level, verdict, check.rule, compared, message=message, findings=findings)

    def absent(self, check: AnyCheck, without: Verdict) -> CheckResult:
        siblings = _stored(self.folder, self.name)
        if unused := siblings or self._of_other_subjects():
            cause = "other capabilities or inputs" if siblings else "another subject, or another spelling of it"
            way_out = f"they were written for {cause}; run as they were written, or lock this too: {self.command}"
            return _left_out(self.session, check, unused, way_out, without)
        message = f"no snapshots yet for these capabilities and inputs; to lock them: {self.command}"
        if without == "NOT_CLAIMED" and message not in self.session.notes:
            self.session.notes.append(message)
        return CheckResult(check.id, check.level, without, check.rule, message=message)

    def _of_other_subjects(self) -> list[Path]:
        # The kit's own subjects are no other spelling of a user's.
        subjects = (each for each in sorted(self.folder.parent.glob("*")) if each.name.partition("-")[0] != "reference")
        return [folder for subject in subjects for folder in _stored(subject, self.name)]


def unserved_snapshots(session: Session) -> Iterator[CheckResult]:
    """With no suite named, one that the subject has stopped serving would drop out unnoticed."""
    settings = session.settings
    if settings.suites or (settings.shard_of and settings.shard_of[0] > 1):
        return
    needs = {each.name: f"which needs {', '.join(required_methods(each.contract))}" for each in all_suites()}
    for name, cause in (needs | {name: f"since {cause}" for name, cause in broken_suites().items()}).items():
        unused = name not in session.identity.contracts and _stored(_folder(session), name)
        if unused and not session.identity.stands_for and settings.selects((check := snapshot_check(name)).id):
            way_out = f"the subject does not serve {name}, {cause}; mend that, or remove them"
            yield _left_out(session, check, unused, way_out, "NOT_CLAIMED")


def _left_out(
    session: Session, check: AnyCheck, folders: Sequence[Path], way_out: str, without: Verdict
) -> CheckResult:
    message = f"{LEFT_OUT}: {', '.join(map(str, folders))}; {way_out}"
    if session.settings.strict:
        return CheckResult(check.id, check.level, "FAIL", check.rule, message=message)
    if without == "NOT_CLAIMED":
        session.notes.append(message)
    return CheckResult(check.id, check.level, without, check.rule, message=message)


def _folder(session: Session) -> Path:
    # A subject named by an absolute path keeps its snapshots when the checkout moves.
    here = f"{Path(session.settings.cwd or '').resolve()}/"
    subject = session.identity.stands_for or session.subject.replace(here, "").replace(":./", ":")
    return Path(session.settings.snapshots, subject_folder(subject))


def _stored(subject: Path, suite: str) -> list[Path]:
    return [folder for folder in sorted(subject.glob(f"{suite}-{'[0-9a-f]' * 8}")) if Snapshots(folder).exist]


def _update_command(settings: Settings) -> str:
    """With each option that decides what is locked, or where."""
    given = ((name, getattr(settings, name)) for name in ("baseline", "corpus", "fixtures", "snapshots"))
    words = (word for name, value in given if value != getattr(Settings(), name) for word in (f"--{name}", value))
    return command(
        settings, "snapshot", "--update", *words, *(word for each in settings.window for word in ("--window", each))
    )
