"""The clear_memory tool that MemoryManager builds for one user erases every user's memories."""

import tempfile

from agno.db.schemas import UserMemory
from agno.db.sqlite import SqliteDb
from agno.memory import MemoryManager

with tempfile.TemporaryDirectory() as folder:
    db = SqliteDb(db_file=f"{folder}/m.db")
    manager = MemoryManager(db=db)
    manager.add_user_memory(UserMemory(memory="grows oaks"), user_id="u1")
    manager.add_user_memory(UserMemory(memory="grows elms"), user_id="u2")
    tools = {tool.__name__: tool for tool in manager._get_db_tools("u1", db, "")}
    tools["clear_memory"]()
    print("got:", [m.memory for m in manager.get_user_memories("u2")])
    print("expected: ['grows elms']")
