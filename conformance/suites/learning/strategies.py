"""Step lists. Each question differs from an item's own in one way, so that one rule decides it."""

import re

from hypothesis import strategies as st
from msgspec.structs import replace

from conformance.drawing import one_in, pick, weighted
from conformance.drawing.hard import Palette, count, hard
from conformance.drawing.identities import names, near_misses, shifted, workspaces
from conformance.engine import dictionary
from conformance.suites.learning import prompts
from conformance.suites.learning.case import Adopt, Deliver, Recall, Record, Reopen, Scope, Steps
from conformance.suites.learning.oddities import terms_of

_MIXED_SCRIPT = re.compile(r"I[A-Z]*[^\x00-\x7f]")
_HANDLES = weighted({0: 2, 1: 1})
_LANES = st.sampled_from((None, "pre-step", "pre-step", "other"))
_LONG_ID = "5f3a9c1e-77b2-4d0a-8e41-c2d6b9f01a37"
_IDS = st.sampled_from((None, None, None, "a", "ab", "A", "1", "01", "__proto__", "é", _LONG_ID))
_STATEMENTS = st.sampled_from(
    (
        "Use pnpm.",
        "Use pnpm.",
        "先运行测试 😀",
        " Keep $& and {0} \\n\n",
        "One.\nTwo <b>&</b>.",
        "A\u2028b\r\nc\x85",
        "Say it all. " * 200,
    )
)
_KEYWORDS = st.lists(st.sampled_from(prompts.KEYWORDS), min_size=1, max_size=4, unique=True)
_ALTERNATIVES = st.lists(st.sampled_from(prompts.ALTERNATIVES), min_size=1, max_size=3) | st.lists(
    st.sampled_from(prompts.ALTERNATIVES), min_size=1, max_size=9
)
_EXCLUSIONS = st.lists(st.sampled_from(prompts.EXCLUSIONS), max_size=2)
_ODD_VALUES: dict[str, tuple[object, ...]] = {
    "extra": (
        *({"lifecycle": "active"}, {"lifecycle": "active", "adoptedAt": "2020"}, {"adoptedAt": "2020"}),
        *({"surface": "headless"}, {"surface": "manual"}),
    ),
    "override_terms": ("npm", False, {}, None, ["", None, "npm"]),
    "exclusions": ("docs", "notes", 5, None, ["", None]),
    "keyword_groups": ((), ((),), (("", "lint"),)),
    "scope": (Scope("workspace"), Scope("session", session_id="")),
    "statement": (" ",),
    "profile_id": ("",),
}
_ODD_FIELDS = st.sampled_from([{field: value} for field, values in _ODD_VALUES.items() for value in values])
_ITEM_TWISTS = weighted({"none": 10, "twin": 5, "odd": 5, "near-owner": 2, "stray": 2, "same-id": 2, "many-groups": 1})
_OTHERS = weighted({"near": 8, "word": 3, "empty": 1})
_ASIDES = weighted({"none": 9, "adopt-any": 2, "adopt-unknown": 1, "reopen": 1})
_QUESTION_TWISTS = weighted(
    {"none": 5, "identity": 7, "override": 8, "respelled": 4, "missing": 2, "embedded": 3, "exclusion": 2}
    | {"near-override": 2, "decoy-first": 1, "keyword-decoy": 1, "shifted": 3, "swapped": 1, "empty": 1}
)


def scopes() -> st.SearchStrategy[Scope]:
    return st.one_of(
        st.just(Scope("profile")),
        st.builds(Scope, st.just("workspace"), workspaces()),
        st.builds(Scope, st.just("session"), st.none(), names()),
    )


@st.composite
def step_lists(draw: st.DrawFn) -> Steps:
    palette = Palette(draw, 3)
    profile, workspace, session = (
        palette.value("learning.identity", _identity(draw, of())) for of in (names, workspaces, names)
    )
    caller = Recall("", profile, workspace, session)
    steps: list[Record | Adopt | Reopen | Recall | Deliver] = []
    items: list[Record] = []
    for _ in range(pick(draw, range(1, 5))):
        item = _item(draw, palette, caller, items)
        same_id = [other for other in items if other.id == item.id is not None]
        items.append(item)
        steps += [*(Deliver(other.item) for other in same_id), item, *(Deliver(item.item) for _ in same_id[:1])]
        if not draw(one_in(5)):
            steps.append(Adopt(item.item, draw(_HANDLES)))
        match draw(_ASIDES):
            case "adopt-any":
                steps.append(Adopt(pick(draw, items).item, draw(_HANDLES)))
            case "adopt-unknown":
                # A careless core takes the start of a long id for the whole, as git does.
                steps.append(Adopt(_LONG_ID[:8] if item.id == _LONG_ID else _other(draw, item.id)))
            case "reopen":
                steps.append(Reopen(draw(_HANDLES)))
        steps += [_question(draw, caller, pick(draw, items[::-1])) for _ in range(pick(draw, range(1, 4)))]
    if draw(one_in(6)):
        steps += _every_form(draw, caller, len(items))
    elif draw(one_in(30)):  # each item rewrites the store's file, so a thousand would take seconds
        for number in range(len(items), len(items) + count(draw, 200)):
            steps.append(replace(items[0], item=number, id=None, statement=f"Rule {number}."))
            steps += [Adopt(number)] * (number < 40)
        steps.append(_question(draw, caller, items[0], "none"))
    asked = " ".join(step.prompt or "" for step in steps if isinstance(step, Recall))
    turkish = "I" in asked and (bool(_MIXED_SCRIPT.search(asked)) or draw(one_in(8)))
    return Steps(
        tuple(steps), draw(one_in(6)), "tr_TR.UTF-8" if turkish else None, (), pick(draw, (0, 0, 0, 0, 0, 0, 0, 300))
    )


def _identity(draw: st.DrawFn, usual: st.SearchStrategy[str]) -> str:
    """An item's own may be the odd one of two, since a careless comparison often works in one direction only."""
    identity = draw(usual)
    return (_other(draw, identity) or identity) if draw(one_in(5)) else identity


def _other(draw: st.DrawFn, identity: str | None) -> str:
    """A near miss, nothing, or a word to which the core may have given a meaning."""
    match draw(_OTHERS):
        case "empty":
            return ""
        case "word":
            return pick(draw, pick(draw, (dictionary.RESERVED, dictionary.words() or dictionary.RESERVED)))
    return draw(near_misses(identity or "a"))


def _every_form(draw: st.DrawFn, caller: Recall, number: int) -> list[Record | Adopt | Recall]:
    """One hard term beside many neighbours. A question writes nothing, so it costs little."""
    term = hard(draw, "learning.override")
    item = Record(number, "Use pnpm.", caller.profile_id or "", Scope("profile"), (("setup",),), (), [term])
    forms = (*prompts.JOINED, *(draw(prompts.AROUND) for _ in range(3)))
    return [item, Adopt(number), *(replace(caller, prompt=f"setup {form.replace('{}', term)}") for form in forms)]


def _item(draw: st.DrawFn, palette: Palette, caller: Recall, earlier: list[Record]) -> Record:
    number, twist = len(earlier), draw(_ITEM_TWISTS)
    workspace, session = Scope("workspace", caller.workspace_id), Scope("session", None, caller.session_id)
    scope = pick(draw, (Scope("profile"), workspace, session))
    item_id = palette.value("learning.id", "") or draw(_IDS)
    if len(earlier) > 0 and draw(one_in(6)):
        item_id = _other(draw, earlier[-1].id) or None
    if any(other.id == item_id for other in earlier):
        item_id = None
    if twist == "twin" and earlier:
        return replace(earlier[-1], item=number, id=item_id, scope=scope, statement=draw(_STATEMENTS))
    keywords = draw(_KEYWORDS)
    keywords[0] = palette.value("learning.keyword", keywords[0])
    parts = pick(draw, range(1, min(3, len(keywords)) + 1))
    groups = tuple(tuple(keywords[start::parts]) for start in range(parts))
    lists = draw(_EXCLUSIONS), draw(_ALTERNATIVES)
    for terms, field in zip(lists, ("learning.exclusion", "learning.override"), strict=True):
        terms[:1] = [palette.value(field, term) for term in terms[:1]]
    statement = palette.value("learning.statement", draw(_STATEMENTS))
    item = Record(number, statement, caller.profile_id or "", scope, groups, *lists, item_id, {}, draw(_HANDLES))
    match twist:
        case "odd":
            return replace(item, **draw(_ODD_FIELDS))
        case "many-groups":
            return replace(item, keyword_groups=tuple((word,) for word in prompts.KEYWORDS[: pick(draw, (6, 12))]))
        case "near-owner":
            return replace(item, profile_id=_other(draw, item.profile_id))
        case "stray":
            return replace(item, scope=Scope(scope.level, caller.workspace_id, scope.session_id or caller.session_id))
        case "same-id":
            return replace(item, id=next((other.id for other in earlier if other.id), "a"))
    return item


def _question(draw: st.DrawFn, caller: Recall, item: Record, twist: str | None = None) -> Recall:
    twist = twist or draw(_QUESTION_TWISTS)
    keywords = [pick(draw, terms) for group in item.keyword_groups if (terms := terms_of(group))]
    alternative = pick(draw, terms_of(item.override_terms) or ["npm"])
    question = replace(caller, profile_id=item.profile_id, lane=draw(_LANES), handle=draw(_HANDLES))
    more: list[str] = []
    match twist:
        case "identity":
            named = [field for field in ("workspace_id", "session_id") if getattr(item.scope, field)]
            field = pick(draw, ("profile_id", "workspace_id", "session_id", *named, *named))
            other = None if draw(one_in(8)) else _other(draw, getattr(question, field))
            question = replace(question, **{field: other})
        case "shifted":
            field = "session_id" if item.scope.level == "session" else "workspace_id"
            profile, identity = shifted(item.profile_id, getattr(question, field))
            question = replace(question, profile_id=profile, **{field: identity})
        case "swapped":
            question = replace(question, workspace_id=question.session_id, session_id=question.workspace_id)
        case "keyword-decoy" if keywords:
            keywords[0] = f"un{keywords[0]} or {keywords[0]}"
        case "override":
            more = [draw(prompts.written(alternative, joined=True))]
        case "respelled":
            more = [draw(prompts.respelled(alternative))]
        case "near-override":
            more = [draw(prompts.embedded(alternative))]
        case "decoy-first":
            more = [f"p{alternative} or {draw(prompts.written(alternative))}"]
        case "exclusion":
            more = [draw(prompts.written(pick(draw, terms_of(item.exclusions) or ["docs"])))]
        case "missing" | "embedded" if keywords:
            dropped = keywords.pop(pick(draw, range(len(keywords))))
            more = [draw(prompts.embedded(dropped))] if twist == "embedded" else []
        case "empty":
            return replace(question, prompt=pick(draw, ("", None, " ")))
    if item.scope == Scope("workspace"):  # two missing identities must not count as equal
        question = replace(question, workspace_id=None)
    if keywords and twist in ("none", "near-override"):
        keywords[-1] = draw(prompts.written(keywords[-1]))
    return replace(question, prompt=draw(prompts.prompts(keywords + more)))
