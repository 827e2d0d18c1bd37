"""`--corpus`: the same checks on the user's own files."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from conformance.engine.corpus import LeftOut, corpus_files, corpus_text
from conformance.engine.errors import UsageError
from conformance.engine.results import CorpusResult
from conformance.engine.suite import REFUSED, TextSuite
from conformance.engine.supervisor import Supervisor
from conformance.runner.session import Session, SuiteRun, Task

_JUDGED, _REFUSED, _NOT_REACHED, _UNJUDGED = "judged", "refused by the subject", "not reached", "could not be judged"


class CorpusRun:
    def __init__(self, session: Session, run: SuiteRun, root: Path) -> None:
        assert isinstance(run.campaign.tester.suite, TextSuite)
        self.suite = run.campaign.tester.suite
        self.run, self.root, self.windows = run, root, session.settings.windows
        self.fates = dict.fromkeys(corpus_files(root), _NOT_REACHED)

    def tasks(self) -> Iterator[Task]:
        return (partial(self._examine, path) for path in list(self.fates))

    def conclude(self) -> None:
        by_fate: defaultdict[str, list[str]] = defaultdict(list)
        for path, fate in self.fates.items():
            by_fate[fate].append(self._name(path))
        judged, refused, unreached = (len(by_fate.get(fate, ())) for fate in (_JUDGED, _REFUSED, _NOT_REACHED))
        left_out = {fate: tuple(paths) for fate, paths in sorted(by_fate.items()) if fate != _JUDGED}
        if not (judged or refused or unreached or _UNJUDGED in by_fate):
            found = ", ".join(f"{len(paths)} {fate}" for fate, paths in left_out.items()) or "it is empty"
            raise UsageError(f"--corpus {self.root}: no text file to judge ({found})")
        self.run.corpus = CorpusResult(judged, refused, len(self.fates) - judged - refused, left_out)
        if unreached:
            self.run.unproven.append(f"{unreached:,} of the corpus's files were not reached")
        elif unjudged := by_fate.get(_UNJUDGED):
            self.run.unproven.append(f"{len(unjudged):,} of the corpus's files {_UNJUDGED}, first {unjudged[0]}")
        elif not judged:
            self.run.unproven.append("the subject refused every file of the corpus")

    def _name(self, path: Path) -> str:
        return path.name if path == self.root else path.relative_to(self.root).as_posix()

    def _examine(self, path: Path, supervisor: Supervisor) -> None:
        campaign = self.run.campaign
        if campaign.over:
            return
        try:
            cases = self.suite.from_file(path.name, corpus_text(path), campaign.tester.caps, self.windows)
        except LeftOut as reason:
            self.fates[path] = str(reason)
            return
        with supervisor.until(campaign.limits.deadline):
            judgements = [
                campaign.examine(
                    supervisor, case, f"file {path}", name=f"file {self._name(path)}" + f" #{index + 1}" * bool(index)
                )
                for index, case in enumerate(cases)
            ]
            if any(judgement.unavailable or judgement.kit_fault for judgement in judgements):
                self.fates[path] = _UNJUDGED
            else:
                self.fates[path] = _REFUSED if any(REFUSED in each.situations for each in judgements) else _JUDGED
