"""The common-user matrix: nine probes for each scenario."""

from msgspec.structs import replace

from conformance.contracts.learning import SOURCE_KIND
from conformance.contracts.values import Json, JsonObject
from conformance.engine import codec
from conformance.engine.results import Verdict
from conformance.suites.learning.case import Adopt, Recall, Steps
from conformance.tiers.dsh.acceptance.manifest import Scenario, Scenarios
from conformance.tiers.dsh.asking import LANE, Asker
from conformance.tiers.messages import at
from conformance.tiers.outcome import SubjectFailed


def run_scenarios(suite: Scenarios, asker: Asker) -> JsonObject:
    return tally([{"id": one.id, "stratum": one.stratum, "probes": _probes(one, asker)} for one in suite.scenarios])


def tally(scenarios: list[JsonObject]) -> JsonObject:
    """Statuses and counts, from each probe's `expected` and `actual` alone."""
    judged: list[JsonObject] = []
    for scenario in scenarios:
        probes = [probe | {"status": status(same(probe["actual"], probe["expected"]))} for probe in scenario["probes"]]
        judged.append(scenario | {"probes": probes, "status": status(all(p["status"] == "PASS" for p in probes))})
    statuses = [probe["status"] for scenario in judged for probe in scenario["probes"]]
    return {
        "scenarioCount": len(judged),
        "passedScenarioCount": sum(scenario["status"] == "PASS" for scenario in judged),
        "probeCount": len(statuses),
        "passedProbeCount": statuses.count("PASS"),
        "overall": status(set(statuses) == {"PASS"}),
        "scenarios": judged,
    }


def status(passed: bool) -> Verdict:
    return "PASS" if passed else "FAIL"


def same(got: Json, wanted: Json) -> bool:
    """Equal as JSON: the order of keys does not matter, and a bare true is not 1."""
    return bool(got == wanted) and isinstance(got, bool) == isinstance(wanted, bool)


def text_of(message: JsonObject | None) -> str:
    blocks = at(message, "content")
    texts = (block.get("text") for block in blocks if isinstance(block, dict)) if isinstance(blocks, list) else ()
    return "\n".join(text for text in texts if isinstance(text, str))


def _probes(scenario: Scenario, asker: Asker) -> list[JsonObject]:
    item = scenario.record(scenario.profile_id, f"scenario-{scenario.id}")
    prompts, scope = scenario.prompts, scenario.scope
    identities = scope.workspace_id or "workspace-alpha", scope.session_id or "session-alpha"
    primary = Recall(prompts.primary, scenario.profile_id, *identities, LANE)
    paraphrase = replace(primary, prompt=prompts.paraphrase)
    questions = {
        "candidate-primary": (primary, 0),
        "candidate-paraphrase": (paraphrase, 0),
        "active-primary": (primary, 1),
        "active-paraphrase": (paraphrase, 1),
        "adjacent-negative": (replace(primary, prompt=prompts.adjacent_negative), 0),
        "wrong-identity": (replace(primary, **{f"{scope.level}_id": f"{scope.level}-other"}), 0),
        "explicit-override-recall": (replace(primary, prompt=prompts.explicit_override), 0),
    }
    logged = {"sourceKind": SOURCE_KIND, "itemId": item.id, "lane": LANE, "scope": codec.encode(scope)}
    expected: JsonObject = {name: count for name, (_, count) in questions.items()}
    expected |= {"delivered-statement": scenario.statement, "logged-reconstruction": logged}
    asked = [question for question, _ in questions.values()]
    actual: list[Json]
    try:
        recalls = asker.run(Steps((item, *asked[:2], Adopt(0), *asked[2:]))).recalls
        message = recalls[2].message
        found = asker.reconstruct([{"type": "user/message", "message": message}])
        ids = found.get("items")
        read = {
            "sourceKind": at(message, "source", "kind"),
            "itemId": ids[0] if ids and isinstance(ids, list) else None,
        }
        actual = [len(recall.items) for recall in recalls]
        actual += [text_of(message), read | {"lane": found.get("lane"), "scope": _given(found.get("scope"))}]
    except SubjectFailed as error:
        actual = [f"the subject {error}"] * len(expected)
    return [
        {"id": name, "expected": wanted, "actual": got}
        for (name, wanted), got in zip(expected.items(), actual, strict=True)
    ]


def _given(scope: Json) -> Json:
    return {key: value for key, value in scope.items() if value is not None} if isinstance(scope, dict) else scope
