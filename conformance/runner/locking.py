"""Holding normalized reports against one subject's snapshots. A run that leaves snapshots out does not pass."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from conformance.contracts.values import Json
from conformance.contracts.wire import required_methods
from conformance.engine.check import AnyCheck
from conformance.engine.display import plural
from conformance.engine.files import shipped
from conformance.engine.judge import Tester
from conformance.engine.results import CheckResult, Finding, Verdict
from conformance.engine.suite import snapshot_check
from conformance.register import all_suites, broken_suites
from conformance.reports.changes import of_versions
from conformance.reports.snapshots import Snapshots, subject_folder
from conformance.runner import libraries
from conformance.runner.saving import command
from conformance.runner.session import Session
from conformance.runner.settings import Settings
from conformance.runner.snapshot_keys import Key
from conformance.runner.spelling import spellings


class Lock:
    def __init__(self, session: Session, name: str, key: Key) -> None:
        self.session, self.name, self.key = session, name, key
        self.folders, self.command = _folders(session), _update_command(session.settings)
        # The user's snapshots: the only ones that are ever written.
        spelt = [Snapshots(folder / key.folder) for folder in self.folders]
        self._found = next((each for each in spelt if each.exist), spelt[0])
        # Those from before a subject had its name are read, until an update writes them under that.
        self.own = spelt[0] if session.settings.name else self._found

    @property
    def candidates(self) -> list[Snapshots]:
        """This key's snapshots, or else those of every other: a `--cap` or an upgrade may have changed the key."""
        subject = self.session.identity.stands_for or self.session.settings.spec
        kits = Snapshots(shipped("snapshots") / subject_folder(subject) / self.key.folder)
        exact = [each for each in (self.own, self._found, kits) if each.exist]
        return exact[:1] or [Snapshots(folder) for folder in _stored(self.folders, self.name)]

    def update(self, reports: Mapping[str, Json]) -> list[Path]:
        written = self.own.update(reports)
        self.own.remember(reports.keys() - self.key.cases)
        return written

    def note_versions(self, tester: Tester) -> None:
        self.own.note_versions(libraries.in_use(self.session, tester, self.own.versions))

    def upgrades(self, snapshots: Snapshots) -> list[str]:
        return of_versions(was := snapshots.versions, libraries.installed(self.session, was))

    def result(
        self, check: AnyCheck, reports: Mapping[str, Json], without: Verdict, unjudged: Mapping[str, str] | None = None
    ) -> CheckResult:
        """`without` is the verdict if there are no snapshots yet. `unjudged` says why a case has no report."""
        names = {*reports, *(unjudged or ())}
        # Another key's snapshots can stand in only if they are of these cases.
        fitting = [
            each for each in self.candidates if not self._is_other(each) or self.key.cases <= each.names <= names
        ]
        if not fitting:
            return self.absent(check, without)
        changed = {each: self._changed(each, reports) for each in fitting}
        snapshots, notes = min(fitting, key=lambda each: len(changed[each])), self.session.notes
        if siblings := [str(folder) for folder in _stored(self.folders, self.name) if folder != snapshots.folder]:
            notes.append(f"not compared, being for other capabilities or fixtures: {', '.join(siblings)}")
        if not self.session.settings.corpus and (files := _stored(self.folders, f"{self.name}-corpus")):
            notes.append(f"not compared, since there is no --corpus: {', '.join(map(str, files))}")
        if new := len(reports.keys() - self._locked(snapshots)):
            notes.append(f"{self.name}: no snapshot yet of {plural(new, 'new fixed case')}; to add: {self.command}")
        findings, compared = changed[snapshots], len(reports) - new
        doubts = [why for name, why in (unjudged or {}).items() if name in snapshots.names]
        doubts += ["no fixed case that has a snapshot was judged"] * (not compared)
        verdict: Verdict = "FAIL" if findings else "UNPROVEN" if doubts else "PASS"
        message = f"{findings[0].kind}: {findings[0].message.splitlines()[0]}" if findings else "".join(doubts[:1])
        message = "; ".join([message, *self.upgrades(snapshots)]) if findings else message
        return CheckResult(check.id, check.level, verdict, check.rule, compared, message=message, findings=findings)

    def way_out(self, snapshots: Snapshots) -> str:
        """The end of a message about a difference."""
        other = (
            f"{snapshots.folder} was locked for other capabilities or inputs, or by an earlier kit\n"
            * self._is_other(snapshots)
        )
        return "".join(f"{line}\n" for line in self.upgrades(snapshots)) + f"{other}if this is intended: {self.command}"

    def absent(self, check: AnyCheck, without: Verdict) -> CheckResult:
        siblings = _stored(self.folders, self.name)
        if unused := siblings or self._of_other_subjects():
            cause = "other capabilities or inputs" if siblings else "another subject, or another spelling of it"
            way_out = f"they were written for {cause}; run as they were written, or lock this too: {self.command}"
            return _left_out(self.session, check, unused, way_out)
        message = f"no snapshots yet for these capabilities and inputs; to lock them: {self.command}"
        if without == "NOT_CLAIMED" and message not in self.session.notes:
            self.session.notes.append(message)
        return CheckResult(check.id, check.level, without, check.rule, message=message)

    def _is_other(self, snapshots: Snapshots) -> bool:
        return snapshots.folder.name != self.key.folder

    def _locked(self, snapshots: Snapshots) -> frozenset[str]:
        return self.key.cases | snapshots.remembered | snapshots.names

    def _changed(self, snapshots: Snapshots, reports: Mapping[str, Json]) -> tuple[Finding, ...]:
        locked = self._locked(snapshots)
        return tuple(
            Finding(name, "\n".join([*changes, self.way_out(snapshots)]), shown=(str(snapshots.path(name)),))
            for name, report in reports.items()
            if name in locked and (changes := snapshots.changes(name, report))
        )

    def _of_other_subjects(self) -> list[Path]:
        # The kit's own subjects are no other spelling of a user's.
        subjects = [each for each in sorted(self.folders[0].parent.glob("*")) if not _is_built_in(each)]
        # Those of the config file's subjects are in use, whatever else is tried beside them.
        if (settings := self.session.settings).name or settings.together or not settings.strict:
            specs = (each for spec in settings.others.values() for each in spellings(spec, settings))
            in_use = set(map(subject_folder, (*settings.others, *specs)))
            subjects = [each for each in subjects if each.name not in in_use]
        return [] if _is_built_in(self.folders[0]) else _stored(subjects, self.name)


def unserved_snapshots(session: Session) -> Iterator[CheckResult]:
    """With no suite named, one that the subject has stopped serving would drop out unnoticed."""
    settings = session.settings
    if settings.suites or settings.only or (settings.shard_of and settings.shard_of[0] > 1):
        return
    needs = {each.name: f"which needs {', '.join(required_methods(each.contract))}" for each in all_suites()}
    folders = _folders(session)
    for name, cause in (needs | {name: f"since {cause}" for name, cause in broken_suites().items()}).items():
        unused = name not in session.identity.contracts and _stored(folders, name)
        if unused and not session.identity.stands_for and settings.selects((check := snapshot_check(name)).id):
            way_out = f"the subject does not serve {name}, {cause}; mend that, name the suites to run, or remove them"
            yield _left_out(session, check, unused, way_out)


def _left_out(session: Session, check: AnyCheck, folders: Sequence[Path], way_out: str) -> CheckResult:
    message = f"snapshots were left out: {', '.join(map(str, folders))}; {way_out}"
    verdict: Verdict = "FAIL" if session.settings.strict else "UNPROVEN"
    return CheckResult(check.id, check.level, verdict, check.rule, message=message)


def _folders(session: Session) -> list[Path]:
    """One for each spelling of the subject."""
    settings, stands_for = session.settings, session.identity.stands_for
    subjects = [settings.name] if settings.name and not stands_for else []
    subjects += spellings(stands_for or settings.spec, settings)
    if settings.subject and not stands_for:
        # The folders of 0.1.0 are named after the subject as it was typed, with its keys and absolute paths.
        subjects += spellings(settings.subject, settings)[:1]
    return list(dict.fromkeys(Path(settings.snapshots, subject_folder(each)) for each in subjects))


def _is_built_in(subject: Path) -> bool:
    return subject.name.partition("-")[0] in ("reference", "mutant")


def _stored(subjects: Sequence[Path], suite: str) -> list[Path]:
    """In the kit's own checkout, the snapshots that it ships are no user's lock."""
    own = (each for each in subjects if each.is_dir() and each.resolve().parent != shipped("snapshots").resolve())
    folders = (folder for subject in own for folder in sorted(subject.glob(f"{suite}-{'[0-9a-f]' * 8}")))
    return [folder for folder in folders if Snapshots(folder).exist]


def _update_command(settings: Settings) -> str:
    """With each option that decides what is locked, or where."""
    given = ((name, getattr(settings, name)) for name in ("baseline", "corpus", "fixtures", "snapshots"))
    words = (word for name, value in given if value != getattr(Settings(), name) for word in (f"--{name}", value))
    return command(
        settings, "snapshot", "--update", *words, *(word for each in settings.window for word in ("--window", each))
    )
