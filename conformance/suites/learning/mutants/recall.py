"""Recall with one fault each."""

import os
import re
from collections.abc import Sequence

from conformance.contracts.learning import IDENTITY_KEYS
from conformance.contracts.values import Json, JsonObject
from conformance.reference.learning import Recall
from conformance.reference.learning.recall import terms
from conformance.reference.learning.terms import Prompt
from conformance.suites.learning.mutants.core import part_mutant
from conformance.suites.learning.mutants.store import Lenient


@part_mutant("newest-first", "learning.recall-faithful")
class NewestFirst(Recall):
    """Returns the newest item first."""

    def select(self, items: Sequence[Json]) -> list[JsonObject]:
        return super().select(items)[::-1]


@part_mutant("recalls-candidates", "learning.candidate-withheld")
class RecallsCandidates(Recall):
    """Does not look at the lifecycle."""

    def adopted(self, item: JsonObject) -> bool:
        return True


@part_mutant("first-hit-only", "learning.adopted-recalled")
class FirstHitOnly(Recall):
    """Returns only the first item that applies."""

    def select(self, items: Sequence[Json]) -> list[JsonObject]:
        return super().select(items)[:1]


@part_mutant("override-without-boundaries", "learning.adopted-recalled")
class OverrideWithoutBoundaries(Recall):
    """Takes `pnpm` for a mention of `npm`."""

    def overridden(self, alternatives: list[str]) -> bool:
        return super().overridden(alternatives) or super().excluded(alternatives)


@part_mutant("keywords-as-words", "learning.adopted-recalled")
class KeywordsAsWords(Recall):
    """Puts a word boundary on both sides of every keyword, so `c++` never matches."""

    def has(self, keyword: str) -> bool:
        return bool(re.search(rf"\b{re.escape(keyword)}\b", self.prompt.text, re.IGNORECASE))


@part_mutant("profile-checked-at-its-level", "learning.scope-isolation")
class ProfileCheckedAtItsLevel(Recall):
    """Checks the profile only for profile-level items."""

    def owned(self, item: JsonObject) -> bool:
        return item["scope"]["level"] != "profile" or super().owned(item)


@part_mutant("identity-by-prefix", "learning.scope-isolation")
class IdentityByPrefix(Recall):
    """Takes an identity that merely starts with the item's."""

    def same(self, identity: object, callers: str | None) -> bool:
        return (callers or "").startswith(str(identity))


@part_mutant("identity-ignores-case", "learning.scope-isolation")
class IdentityIgnoresCase(Recall):
    """Compares identities without regard to case."""

    def same(self, identity: object, callers: str | None) -> bool:
        return super().same(str(identity).lower(), callers and callers.lower())


@part_mutant("ignores-stray-identity", "learning.stray-identity")
class IgnoresStrayIdentity(Recall):
    """Looks only at the identity of the scope's own level."""

    def in_scope(self, scope: JsonObject) -> bool:
        own = ("level", IDENTITY_KEYS.get(scope["level"]))
        return super().in_scope({key: value for key, value in scope.items() if key in own})


@part_mutant("ignores-keywords", "learning.neighbours")
class IgnoresKeywords(Recall):
    """Never checks keywords."""

    def triggered(self, groups: Json) -> bool:
        return True


@part_mutant("any-one-group", "learning.neighbours")
class AnyOneGroup(Recall):
    """Is content with any one keyword group."""

    def triggered(self, groups: Json) -> bool:
        return any(self.has(term) for group in groups for term in terms(group))


@part_mutant("no-word-boundaries", "learning.neighbours")
class NoWordBoundaries(Recall):
    """Finds a keyword inside a longer word."""

    def has(self, keyword: str) -> bool:
        return keyword.lower() in self.prompt.lower


@part_mutant("ignores-exclusions", "learning.exclusions")
class IgnoresExclusions(Recall):
    """Never checks exclusions."""

    def excluded(self, exclusions: list[str]) -> bool:
        return False


@part_mutant("ignores-overrides", "learning.override")
class IgnoresOverrides(Recall):
    """Never checks override terms."""

    def overridden(self, alternatives: list[str]) -> bool:
        return False


@part_mutant("override-needs-spaces", "learning.override")
class OverrideNeedsSpaces(Recall):
    """Takes CJK beside an alternative for part of the word."""

    def overridden(self, alternatives: list[str]) -> bool:
        prompt = Prompt(re.sub("[\u4e00-\u9fff](?=[A-Za-z])", "x", self.prompt.text))
        return any(map(prompt.names, alternatives))


@part_mutant("turkish-lower-case", "learning.override")
class TurkishLowerCase(Recall):
    """Lower-cases by a Turkish locale when a term is not ASCII, so `PIP源` is not `pip源`."""

    def overridden(self, alternatives: list[str]) -> bool:
        turkish = Prompt(self.prompt.text.replace("I", "ı"))
        return any((self.prompt if term.isascii() else turkish).names(term) for term in alternatives)


@part_mutant("lower-case-by-locale", "learning.locale")
class LowerCaseByLocale(TurkishLowerCase):
    """Lower-cases by the locale of its process."""

    def overridden(self, alternatives: list[str]) -> bool:
        turkish = os.environ.get("LC_ALL", "").startswith("tr")
        return super().overridden(alternatives) if turkish else Recall.overridden(self, alternatives)


@part_mutant("override-as-written", "learning.override-spelling")
class OverrideAsWritten(Recall):
    """Knows an alternative only as it is written."""

    def overridden(self, alternatives: list[str]) -> bool:
        return any(map(self.prompt.has, alternatives))


@part_mutant("trusts-term-lists", "learning.malformed-lists", store=Lenient)
class TrustsTermLists(Recall):
    """Accepts anything as a list of terms, and later iterates over it."""

    def applies(self, item: JsonObject) -> bool:
        iter(item["trigger"].get("overrideTerms", ()))
        return super().applies(item)


@part_mutant("excludes-by-letter", "learning.text-exclusion", store=Lenient)
class ExcludesByLetter(Recall):
    """Takes each letter of a string for an exclusion."""

    def applies(self, item: JsonObject) -> bool:
        exclusions = item["trigger"].get("exclusions")
        return super().applies(item) and not (isinstance(exclusions, str) and self.excluded(list(exclusions)))


@part_mutant("knows-only-real-tools", "learning.renaming")
class KnowsOnlyRealTools(Recall):
    """Honours an alternative only if it is a word that it has heard of."""

    def overridden(self, alternatives: list[str]) -> bool:
        known = re.compile(r"(?i)npm|yarn|pip|jest|prod|api|run|force|beta|node|vite|\W")
        return super().overridden([term for term in alternatives if known.search(term)])


@part_mutant("joins-identities", "learning.scope-isolation")
class JoinsIdentities(Recall):
    """Compares profile and workspace as one string, so that the line between them can move."""

    def applies(self, item: JsonObject) -> bool:
        own = item["profileId"], item["scope"].get("workspaceId")
        if item["scope"]["level"] == "workspace" and "".join(own) == f"{self.profile_id}{self.workspace_id}":
            return Recall(self.prompt, *own, self.session_id).applies(item)
        return super().applies(item)


@part_mutant("first-occurrence-only", "learning.adopted-recalled")
class FirstOccurrenceOnly(Recall):
    """Gives up on a keyword whose first occurrence is inside another word."""

    def has(self, keyword: str) -> bool:
        return Prompt(self.prompt.text[: self.prompt.lower.find(keyword.lower()) + len(keyword) + 1]).has(keyword)
