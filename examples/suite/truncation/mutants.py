from conformance import mutant
from truncation.reference import truncate


@mutant("truncation-newest-first", "truncation.order")
class NewestFirst:
    """Collects from the end, and does not turn the list round again."""

    def truncate(self, messages, budget):
        return truncate(messages, budget)[::-1]


@mutant("truncation-drops-system", "truncation.keeps")
class DropsSystem:
    """Takes the system message for the oldest turn."""

    def truncate(self, messages, budget):
        kept = truncate(messages, budget)
        return kept if kept == messages else [each for each in kept if each["role"] != "system"]


@mutant("truncation-by-message", "truncation.tool-pairs")
class ByMessage:
    """Cuts before any message, a tool's result too."""

    def truncate(self, messages, budget):
        return truncate(messages, budget, starts=("user", "assistant", "call", "result"))


@mutant("truncation-free-system", "truncation.budget")
class FreeSystem:
    """Does not count the system message."""

    def truncate(self, messages, budget):
        return truncate(messages, budget + sum(len(each["text"]) for each in messages if each["role"] == "system"))
