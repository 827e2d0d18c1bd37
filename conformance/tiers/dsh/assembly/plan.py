"""What an assembly runs: one learned default, and the situations in which it must and must not arrive."""

import re
from dataclasses import dataclass, replace

from conformance.contracts.values import Value
from conformance.suites.learning.case import Record, Scope
from conformance.tiers.sanitize import BUNDLE_ROOT

# Its path starts with the item's workspace, to catch a comparison by prefix.
OTHER_WORKSPACE = f"{BUNDLE_ROOT}-other"


class Override(Value):
    id: str
    prompt: str
    expected: str


@dataclass(frozen=True)
class Situation:
    """One run of dsh."""

    id: str
    prompt: str
    profile: str
    response: str
    workspace: str = BUNDLE_ROOT
    adopted: bool = True
    delivers: bool = False


class Plan(Value):
    """A response is a command, whose first word is the tool."""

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
