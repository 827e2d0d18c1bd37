"""The releases of the libraries that a subject uses, which are kept beside its snapshots."""

from collections.abc import Iterable
from contextlib import suppress

from conformance.engine.judge import Tester
from conformance.engine.supervisor import LOAD_SECONDS
from conformance.runner.session import Session


def installed(session: Session, names: Iterable[str]) -> dict[str, str]:
    """A subject in another language has only those that it names itself."""
    from importlib import metadata

    found = {}
    for name in () if session.identity.stdio else names:
        with suppress(metadata.PackageNotFoundError, ValueError):
            found[name] = metadata.version(name)
    return found | dict(session.identity.versions)


def in_use(session: Session, tester: Tester, earlier: Iterable[str]) -> dict[str, str]:
    """`earlier` ones stay, since one that is imported late may have been loaded by another worker only."""
    if not session.identity.users_code:
        return installed(session, earlier)
    answer = session.supervisors[0].call_in_worker(tester, _loaded, (), LOAD_SECONDS, prepare=False)
    return installed(session, earlier) | (answer.result or {})


def _loaded(subject: object) -> dict[str, str]:
    from conformance.subjects.versions import loaded_packages, versions_of

    return versions_of(loaded_packages())
