"""A new name should leave the session's runs alone."""

from tempfile import TemporaryDirectory

from agno.agent import Agent
from agno.memory.v2 import Memory
from agno.run.response import RunResponse
from agno.storage.sqlite import SqliteStorage

with TemporaryDirectory() as folder:
    storage = SqliteStorage("sessions", db_file=f"{folder}/agent.db")
    writer = Agent(storage=storage, memory=Memory(), session_id="trip", telemetry=False)
    writer.memory.add_run("trip", RunResponse(content="Take the ferry", session_id="trip", run_id="1"))
    writer.write_to_storage("trip")
    before = len(storage.read("trip").memory["runs"])
    Agent(storage=storage, telemetry=False).rename_session("Holiday", "trip")
    after = len(storage.read("trip").memory["runs"])
print(before, after)
assert (before, after) == (1, 0)
