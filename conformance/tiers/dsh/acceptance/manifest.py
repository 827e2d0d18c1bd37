"""The preregistered manifest and the common-user scenarios, in dsh-learning-bundle's formats."""

from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from conformance.contracts.values import Foreign, JsonObject, Value
from conformance.engine import codec
from conformance.engine.errors import UsageError
from conformance.engine.fixtures import find_fixtures
from conformance.engine.paths import check_path
from conformance.suites.learning.case import Record, Scope

Text = Annotated[str, Meta(pattern=r"\S")]
Layer = Literal["deterministic_replay", "stage_fixture", "end_to_end_consumer"]
Operation = Literal[
    "lifecycle",
    "scope",
    "override",
    "adjacent_negative",
    "log_reconstruction",
    "headless_candidate",
    "lminus_lplus",
    "assembled_transcript",
    "common_user_scenarios",
]
_NEEDS = {
    "lifecycle": ("item", "prompt"),
    "override": ("prompt",),
    "adjacent_negative": ("prompt",),
    "lminus_lplus": ("prompt",),
    "assembled_transcript": ("result",),
    "common_user_scenarios": ("suite",),
}


class Trigger(Foreign, rename="camel"):
    keyword_groups: Annotated[tuple[Annotated[tuple[Text, ...], Meta(min_length=1)], ...], Meta(min_length=1)]
    exclusions: tuple[str, ...] | None = None
    override_terms: tuple[str, ...] | None = None


class Item(Foreign, rename="camel"):
    statement: Text
    scope: Scope
    trigger: Trigger

    def __post_init__(self) -> None:
        if self.scope.level != "profile" and not getattr(self.scope, f"{self.scope.level}_id"):
            raise ValueError(f"a {self.scope.level} scope needs a {self.scope.level}Id")

    def record(self, profile: str, id: str | None = None) -> Record:
        lists = codec.encode(self.trigger.exclusions), codec.encode(self.trigger.override_terms)
        return Record(0, self.statement, profile, self.scope, self.trigger.keyword_groups, *lists, id)


class Case(Foreign, rename="camel"):
    id: Annotated[str, Meta(pattern=r"^\w[\w.-]{0,99}$")]
    layer: Layer
    operation: Operation
    required: bool
    expected: Annotated[JsonObject, Meta(min_length=1)]
    item: Item | None = None
    prompt: str | None = None
    result: str | None = None
    suite: str | None = None

    def __post_init__(self) -> None:
        if not self.required:
            raise ValueError("every case must be required")
        if missing := [key for key in _NEEDS.get(self.operation, ()) if not getattr(self, key)]:
            raise ValueError(f"a {self.operation} case needs {' and '.join(missing)}")
        for path in filter(None, (self.result, self.suite)):
            check_path(path)


class RetryPolicy(Foreign, rename="camel"):
    deterministic: Literal[0]
    semantic_decision: Literal[0]


class Manifest(Foreign, rename="camel"):
    schema_version: Literal[1]
    suite_id: str
    retry_policy: RetryPolicy
    cases: Annotated[tuple[Case, ...], Meta(min_length=9)]

    def __post_init__(self) -> None:
        if len({case.id for case in self.cases}) < len(self.cases):
            raise ValueError("two cases have one id")
        if all(case.operation != "lifecycle" for case in self.cases):
            raise ValueError("a lifecycle case is needed, since the other cases use its item")


class Prompts(Foreign, rename="camel"):
    primary: Text
    paraphrase: Text
    adjacent_negative: Text
    explicit_override: Text


class Scenario(Item):
    id: Text
    audience: Text
    pain: Text
    stratum: Text
    profile_id: Text
    prompts: Prompts


class Scenarios(Foreign, rename="camel"):
    schema_version: Literal[1]
    suite_id: str
    dataset_class: Literal["public_regression"]
    evaluator_revision: Literal["common-scenario-contract-v1"]
    scenarios: Annotated[tuple[Scenario, ...], Meta(min_length=8)]

    def __post_init__(self) -> None:
        distinct: dict[str, set[object]] = {
            "id": {one.id for one in self.scenarios},
            "stratum": {one.stratum for one in self.scenarios},
            "statement, trigger and prompts": {(one.statement, one.trigger, one.prompts) for one in self.scenarios},
        }
        for what, values in distinct.items():
            if len(values) < len(self.scenarios):
                raise ValueError(f"two scenarios have the same {what}")
        if len({one.scope.level for one in self.scenarios}) < 3:
            raise ValueError("the scenarios must cover the profile, workspace and session levels")


class Preregistration(Value):
    """A manifest, with the files that it names."""

    path: Path
    manifest: Manifest

    @property
    def lifecycle(self) -> tuple[Item, str]:
        """The item and prompt that the other cases borrow."""
        case = next(case for case in self.manifest.cases if case.operation == "lifecycle")
        assert case.item and case.prompt
        return case.item, case.prompt

    def locate(self, named: str) -> Path:
        """Its paths start at the project's root, above `fixtures`. In a flat folder, the name alone serves."""
        folder = self.path.resolve().parent
        places = (folder.parent / named, folder / named, folder / named.partition("/")[2], folder / Path(named).name)
        # A copy of the folder must use its own files, whatever it is called.
        ordered = sorted(places, key=lambda place: not place.is_relative_to(folder))
        return next((place for place in ordered if place.is_file()), places[0])

    def scenarios(self, case: Case) -> Scenarios:
        return codec.read(self.locate(case.suite or ""), Scenarios)


def is_manifest(data: JsonObject) -> bool:
    return {"cases", "retryPolicy"} <= data.keys() and "overall" not in data


def load(folder: Path | None) -> Preregistration:
    first, *others = find_fixtures(folder, "learning manifest", is_manifest)
    if others:
        raise UsageError(f"--fixtures {folder}: it holds two manifests, {first} and {others[0]}; name one's folder")
    return Preregistration(first, codec.read(first, Manifest))
