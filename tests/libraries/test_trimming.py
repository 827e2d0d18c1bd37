import pytest

from conformance.contracts.messages import Said
from conformance.engine import judge
from conformance.engine.errors import UsageError
from conformance.register import capabilities
from conformance.subjects import LoadedSubject, python
from conformance.suites.trimming import SUITE
from conformance.suites.trimming.case import Conversation

pytestmark = pytest.mark.conversations

# Each preset, with the checks that its pinned release is known to fail.
FAULTS = {
    "autogen:buffered": set(),
    "autogen:head-and-tail": set(),
    "autogen:token-limited": {"tool-pairs"},
    "haystack:sliding-window": {"never-larger", "keeps"},
    "langchain:trim-first": {"parted-pairs"},
    "langchain:trim-last": {"parted-pairs"},
    "litellm:trim": {"whole", "never-larger", "budget", "system", "parted-pairs", "keeps"},
    "llama-index:trim-buffer": {"tool-pairs"},
    "llama-index:trim-memory": {"budget", "keeps"},
    "semantic-kernel:truncation": set(),
}


def test_a_share_of_the_limit_is_rounded_as_the_library_rounds_it():
    tester = LoadedSubject("llama-index:trim-memory", {}).tester("trimming")
    for words in range(60, 122):
        case = Conversation((Said("user", "a"), Said("assistant", "a"), Said("user", " ".join("a" * words))), room=3)
        assert not tester.judge(case, 60).failures


@pytest.mark.parametrize("subject", FAULTS)
@pytest.mark.usefixtures("offline")
def test_each_trimmer_keeps_to_its_baseline(kit, root, subject):
    baseline = root / "baselines/libraries" / f"{subject.replace(':', '-')}.json"
    ran = kit.quick("--subject", subject, "--baseline", baseline)
    assert ran.status == 0, ran.out
    failed = [check for check in ran.report["checks"] if check["findings"]]
    assert {check["id"].removeprefix("trimming.") for check in failed} == FAULTS[subject]
    if subject == "autogen:token-limited":  # it is quick to import
        for finding in failed[0]["findings"]:
            assert "conformance" not in finding["snippet"]
            with pytest.raises(AssertionError, match="it kept the calls"):
                exec(finding["snippet"], {"__name__": __name__})


def test_a_users_own_options_and_counter_are_read_from_the_trimmer():
    from langchain_core.messages import BaseMessage, HumanMessage, trim_messages

    def letters(message: BaseMessage) -> int:
        return len(message.content)

    def make(budget):
        return trim_messages(max_tokens=budget, token_counter=letters, include_system=True, start_on=HumanMessage)

    subject = python.adapt(make, "mine")
    caps = capabilities(SUITE, subject.capabilities)
    assert (caps.system, caps.pairs, caps.starts_on) == ("kept", "kept", ("user",))
    case = Conversation((Said("system", "ab"), Said("user", "c"), Said("user", "def")), room=2, again=True)
    judgement = judge.Tester(SUITE, caps, subject.parts["trimming"]).judge(case, 30, observe=True)
    assert (judgement.failures, judgement.observed["budget"], judgement.observed["kept"]) == ((), 5, [0, 2])


def test_a_memory_on_a_users_database_is_refused_before_anything_is_written(tmp_path):
    from llama_index.core.memory import Memory

    uri = f"sqlite+aiosqlite:///{tmp_path}/chats.db"
    with pytest.raises(UsageError, match="its database may hold your data"):
        python.adapt(lambda budget: Memory.from_defaults("ada", token_limit=budget, async_database_uri=uri), "mine")
    assert list(tmp_path.iterdir()) == []
