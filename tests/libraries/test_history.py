import json
import subprocess
import sys
from contextlib import closing

import pytest

from conformance.engine import codec
from conformance.engine.suite import RACE_TRIES
from conformance.subjects import LoadedSubject
from conformance.suites.history import SUITE
from conformance.suites.history.case import Steps

pytestmark = pytest.mark.conversations

PRESETS = {
    "langchain": ("sql", "file"),
    "llama-index": ("memory", "chat-store", "sql-chat-store"),
    "openai-agents": ("sqlite", "advanced", "sqlalchemy", "postgres"),
    "adk": ("sessions", "sqlite", "database"),
}
# A user's own classes. Each has a fault that the kit must see through the library's interface.
MINE = {
    "langchain": """
        from langchain_core.chat_history import BaseChatMessageHistory

        class Mine(BaseChatMessageHistory):
            def __init__(self, session_id):
                self.messages = []
            def add_message(self, message):
                self.messages.append(message)
            async def aadd_messages(self, messages):
                self.messages += messages[:1]
            def clear(self):
                self.messages = []
    """,
    "llama-index": """
        from llama_index.core.storage.chat_store import SimpleChatStore

        class Mine(SimpleChatStore):
            def add_message(self, key, message):
                super().add_message(key, type(message)(role=message.role, content=message.content))
    """,
    "openai-agents": """
        class Session:
            async def add_items(self, items):
                self.items += [item for item in items if "role" in item]
            async def get_items(self, limit=None):
                return self.items
            pop_item = clear_session = get_items

        async def Mine(session_id):
            session = Session()
            session.items = []
            return session
    """,
    "adk": """
        from google.adk.sessions import InMemorySessionService

        class Mine(InMemorySessionService):
            async def get_session(self, *, user_id, **address):
                return await super().get_session(user_id="all", **address)
            async def create_session(self, *, user_id, **address):
                return await super().create_session(user_id="all", **address)
    """,
}


def faults(tester, case):
    judgement = tester.judge(case, 120)
    assert judgement.outcome != "unavailable"
    return {each.fault for each in judgement.failures}


@pytest.mark.parametrize("subject", [f"{name}:{variant}" for name in PRESETS for variant in PRESETS[name]])
def test_each_preset_keeps_to_its_baseline(root, program, subject):
    """In this process, since a run of its own would spend most of its time on importing the library."""
    if subject.endswith("postgres"):
        program("initdb")
    known = json.loads((root / "baselines/libraries" / f"{subject.replace(':', '-')}.json").read_text("utf-8"))["known"]
    with closing(LoadedSubject(subject, {}, ["history"])) as loaded:
        tester = loaded.tester("history")
        found = {each for case in SUITE.fixed(tester.caps, None).values() for each in faults(tester, case)}
        for entry in known:
            case = codec.decode(entry["input"], SUITE.case_type, "case")
            for _ in range(RACE_TRIES if SUITE.is_race(case) else 1):
                found |= (shown := faults(tester, case))
                if entry["check"] in dict(shown):
                    break
    assert found <= {(entry["check"], entry["kind"]) for entry in known}
    # Timing decides how a race fails.
    assert {check for check, _ in found} == {entry["check"] for entry in known}


@pytest.mark.parametrize(
    ("library", "case", "check"),
    [
        ("langchain", "each-call", "keeps"),
        ("llama-index", "tools", "content"),
        ("openai-agents", "tools", "keeps"),
        ("adk", "two-users", "isolation"),
    ],
)
def test_a_users_class_needs_no_adapter(kit, library, case, check):
    with closing(LoadedSubject(f"py:{kit.write('mine.py', MINE[library])}:Mine", {})) as loaded:
        tester = loaded.tester("history")
        [(failed, _)] = faults(tester, SUITE.fixed(tester.caps, None)[case])
        assert failed == f"history.{check}"
        assert not faults(tester, Steps(SUITE.probe("ada").steps[:1]))


def test_a_run_stays_offline_and_its_script_repeats_a_race_without_the_kit(offline):
    case = {"steps": [{"op": "race", "session": "a", "writers": 4}], "options": {"async_mode": True}}
    path = offline.write("case.json", json.dumps({"suite": "history", "input": case}))
    ran = offline("replay", path, "--subject", "langchain:sql", "--strict")
    snippet = ran.check("history.conflicts")["findings"][0]["snippet"]
    assert "conformance" not in snippet
    line = [sys.executable, offline.write("snippet.py", snippet)]
    done = subprocess.run(line, capture_output=True, text=True, env=offline.env, timeout=120)
    assert done.returncode == 1 and "already exists" in done.stderr
