"""From the command line and the config file to the settings of each subject."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from conformance.contracts.values import Json, JsonObject
from conformance.engine import codec
from conformance.engine.errors import UsageError
from conformance.engine.files import check_values
from conformance.register import get_suite
from conformance.reports import FORMATS
from conformance.runner.configfile import named_config, nearest_config
from conformance.runner.settings import PATHS, Options, Settings, parse_capabilities, refuse_blank
from conformance.runner.vary import parse_vary

_KEYS = (*Options.__struct_fields__, "subjects")
_FOR_THE_WHOLE_RUN = (*FORMATS, "shard", "pytest", "subjects")
_NAME = re.compile(r"\w[\w.-]{0,59}")


class _File(Options, frozen=True):
    subjects: dict[str, JsonObject] = {}


@dataclass(frozen=True)
class Project:
    # The top-level settings, which name the report files, the shard and a budget for all.
    whole: Settings
    # Those that the command line leaves. Without `[subjects]` there is one, and it is `whole`.
    subjects: tuple[Settings, ...]

    @property
    def has_tables(self) -> bool:
        return any(each.name or each.together for each in self.subjects)

    def of(self, names: Collection[str]) -> "Project":
        return Project(self.whole, tuple(each for each in self.subjects if each.subject_name in names))

    def unsharded(self) -> "Project":
        return Project(replace(self.whole, shard=None), tuple(replace(each, shard=None) for each in self.subjects))


def load_settings(given: Mapping[str, Json] | None = None, start: Path | None = None) -> Settings:
    """For a command that takes one subject."""
    subjects = load_project(given, start).subjects
    if len(subjects) > 1:
        names = ", ".join(each.subject_name for each in subjects)
        raise UsageError(f"this command takes one subject, and the config has {names}; name one with --subject")
    return subjects[0]


def load_project(given: Mapping[str, Json] | None = None, start: Path | None = None) -> Project:
    """`given` wins over a subject's table, and that over the top level. Its `cap` may be a list of `KEY=VALUE`."""
    given = {key.replace("_", "-"): value for key, value in (given or {}).items() if value not in (None, (), [])}
    refuse_blank(given)
    named = given.pop("config", None)
    path, stored = find_config(start or Path.cwd(), named)
    top, tables = _read(stored, path) if path else ({}, {})
    if isinstance(seed := given.get("seed"), str) and seed != "random":
        if not re.fullmatch(r" *[-+]?\d{1,99} *", seed):
            raise UsageError(f'--seed is "{seed}"; give a whole number, or random')
        given["seed"] = int(seed)
    cap, vary = given.get("cap", {}), given.get("vary", {})
    given["cap"] = _flat(cap) if isinstance(cap, dict) else parse_capabilities(cap)
    given["vary"] = vary if isinstance(vary, dict) else parse_vary(vary)
    configured: dict[str | None, JsonObject] = {name: _over(top, table) for name, table in tables.items()}
    # A top-level subject that no table takes up is one more, since leaving it out would be a silent pass.
    if "subject" in top and all("subject" in table for table in tables.values()):
        configured = {None: top} | configured
    everyone = {name or each["subject"]: each["subject"] for name, each in configured.items()}

    def settings(name: str | None, below: JsonObject, above: JsonObject) -> Settings:
        options = codec.decode(_over(below, above), Options, "options")
        values = {key: getattr(options, key) for key in Options.__struct_fields__}
        from_file = tuple(key for key in below if key not in above)
        return Settings(**values, name=name, config=named, from_file=from_file, everyone=everyone)

    asked = given.get("subject")
    chosen = [asked] if asked in tables else [n for n, each in configured.items() if asked in (None, each["subject"])]
    if not tables or not chosen:
        if asked not in (None, top.get("subject")):
            top.pop("cwd", None)  # it runs where it was typed
        return Project(alone := settings(None, top, given), (alone,))
    given.pop("subject", None)
    whole = settings(None, top, given)
    if len(chosen) == 1:
        return Project(whole, (settings(chosen[0], configured[chosen[0]], given),))
    # A suite's name must not decide how a subject is loaded here: it only leaves out those that do not serve it.
    only = tuple(get_suite(name).name for name in given.pop("suites", ()))
    subjects = (replace(settings(name, configured[name], given), only=only, together=True) for name in chosen)
    return Project(whole, tuple(subjects))


def find_config(start: Path, named: str | None = None) -> tuple[Path | None, JsonObject]:
    return named_config(start / named, _KEYS) if named else nearest_config(start, _KEYS)


def _read(stored: JsonObject, path: Path) -> tuple[JsonObject, dict[str, JsonObject]]:
    """The top level and each subject's table, with paths that open from here."""
    if stored == {}:
        what = "[tool.conformance]" if path.name == "pyproject.toml" else "the file"
        raise UsageError(f'{path}: {what} is empty; add a setting, such as subject = "py:FILE.py:NAME", or remove it')
    check_values(stored, str(path))
    if isinstance(stored, dict) and isinstance(tables := stored.get("subjects"), dict):
        _check_names(tables, path)
    tables = codec.decode(stored, _File, str(path)).subjects
    top = _checked({key: value for key, value in stored.items() if key != "subjects"}, str(path), path.parent)
    for name, table in tables.items():
        place = f"{path}: [subjects.{name}]"
        if key := next((key for key in _FOR_THE_WHOLE_RUN if key in table), None):
            raise UsageError(f'{place}: "{key}" is for the whole run; move it above the first heading')
        tables[name] = _checked(table, place, path.parent)
        if not (subject := table.get("subject", top.get("subject"))):
            raise UsageError(f'{place}: "subject" is missing; add one, such as subject = "py:FILE.py:NAME"')
        if name == "reference" and subject.partition(":")[0] != name:
            raise UsageError(f"{place}: that is the name of the kit's own subject; choose another")
    return {"cwd": str(path.parent)} | _snapshots_beside(path.parent) | top, tables


def _snapshots_beside(folder: Path) -> JsonObject:
    """So that they are compared from whatever folder the command runs in. Those that were locked only here stay."""
    here = Settings().snapshots
    beside = _beside(folder, here)
    return {} if beside == here or (Path(here).is_dir() and not Path(beside).is_dir()) else {"snapshots": beside}


def _check_names(tables: JsonObject, path: Path) -> None:
    if not tables:
        raise UsageError(f"{path}: [subjects] is empty; add a [subjects.NAME] table, or remove it")
    for name, table in tables.items():
        if not isinstance(table, dict):
            raise UsageError(f'{path}: subjects.{name} is no table; write [subjects.NAME], then subject = "…" below it')
        if not _NAME.fullmatch(name):
            raise UsageError(f'{path}: the subject\'s name "{name}" must be up to 60 letters, digits, "_", "-" or "."')


def _checked(stored: JsonObject, place: str, folder: Path) -> JsonObject:
    """Times and pairs are parsed here too, while it is known which file they came from."""
    options = codec.decode(stored, Options, place)
    if key := next((key for key in options.cap if key in _KEYS), None):
        raise UsageError(f'{place}: "{key}" is a setting, not a capability; move it above the heading of `cap`')
    try:
        refuse_blank(stored)
        _ = options.budget_seconds, options.timeout_seconds, options.windows, options.shard_of
    except UsageError as error:
        raise UsageError(f"{place}: {error}") from None
    paths = {key: _beside(folder, stored[key]) for key in PATHS if key in stored}
    return stored | paths | {"cap": _flat(options.cap)} | ({"cwd": str(folder / options.cwd)} if options.cwd else {})


def _over(below: JsonObject, above: JsonObject) -> JsonObject:
    if "subject" in above and above["subject"] != below.get("subject"):
        # Capabilities and options belong to the subject that they were written for.
        below = {key: value for key, value in below.items() if key not in ("cap", "vary") or "subject" not in below}
    return below | above | {key: below.get(key, {}) | above.get(key, {}) for key in ("cap", "vary")}


def _beside(folder: Path, path: str) -> str:
    return path if folder == Path.cwd() or path.startswith("builtin:") else str(folder / path)


def _flat(capabilities: JsonObject) -> JsonObject:
    """TOML reads `memory.ids = …` as a table."""
    tables = {key: value if isinstance(value, dict) else {"": value} for key, value in capabilities.items()}
    return {
        f"{key}.{inner}".removesuffix("."): value for key, table in tables.items() for inner, value in table.items()
    }
