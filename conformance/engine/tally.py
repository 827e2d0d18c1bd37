"""Count what a suite's cases exercised and found, and draw each check's verdict from that."""

from collections import Counter

from msgspec.structs import replace

from conformance.contracts.values import Capabilities
from conformance.engine.check import AnyCheck
from conformance.engine.display import plural
from conformance.engine.judge import Fault, Judgement, Outcome
from conformance.engine.results import CheckResult, Finding, Verdict
from conformance.engine.suite import REFUSED

# A subject may be unable to run an odd case now and then. Past this share, too much went untested.
_MOST_UNAVAILABLE = 0.1
# A check's hint is given once it has failed on at least this many cases, and this share of those that it judged.
_HINT_CASES, _HINT_SHARE = 8, 0.6


class Tally:
    def __init__(self) -> None:
        self.findings: dict[Fault, Finding] = {}
        self.outcomes: Counter[Outcome] = Counter()
        self.failures: Counter[Fault] = Counter()
        self.unavailable: str | None = None
        self.refusal: str | None = None
        self.kit_fault: str | None = None
        self._judged: Counter[tuple[tuple[str, ...], frozenset[str]]] = Counter()
        self._silenced: Counter[tuple[tuple[tuple[str, str], ...], frozenset[str]]] = Counter()
        self._skipped: Counter[tuple[str, str]] = Counter()
        self._crashes: Counter[str] = Counter()

    def add(self, judgement: Judgement) -> None:
        self.outcomes[judgement.outcome] += 1
        self.failures.update(failure.fault for failure in judgement.failures)
        self._judged[judgement.judged, judgement.situations] += 1
        self._silenced[judgement.silenced, judgement.situations] += 1
        self._skipped.update(judgement.skipped)
        if judgement.outcome == "crashed":
            self._crashes.update(judgement.judged)
        self.unavailable = self.unavailable or judgement.unavailable
        self.refusal = self.refusal or judgement.refusal
        self.kit_fault = self.kit_fault or judgement.kit_fault

    def count(self, check: str | None = None, situation: str | None = None) -> int:
        """The cases that this check judged, in which this situation arose."""
        return sum(
            count
            for (judged, situations), count in self._judged.items()
            if (check is None or check in judged) and (situation is None or situation in situations)
        )

    @property
    def situations(self) -> Counter[str]:
        counts = Counter[str]()
        for (_, situations), count in self._judged.items():
            counts.update(dict.fromkeys(situations, count))
        return counts

    def result(self, check: AnyCheck, caps: Capabilities) -> CheckResult:
        own = (
            replace(found, cases=self.failures[fault]) for fault, found in self.findings.items() if fault[0] == check.id
        )
        findings = tuple(sorted(own, key=lambda finding: (finding.reason is not None, finding.kind)))  # new ones first
        arisen = {situation: self.count(check.id, situation) for situation in check.needed(caps)}
        verdict, message = self._unfailed(check, caps, arisen)
        if findings:
            findings = (self._with_hint(check, findings[0]), *findings[1:])
            verdict, message = "FAIL", findings[0].message
        examples = 0 if verdict == "NOT_CLAIMED" else self.count(check.id)
        known = bool(findings) and all(finding.reason for finding in findings)
        return CheckResult(check.id, check.level, verdict, check.rule, examples, arisen, message, None, findings, known)

    def _with_hint(self, check: AnyCheck, finding: Finding) -> Finding:
        failed = sum(count for (id, _), count in self.failures.items() if id == check.id)
        judged = self.count(check.id) - self.count(check.id, REFUSED)
        if not check.hint or failed < max(_HINT_CASES, _HINT_SHARE * judged):
            return finding
        return replace(finding, message=f"{finding.message}; it fails on most cases, so {check.hint}")

    def _unfailed(self, check: AnyCheck, caps: Capabilities, arisen: dict[str, int]) -> tuple[Verdict, str]:
        if not check.claimed(caps):
            return "NOT_CLAIMED", "the subject's capabilities do not promise it"
        # Only a case that was judged can show that the subject does not claim it.
        if check.claimed_by and self.outcomes["judged"] and not self.count(situation=check.claimed_by):
            return "NOT_CLAIMED", f"it applies only if {check.claimed_by}"
        missing = [situation for situation, count in arisen.items() if not count]
        judged, refused = self.count(check.id), self.count(check.id, REFUSED)
        skipped = {reason: count for (id, reason), count in self._skipped.items() if id == check.id}
        lost, reason = self.outcomes["unavailable"] + sum(skipped.values()), next(iter(skipped), self.unavailable)
        proven = not missing and judged > refused - arisen.get(REFUSED, 0)
        if reason and lost > (_MOST_UNAVAILABLE * self.count() if proven else 0):
            return "UNPROVEN", f"{lost:,} of {plural(self.count(), 'case')} could not be judged: {reason}"
        return ("PASS", "") if proven else ("UNPROVEN", self._why_not(check, caps, missing, judged, refused))

    def _why_not(self, check: AnyCheck, caps: Capabilities, missing: list[str], judged: int, refused: int) -> str:
        for situation in missing or [""]:
            if causes := self._silencers(check.id, situation):
                return f"not checked: {causes} failed first on every case" + f" in which {situation}" * bool(situation)
        if self.unavailable:
            return self.unavailable
        crashes = " and ".join(f"{id} failed first on {plural(count, 'case')}" for id, count in self._crashes.items())
        if not judged:
            return f"not checked: {crashes or 'no case got as far as this check'}"
        if judged == refused:
            return "the subject refused every case" + " that got this far" * (judged < self.count())
        words = [f"it never judged a case in which {' or '.join(missing)}"]
        words += [crashes] * bool(crashes) + [f"the subject refused some with {self.refusal}"] * bool(self.refusal)
        return "; ".join(words + check.advice(caps, missing))

    def _silencers(self, check: str, situation: str) -> str:
        causes = {
            cause
            for silenced, situations in self._silenced
            for id, cause in silenced
            if id == check and (not situation or situation in situations)
        }
        return " or ".join(sorted(causes))
