"""What a history showed: where the store departed from the contract, and which situations arose."""

from enum import Enum, auto

from msgspec import Struct


class Rule(Enum):
    ISOLATION = auto()
    READ_BACK = auto()
    OVERWRITES = auto()
    DELETES = auto()
    ADD = auto()
    REFUSALS = auto()
    COUNT = auto()
    TOP_K = auto()
    RECALL = auto()
    ORDER = auto()
    SCORES = auto()
    FILTERS = auto()
    FILTERED_SEARCH = auto()
    ENOUGH_HITS = auto()
    AGREEMENT = auto()
    LOGIC = auto()
    AFRESH = auto()
    PERSISTENCE = auto()
    THREADS = auto()


SHARED = "a collection was written while another held records"
READ_BACK = "a record was read back"
OVERWRITTEN = "a collection was searched after an overwrite"
DELETED = "a collection was searched after a delete"
ADDED = "the store has add"
ADDED_TAKEN = "a taken id was added"
WRITE_REFUSED = "a write was refused"
COUNTED = "the store has count"
COUNTED_SOME = "records were counted"
CHOSE = "a search had more records than k to choose from"
CHOSE_AMONG_MANY = "a search chose among many records"
RANKED = "hits lay at different distances"
SCORED = "hits had scores"
SCORES_RANKED = "hits with scores lay at different distances"
PASSED_OVER = "a search had to pass over a nearer record that its filter excludes"
TWO_WAYS = "the store has select or delete_where"
SPLIT_TWO_WAYS = "two methods answered a filter that split the records"
COMBINED = "a filter that split the records was compared with its parts"
REBUILT = "an answer that the contract leaves open was asked of a store built afresh"
REOPENS = "the store has reopen or second_client"
REOPENED = "a store with records was reopened"
RACED = "threads wrote and searched at once"


def split_by(operator: str) -> str:
    return f"`{operator}` split the records"


class Departure(Exception):
    def __init__(self, rule: Rule, kind: str, message: str) -> None:
        super().__init__(message)
        self.rule, self.kind = rule, kind


class Trace(Struct):
    # The first of each rule.
    departures: dict[Rule, Departure] = {}
    situations: set[str] = set()
    # What each step gave, in words that are the same for every store.
    answers: dict[str, str] = {}
    # The store's words, the first time that it refused.
    refusal: str | None = None
    # Of approximate searches among many records: how many of the nearest were wanted, and how many found.
    wanted: int = 0
    found: int = 0
