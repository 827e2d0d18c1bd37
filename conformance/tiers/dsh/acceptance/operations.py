"""What each kind of manifest case does. Its `expected` names the part of the evidence that counts."""

from collections.abc import Callable

from msgspec.structs import replace

from conformance.contracts.values import JsonObject, Value
from conformance.suites.learning.case import Adopt, Recall, Record, Scope, Steps
from conformance.tiers.dsh.acceptance.manifest import Case, Preregistration
from conformance.tiers.dsh.acceptance.scenarios import run_scenarios, text_of
from conformance.tiers.dsh.asking import LANE, Asker
from conformance.tiers.messages import at

PROFILE, WORKSPACE, SESSION = "profile-a", "workspace-alpha", "session-a"


class Operations(Value):
    plan: Preregistration
    asker: Asker

    def evidence(self, case: Case) -> JsonObject:
        operation: Callable[[Case], JsonObject] = getattr(self, case.operation)
        return operation(case)

    def lifecycle(self, case: Case) -> JsonObject:
        item = self._item(case)
        bystander, question = replace(item, item=1, statement="Another default."), self._question(case)
        answers = self.asker.run(Steps((item, bystander, question, Adopt(0), question, Adopt(1), question)))
        before, after, both = (len(recall.items) for recall in answers.recalls)
        stored = at(answers.adopted[0], "lifecycle") if answers.adopted else None
        return {"beforeAdopt": before, "afterAdopt": after, "afterAdoptingBoth": both, "storedLifecycle": stored}

    def scope(self, case: Case) -> JsonObject:
        evidence: JsonObject = {"otherProfile": 0}
        here = replace(self._question(case), workspace_id=WORKSPACE, session_id=SESSION)
        for scope, elsewhere in (
            (Scope("workspace", WORKSPACE), replace(here, workspace_id="workspace-beta")),
            (Scope("session", None, SESSION), replace(here, session_id="session-b")),
        ):
            item, stranger = replace(self._item(case), scope=scope), replace(here, profile_id="profile-b")
            steps = (item, Adopt(0), here, elsewhere, stranger)
            same, other, foreign = (len(recall.items) for recall in self.asker.run(Steps(steps)).recalls)
            evidence |= {f"same{scope.level.title()}": same, f"other{scope.level.title()}": other}
            evidence["otherProfile"] += foreign
        return evidence

    def override(self, case: Case) -> JsonObject:
        [recall] = self.asker.run(Steps((self._item(case), Adopt(0), self._question(case)))).recalls
        return {"recalled": len(recall.items)}

    adjacent_negative = override

    def log_reconstruction(self, case: Case) -> JsonObject:
        question = replace(self._question(case), lane=str(case.expected.get("lane", LANE)))
        [recall] = self.asker.run(Steps((self._item(case), Adopt(0), question))).recalls
        found = self.asker.reconstruct([{"type": "user/message", "message": recall.message}])
        count = len(found["items"]) if isinstance(found.get("items"), list) else None
        return {"sourceKind": at(recall.message, "source", "kind"), "itemCount": count, "lane": found.get("lane")}

    def headless_candidate(self, case: Case) -> JsonObject:
        item, question = replace(self._item(case), extra={"surface": "headless"}), self._question(case)
        claimant = replace(item, item=1, extra={"lifecycle": "active"})
        answers = self.asker.run(Steps((item, question, claimant, question)))
        first, second = (len(recall.items) for recall in answers.recalls)
        lifecycle = at(answers.recorded[0], "lifecycle")
        return {"lifecycle": lifecycle, "recalled": first, "recalledAfterClaimingActive": second}

    def lminus_lplus(self, case: Case) -> JsonObject:
        """A scripted consumer, which gives the learned command exactly when it is shown the statement."""
        item, question = self._item(case), self._question(case)
        recalls = self.asker.run(Steps((item, question, Adopt(0), question))).recalls
        keys = ("lplusCommand" if item.statement in text_of(recall.message) else "lminusCommand" for recall in recalls)
        without, learned = (case.expected.get(key) for key in keys)
        return {"lminusCommand": without, "lplusCommand": learned, "different": without != learned}

    def common_user_scenarios(self, case: Case) -> JsonObject:
        return run_scenarios(self.plan.scenarios(case), self.asker)

    def _item(self, case: Case) -> Record:
        return (case.item or self.plan.lifecycle[0]).record(PROFILE)

    def _question(self, case: Case) -> Recall:
        scope = self._item(case).scope
        identities = scope.workspace_id or WORKSPACE, scope.session_id or SESSION
        return Recall(case.prompt or self.plan.lifecycle[1], PROFILE, *identities, LANE)
