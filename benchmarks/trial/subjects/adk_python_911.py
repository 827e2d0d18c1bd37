"""ADK's DatabaseSessionService on SQLite, with the synchronous driver that this release needs."""

from google.adk.sessions import DatabaseSessionService


def make_history(db_path):
    return DatabaseSessionService(f"sqlite:///{db_path}")
