"""The spellings of `--subject` that name the same code."""

from pathlib import Path

from conformance.register import summaries
from conformance.runner.settings import Settings


def plain_spelling(subject: str, settings: Settings) -> str:
    """One text for all of them. It is the same in every checkout."""
    places, name = _parts(subject, settings)
    return places[0] if name in _methods() else f"{places[0]}:{name}"


def spellings(subject: str, settings: Settings) -> list[str]:
    """The given one comes first."""
    places, name = _parts(subject, settings)
    # A module serves a contract by the same function that `module:function` names.
    names = [name] if name not in _methods() else [name, ""] if name else _methods()
    others = (f"{place}:{each}" if each else place for place in places for each in names)
    return list(dict.fromkeys([_relative(subject, settings), *others]))


def _methods() -> list[str]:
    return ["", *(suite.methods[0] for suite in summaries().values())]


def _relative(subject: str, settings: Settings) -> str:
    return subject.replace(f"{Path(settings.cwd or '').resolve()}/", "").replace(":./", ":")


def _parts(subject: str, settings: Settings) -> tuple[list[str], str]:
    """A `py:` subject's place, as a file and as a module, and its name there."""
    subject = _relative(subject, settings)
    if not subject.startswith("py:"):
        return [" ".join(word.removeprefix("./") for word in subject.split())], ""
    place, _, name = subject.removeprefix("py:").rpartition(":")
    if not place or subject.endswith(".py"):
        place, name = subject.removeprefix("py:"), ""
    if place.endswith(".py"):
        file = Path(place)
        module = ".".join(file.with_suffix("").parts).removesuffix(".__init__")
        return [f"py:{file.as_posix()}", f"py:{module}"], name
    files = (place.replace(".", "/") + ending for ending in ("/__init__.py", ".py"))
    return [*(f"py:{file}" for file in files if Path(settings.cwd or "", file).is_file()), f"py:{place}"], name
