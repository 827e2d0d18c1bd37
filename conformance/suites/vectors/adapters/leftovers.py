"""Removes what killed runs left on a user's server. Other runs, also on other machines, may be using it."""

import hashlib
import os
import re
import socket
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

# A thing is the kit's only if it has both such a name and this mark.
NAME = "scratch_[0-9a-f]{16}"
MARK = "conformance-kit"
# A collection lives for one case. A day is longer than any case, and than any error of a clock.
EXPIRY_SECONDS = 24 * 3600


def this_machine() -> str:
    """Equal only where a process id means the same process. Containers may share a name, but not a namespace."""
    facts: list[object] = [socket.gethostname(), uuid.getnode()]
    with suppress(OSError):
        facts = [
            Path("/proc/sys/kernel/random/boot_id").read_bytes(),
            Path("/proc/self/ns/pid").readlink(),
            os.getuid(),
        ]
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def owner() -> str:
    """The mark's value on a server that has no locks."""
    return f"{this_machine()} {os.getpid()} {time.time():.0f}"


def is_dead(owner: object) -> bool:
    import psutil

    if not (parts := re.fullmatch(r"(\w+) (\d{1,9}) (\d{1,12})", str(owner))):
        return False
    if parts[1] == this_machine():
        try:
            if psutil.Process(int(parts[2])).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.Error as error:
            return isinstance(error, psutil.NoSuchProcess)
    return time.time() - int(parts[3]) > EXPIRY_SECONDS


def dead_collections(client: Any) -> set[str]:
    """In Chroma. Its release 0.6 lists names alone, and so shows no mark."""
    return {
        each.name
        for each in client.list_collections()
        if not isinstance(each, str) and re.match(f"{NAME}_", each.name) and is_dead((each.metadata or {}).get(MARK))
    }


@contextmanager
def own_schema(engine: Any, schema: str) -> Iterator[Callable[[], None]]:
    """A run holds a lock on its schema's name, which PostgreSQL frees when the run dies. Gives a check of that lock.

    The lock is a transaction's, since a pooler may lend a session to others between transactions.
    """
    import sqlalchemy

    def drop(connection: Any, name: str) -> None:
        connection.exec_driver_sql(f"DROP SCHEMA IF EXISTS {name} CASCADE")

    def still_held() -> None:
        try:
            holder.exec_driver_sql("SELECT 1")
        except sqlalchemy.exc.SQLAlchemyError:
            raise ConnectionError("the connection that reserves the run's schema was closed") from None

    with engine.begin() as connection:
        marked = connection.exec_driver_sql(
            f"SELECT nspname FROM pg_namespace WHERE nspname ~ '^{NAME}$' AND pg_has_role(nspowner, 'USAGE') "
            f"AND obj_description(oid, 'pg_namespace') = '{MARK}'"
        )
        for name in marked.scalars().all():
            if connection.exec_driver_sql(f"SELECT pg_try_advisory_xact_lock(hashtextextended('{name}', 0))").scalar():
                drop(connection, name)
    holder = engine.connect()
    try:
        holder.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
        holder.exec_driver_sql(f"SELECT pg_advisory_xact_lock(hashtextextended('{schema}', 0))")
        with engine.begin() as connection:
            connection.exec_driver_sql(f"CREATE SCHEMA {schema}")
            connection.exec_driver_sql(f"COMMENT ON SCHEMA {schema} IS '{MARK}'")
        yield still_held
    finally:
        holder.invalidate()
        engine.dispose()
        with engine.begin() as connection:
            drop(connection, schema)
