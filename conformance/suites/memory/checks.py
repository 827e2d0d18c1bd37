"""The rules for a scoped memory, and the situations that they need."""

from conformance.stateful.model import REOPENED, REOPENS
from conformance.stateful.trace import rule

READ_BESIDE = "a scope was read beside another that held items"
CHANGED_BESIDE = "a scope was changed beside another that held items"
CLAIMED = "a write was accepted whose metadata named another scope"
OVERWRITTEN = "an item was overwritten"
CLEARED_MANY = "a scope of over 100 items was cleared"
SOUGHT_GONE = "a text that is gone was searched for"
SOUGHT_CURRENT = "a current text was searched for"
SOUGHT_WORD = "one word of a longer text was searched for"
RANKED = "each of three texts in one scope was searched for"
STARRED = "the scope * was used beside another"
LISTS_SCOPES = "the store has list_scopes"
UNWRITTEN = "scopes were listed after one was only read"
TAMPERED = "a value was changed after the store had returned it"
RESCORED = "an edited store's scores were compared with a new one's"
LISTED_SEVERAL = "a scope listed several items that were written once"
FILTERS = "the store has list_where, search_where or delete_where"
FILTERED = "a filter took some of a scope's items and not others"
ASKED_STORED = "a filter asked for a stored value that is no plain word"
PAGES = "the store has list_page"
PAGED = "a scope was read in several pages"
EMBEDS = "the kit supplies the store's embedder"
EMBEDDER_FAILED = "an item was written while the embedder failed"
GAVE_DICT = "a call was given options or a filter"

RULES = (
    read_isolation := rule(
        "memory.read-isolation",
        "No get, list or search gives an item or the metadata of another scope, however near its name is.",
        needs=READ_BESIDE,
    ),
    write_isolation := rule(
        "memory.write-isolation",
        "No put, update, delete or clear changes or removes an item of another scope.",
        needs=CHANGED_BESIDE,
    ),
    no_move := rule(
        "memory.no-move",
        "Nothing that a caller passes, such as a `user_id` in the metadata, puts an item into another scope.",
        needs=CLAIMED,
        unless={CLAIMED: ("owner_metadata", "refused")},
    ),
    keeps := rule(
        "memory.keeps",
        "`get` and `list` give each of a scope's items once, with the text that was last written. Metadata that they "
        "give is unchanged.",
        needs=OVERWRITTEN,
    ),
    deletes := rule(
        "memory.deletes", "`delete` and `clear` are complete, however many items the scope holds.", needs=CLEARED_MANY
    ),
    search_current := rule(
        "memory.search-current",
        "Search never gives a text that was overwritten or deleted, nor finds an item by such a text.",
        needs=SOUGHT_GONE,
    ),
    search_finds := rule(
        "memory.search-finds",
        "A search for an item's whole text finds it, and once, unless it was written with `index: false`.",
        needs=SOUGHT_CURRENT,
    ),
    search_words := rule(
        "memory.search-words",
        "Under `finds=words`, one word of a text finds it, also next to punctuation or to a script without spaces.",
        needs=SOUGHT_WORD,
        claimed=lambda caps: caps.finds == "words",
    ),
    search_order := rule(
        "memory.search-order",
        "A search for an item's whole text gives it before items that have no word of that text, and does not always "
        "give it last.",
        needs=RANKED,
        claimed=lambda caps: caps.search_order == "relevance",
    ),
    wildcard := rule(
        "memory.wildcard", "The scope `*` is refused, or is a name like any other.", level="should", needs=STARRED
    ),
    persistence := rule(
        "memory.persistence",
        "After `reopen`, each scope lists just what it did before.",
        needs=REOPENED,
        claimed_by=REOPENS,
    ),
    own_copies := rule(
        "memory.own-copies",
        "Changing a dict that the store returned, or was given, does not change the store.",
        level="should",
        needs=TAMPERED,
    ),
    as_rebuilt := rule(
        "memory.as-rebuilt",
        "After updates and deletes, hits score as in a new store with the same items. It is tried on hits that have a "
        "`score`.",
        level="should",
        needs=RESCORED,
        claimed_by=RESCORED,
    ),
    scope_list := rule(
        "memory.scope-list",
        "`list_scopes` gives each scope that holds an item, and none that was only read.",
        level="should",
        needs=UNWRITTEN,
        claimed_by=LISTS_SCOPES,
    ),
    filters := rule(
        "memory.filters",
        "`list_where`, `search_where` and `delete_where` take just the items whose metadata has the filter's value.",
        needs=FILTERED,
        claimed_by=FILTERS,
    ),
    filter_values := rule(
        "memory.filter-values",
        "Under `filter_values=any`, no filter is refused for a value that an item has.",
        level="should",
        needs=ASKED_STORED,
        claimed=lambda caps: caps.filter_values == "any",
    ),
    paging := rule(
        "memory.paging",
        "The pages of `list_page` give each of a scope's items once, and all but the last are full.",
        needs=PAGED,
        claimed_by=PAGES,
    ),
    failed_write := rule(
        "memory.failed-write",
        "If the embedder fails, a write raises or is whole. The item is as it was or as it was written, and is found.",
        needs=EMBEDDER_FAILED,
        claimed_by=EMBEDS,
    ),
    arguments := rule(
        "memory.arguments", "No call changes the options, metadata or filter that it is given.", needs=GAVE_DICT
    ),
    list_order := rule(
        "memory.list-order",
        "Under `list_order=written`, `list` gives a scope's items in the order in which they were put. One that was "
        "overwritten or updated may stand anywhere.",
        needs=LISTED_SEVERAL,
        claimed=lambda caps: caps.list_order == "written",
    ),
)
