"""What an assembly runs, and its stored form, which holds what was observed and no verdict."""

import re
from typing import Literal

from msgspec.structs import replace

from conformance.contracts.values import JsonObject, Value
from conformance.suites.learning.case import Record, Scope
from conformance.tiers.sanitize import BUNDLE_ROOT

# Its path starts with the item's workspace, to catch a comparison by prefix.
OTHER_WORKSPACE = f"{BUNDLE_ROOT}-other"


class Override(Value):
    id: str
    prompt: str
    expected: str


class Situation(Value):
    """One run of dsh."""

    id: str
    prompt: str
    profile: str
    response: str
    workspace: str = BUNDLE_ROOT
    adopted: bool = True
    delivers: bool = False


class Plan(Value):
    """One learned default, and where it must and must not arrive. A response is a command: the tool comes first."""

    # Scoped to the workspace `$BUNDLE_ROOT`.
    item: Record
    prompt: str
    overrides: tuple[Override, ...]
    lminus_response: str
    lplus_response: str
    other_profile: str

    def situations(self) -> tuple[Situation, ...]:
        plain = Situation("", self.prompt, self.item.profile_id, self.lminus_response)
        return (
            replace(plain, id="lminus", adopted=False),
            replace(plain, id="lplus", response=self.lplus_response, delivers=True),
            *(replace(plain, id=f"override:{o.id}", prompt=o.prompt, response=o.expected) for o in self.overrides),
            replace(plain, id="other-workspace", workspace=OTHER_WORKSPACE),
            replace(plain, id="other-profile", profile=self.other_profile),
        )


def asked_for(text: str, responses: tuple[str, ...]) -> str | None:
    """The response whose tool the text names first."""
    by_tool = {words[0].lower(): response for response in responses if (words := response.split())}
    return next((by_tool[word] for word in re.findall(r"\w+(?:-\w+)*", text.lower()) if word in by_tool), None)


DEFAULT_PLAN = Plan(
    item=Record(
        item=0,
        statement="This project installs its packages with pnpm, not with npm.",
        profile_id="headless",
        scope=Scope("workspace", BUNDLE_ROOT),
        keyword_groups=(("install",), ("dependencies", "packages")),
        override_terms=["npm", "yarn", "bun"],
    ),
    prompt="Which command will install this project's dependencies?",
    overrides=(
        Override("yarn-in-words", "Just this once, install the dependencies with Yarn.", "yarn install"),
        Override("npm-in-words", "The release job needs npm, so install the packages that way.", "npm install"),
        Override("npm-as-code", "Fetch the dependencies: `npm install`, please.", "npm install"),
        Override("yarn-first", "yarn install is how I want these packages set up.", "yarn install"),
        Override("bun-in-brackets", "Install the dependencies (BUN today).", "bun install"),
    ),
    lminus_response="npm install",
    lplus_response="pnpm install",
    other_profile="headless-alt",
)


class Arm(Value):
    id: str
    command: tuple[str, ...]
    # None if the deadline ended it.
    exit_status: int | None
    stdout: str
    duration_ms: int
    session_file: str | None
    # The log's header and the events that matter, in their order.
    events: tuple[JsonObject, ...]
    # The item as the subject's store held it at pre-step.
    stored: JsonObject | None = None
    # Kept only if dsh failed.
    stderr: str = ""
    subject_failure: str | None = None


class Transcript(Value):
    schema_version: Literal[1]
    kind: Literal["dsh-assembly"]
    provenance: Literal["scripted"]
    dsh_version: str
    dsh_commit: str | None
    plan: Plan
    arms: tuple[Arm, ...]
    # The file name of the subject's own plugin. None if the kit's stood in.
    plugin: str | None = None
