import asyncio
import sys
from itertools import groupby
from types import SimpleNamespace

import pytest

from conformance.contracts.messages import Said, ToolCall
from conformance.engine import codec, judge
from conformance.engine.errors import UsageError
from conformance.engine.judge import Judgement
from conformance.engine.search import Search, search
from conformance.reference.trimming import WindowTrimmer, approximate_tokens
from conformance.subjects import python, resolve
from conformance.suites.trimming import SUITE
from conformance.suites.trimming.case import Conversation

CALL = Said("assistant", None, calls=(ToolCall("c", "search"),))
PAIR = (Said("user", "a"), CALL, Said("tool", "b", answers="c"), Said("assistant", "d"))
size = approximate_tokens


@pytest.fixture(scope="module")
def cases():
    drawn, caps = [], SUITE.capabilities({})
    order = Search("trimming", 1, 100, 60, frozenset(), frozenset())
    search(SUITE.strategy(caps), order, lambda case, _: drawn.append(case) or Judgement())
    return [*SUITE.fixed(caps, None).values(), *(case for case in drawn if len(case.messages) < 60)]


def judged(trim, case, count=size, observe=False, **declared):
    subject = SimpleNamespace(trim=trim, count_tokens=count)
    judgement = judge.Tester(SUITE, SUITE.capabilities(declared), subject).judge(case, 30, observe=observe)
    assert not judgement.kit_fault, judgement.kit_fault
    return judgement


def faults(judgement):
    return {(failure.check.removeprefix("trimming."), failure.kind) for failure in judgement.failures}


def window(messages, budget):
    return WindowTrimmer().trim(messages, budget)


def starts(messages, *roles):
    return [index for index, each in enumerate(messages) if each["role"] in (roles or ("system", "user", "assistant"))]


def keeping(messages, budget, protected, *roles):
    """The longest tail that fits beside the protected messages."""
    tails = (
        [each for at, each in enumerate(messages) if at >= start or at in protected]
        for start in starts(messages, *roles)
    )
    return next((tail for tail in tails if size(tail) <= budget), [messages[at] for at in sorted(protected)])


def lead(messages):
    return {0} & set(starts(messages, "system"))


def all_systems(messages, budget):
    return keeping(messages, budget, set(starts(messages, "system")))


def with_the_question(messages, budget):
    protected = lead(messages) | set(starts(messages, "user")[-1:])
    return keeping(
        messages, budget, protected if size([messages[at] for at in protected]) <= budget else lead(messages)
    )


def from_a_user(messages, budget):
    return keeping(messages, budget, lead(messages), "user")


def up_to_a_user(messages, budget):
    return window(messages[: max([*starts(messages, "user", "tool"), *lead(messages), -1]) + 1], budget)


def with_the_newest(messages, budget):
    return keeping(messages, budget, lead(messages) | set(range(max(starts(messages), default=0), len(messages))))


def oldest_turns(messages, budget):
    heads = (messages[:end] for end in reversed([*starts(messages, "user")[1:], len(messages)]))
    return next((head for head in heads if size(head) <= budget), messages[: len(lead(messages))])


def both_ends(messages, budget):
    head = [*starts(messages, "user")[1:], len(messages)][0]
    return keeping(messages, budget, set(range(head))) if size(messages[:head]) <= budget else window(messages, budget)


def noting(messages, budget):
    kept, note = window(messages, budget), {"role": "system", "content": "Some messages were left out."}
    noted = [*kept[: len(lead(messages))], note, *kept[len(lead(messages)) :]]
    return noted if kept != messages and size(noted) <= budget else kept


def shortening(messages, budget):
    def cut(each):
        long = each["role"] != "system" and isinstance(each["content"], str) and len(each["content"]) > 20
        return each | {"content": each["content"][:5] + " [cut]"} if long else each

    return window(messages if size(messages) <= budget else list(map(cut, messages)), budget)


def merging(messages, budget):
    def key(each):
        return each["role"] if each.keys() == {"role", "content"} and isinstance(each["content"], str) else id(each)

    runs = [list(run) for _, run in groupby(window(messages, budget), key)]
    return [run[0] | {"content": "\n\n".join(each["content"] for each in run)} if run[1:] else run[0] for run in runs]


async def refusing(messages, budget):
    await asyncio.sleep(0)
    if not budget or size(kept := window(messages, budget)) > budget:
        raise ValueError("no room")
    return (each | {"id": 1} for each in kept)


LAWFUL = [
    (all_systems, {}),
    (with_the_question, {}),
    (refusing, {}),
    (from_a_user, {"starts_on": "user"}),
    (up_to_a_user, {"ends_on": "user,tool"}),
    (with_the_newest, {"protects": "newest"}),
    (oldest_turns, {"keeps": "oldest"}),
    (both_ends, {"keeps": "ends"}),
    (noting, {"rewrites": "notes"}),
    (shortening, {"rewrites": "shortens"}),
    (merging, {"rewrites": "merges"}),
    (lambda *given: noting(shortening(*given), given[1]), {"rewrites": "notes,shortens,merges"}),
]


@pytest.mark.parametrize(("trim", "declared"), LAWFUL)
def test_a_lawful_trimmer_passes_and_needs_what_it_declares(cases, trim, declared):
    for case in cases:
        judgement = judged(trim, case, **declared)
        assert not judgement.failures, "\n".join(
            SUITE.show_failure(case, judged(trim, case, observe=True, **declared).observed)
        )
    if len(declared) == 1 and "," not in declared.get("rewrites", ""):
        advice = "--cap {}={}".format(*next(iter(declared.items())))
        failures = (failure for case in cases for failure in judged(trim, case, observe=True).failures)
        assert any(failure.message.endswith(advice) for failure in failures)


@pytest.mark.parametrize(
    ("trim", "declared", "fault"),
    [
        (lambda *given: window(*given)[::-1], {"rewrites": "notes,shortens,merges"}, ("order", "reordered")),
        (lambda *given: window(*given) * 2, {"rewrites": "notes,shortens,merges"}, ("order", "repeated")),
        (
            lambda messages, _: [each | {"content": "x" * 99} for each in messages],
            {"rewrites": "shortens"},
            ("order", "changed"),
        ),
        (lambda messages, _: shortening(messages, size(messages) - 1), {"rewrites": "shortens"}, ("whole", "cut")),
        (window, {"keeps": "ends"}, ("keeps", "oldest")),
        (oldest_turns, {"keeps": "ends"}, ("keeps", "newest")),
        (window, {"keeps": "oldest"}, ("keeps", "oldest")),
        (lambda messages, budget: oldest_turns(messages, budget - 9), {"keeps": "oldest"}, ("fill", "short")),
        (both_ends, {}, ("fill", "gap")),
        (lambda messages, budget: messages, {"protects": "turn"}, ("budget", "uncut")),
    ],
)
def test_a_capability_excuses_no_more_than_it_says(cases, trim, declared, fault):
    assert any(fault in faults(judged(trim, case, **declared)) for case in cases)


def test_only_a_budget_without_room_for_the_last_turn_may_be_refused():
    def refuses(messages, budget):
        raise ValueError("too long")

    assert judged(refuses, Conversation(PAIR, 3)).refusal == judged(refuses, Conversation(())).refusal is not None
    assert faults(judged(refuses, Conversation(PAIR, 4))) == {("no-crash", "raises-ValueError")}


@pytest.mark.parametrize(("reply", "count"), [(None, 1), (["text"], 1), ([{}], 1), ([], None), ([], -1), ([], True)])
def test_a_malformed_reply_or_count_is_a_crash(reply, count):
    assert faults(judged(lambda *_: reply, Conversation(PAIR, 2), lambda _: count)) == {("no-crash", "malformed")}


def test_a_trimmer_that_remembers_an_earlier_call_fails_in_one_case():
    cache = {}
    judgement = judged(
        lambda *given: cache.setdefault(len(given[0]), window(*given)), Conversation(PAIR, 4, again=True)
    )
    assert faults(judgement) == {("order", "changed")}


@pytest.mark.parametrize("messages", [PAIR[2:], (CALL, PAIR[0]), (*PAIR, *PAIR), (Said("user", None),)])
def test_a_case_that_no_chat_api_would_take_is_refused(messages):
    with pytest.raises(UsageError, match=r"tool call|chat API"):
        codec.decode({"messages": codec.encode(messages)}, Conversation, "case")


def test_a_lone_function_fails_with_a_small_drawn_case(kit):
    kit.write("mine.py", "def recent(history, limit):\n    return history[-limit:] if limit else []\n")
    ran = kit.quick("--subject", "py:mine.py:recent", "-k", "tool-pairs")
    assert (ran.status, len(ran.case("trimming.tool-pairs")["messages"])) == (1, 2)
    drawn = [line.split()[:2] for line in ran.out.splitlines()]
    edge = drawn.index(["--------", "the"])
    assert (drawn[edge - 1], drawn[edge + 1]) == (["dropped", "assistant"], ["kept", "tool"])
    assert "budget=1  messages: 2 given, 1 returned" in ran.out and "--cap pairs=any" in ran.out


def test_a_function_of_the_budget_must_make_a_known_trimmer():
    with pytest.raises(UsageError, match="it returned a list; a function of the budget must"):
        python.adapt(lambda budget: [], "mine", ["trimming"])


def test_a_counter_that_is_misspelt_on_stdio_is_refused(kit):
    hello = {"protocolVersion": 1, "contracts": ["trimming"], "optionalMethods": ["trimming.countTokens"]}
    reply = f"{{'jsonrpc': '2.0', 'id': json.loads(input())['id'], 'result': {hello}}}"
    path = kit.write("mine.py", f"import json\nprint(json.dumps({reply}), flush=True)\n")
    with pytest.raises(UsageError, match=r'the method is "trimming\.count_tokens"'):
        resolve(f'cmd:"{sys.executable}" "{path}"', {})
