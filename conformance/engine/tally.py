"""Count what a suite's cases exercised and found, and draw each check's verdict from that."""

from collections import Counter

from conformance.contracts.values import Capabilities
from conformance.engine.check import Check
from conformance.engine.judge import Fault, Judgement
from conformance.engine.results import CheckResult, Finding, Verdict
from conformance.engine.suite import REFUSED


class Tally:
    def __init__(self) -> None:
        self.findings: dict[Fault, Finding] = {}
        self.unavailable: str | None = None
        self.refusal: str | None = None
        self.kit_fault: str | None = None
        self._outcomes: Counter[tuple[tuple[str, ...], frozenset[str]]] = Counter()

    def add(self, judgement: Judgement) -> None:
        judged = judgement.passed + tuple(failure.check for failure in judgement.failures)
        self._outcomes[judged, judgement.situations] += 1
        self.unavailable = self.unavailable or judgement.unavailable
        self.refusal = self.refusal or judgement.refusal
        self.kit_fault = self.kit_fault or judgement.kit_fault

    def count(self, check: str | None = None, situation: str | None = None) -> int:
        """The cases that this check judged, in which this situation arose."""
        return sum(
            count
            for (judged, situations), count in self._outcomes.items()
            if (check is None or check in judged) and (situation is None or situation in situations)
        )

    def result(self, check: Check, caps: Capabilities) -> CheckResult:
        findings = tuple(finding for (id, _), finding in sorted(self.findings.items()) if id == check.id)
        findings = tuple(sorted(findings, key=lambda finding: finding.reason is not None))  # new ones first
        arisen = {situation: self.count(check.id, situation) for situation in check.needs}
        verdict, message = self._unfailed(check, caps, arisen)
        if findings:
            verdict, message = "FAIL", findings[0].message
        examples = 0 if verdict == "NOT_CLAIMED" else self.count(check.id)
        known = bool(findings) and all(finding.reason for finding in findings)
        return CheckResult(check.id, check.level, verdict, check.rule, examples, arisen, message, None, findings, known)

    def _unfailed(self, check: Check, caps: Capabilities, arisen: dict[str, int]) -> tuple[Verdict, str]:
        if not check.claimed(caps):
            return "NOT_CLAIMED", "the subject's capabilities do not promise it"
        if check.claimed_by and not self.count(situation=check.claimed_by):
            return "NOT_CLAIMED", f"in no case: {check.claimed_by}"
        missing = [situation for situation, count in arisen.items() if not count]
        judged = self.count(check.id)
        if judged and not missing and judged > self.count(check.id, REFUSED) - arisen.get(REFUSED, 0):
            return "PASS", ""
        if self.unavailable:
            return "UNPROVEN", self.unavailable
        if judged and judged == self.count(check.id, REFUSED):
            return "UNPROVEN", "the subject refused every case" + (
                " that got this far" if judged < self.count() else ""
            )
        if not judged:
            return "UNPROVEN", "no case got as far as this check"
        return "UNPROVEN", f"it never judged a case in which {' or '.join(missing)}" + (
            f" ({self.refusal})" if self.refusal else ""
        )
