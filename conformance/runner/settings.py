"""A run's settings: from the command line, over `conformance.toml` or `[tool.conformance]` in `pyproject.toml`."""

import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from conformance.contracts.values import Json, JsonObject
from conformance.engine import codec
from conformance.engine.errors import UsageError
from conformance.engine.files import check_values, parse_json, read_text
from conformance.reports import FORMATS

# Each profile's share of a suite's generated cases, and the seconds that shrinking one finding may take.
PROFILES = {"quick": (0.1, 5.0), "ci": (1.0, 20.0), "thorough": (10.0, 60.0)}
_PATHS = ("corpus", "fixtures", "snapshots", "baseline", "out", *FORMATS)


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    suites: tuple[str, ...] = ()
    subject: str | None = None
    cap: JsonObject = {}
    k: str | None = None
    profile: Literal["quick", "ci", "thorough"] = "ci"
    seed: int | None = None
    budget: str | float | None = None
    timeout: str | float = 10.0
    jobs: Annotated[int, Meta(ge=1, le=256)] | None = None
    strict: bool = False
    corpus: str | None = None
    window: tuple[str, ...] = ()
    fixtures: str | None = None
    snapshots: str = "snapshots"
    baseline: str | None = None
    shard: str | None = None
    # Under pytest, make a test of each check without a test file.
    pytest: bool = False
    out: str = ".conformance"
    json: str | None = None
    junit: str | None = None
    html: str | None = None
    markdown: str | None = None
    # The folder in which the subject runs: that of the config file, if the subject is named there.
    cwd: str | None = None

    @property
    def subject_name(self) -> str:
        return self.subject or "reference"

    @property
    def workers(self) -> int:
        return self.jobs or min(4, os.cpu_count() or 1)

    @property
    def budget_seconds(self) -> float | None:
        return None if self.budget is None else _seconds("budget", self.budget)

    @property
    def timeout_seconds(self) -> float:
        return _seconds("timeout", self.timeout)

    @property
    def windows(self) -> tuple[tuple[int, int], ...]:
        pairs = [_pair("window", text, "SIZE/OVERLAP, such as 512/64") for text in self.window]
        if bad := next((pair for pair in pairs if pair[1] >= pair[0]), None):
            raise UsageError(f"window is {bad[0]}/{bad[1]}; the overlap must be below the size")
        return tuple(pairs)

    @property
    def shard_of(self) -> tuple[int, int] | None:
        if self.shard is None:
            return None
        index, count = _pair("shard", self.shard, "I/N, such as 1/3")
        if not 1 <= index <= count:
            raise UsageError(f"shard is {self.shard}; I must be from 1 to N")
        return index, count

    @property
    def fixtures_folder(self) -> Path | None:
        return Path(self.fixtures) if self.fixtures else None

    def alone(self) -> "Settings":
        """For a command that asks one worker, and knows neither baselines nor shards."""
        return msgspec.structs.replace(self, jobs=1, baseline=None, shard=None)

    def selects(self, check: str) -> bool:
        """`-k` takes parts of ids, joined by `or` or commas, `and`, and `not`."""
        return not self.k or any(
            all(
                (term.split()[-1] in check) != (term.split()[0] == "not")
                for term in option.split(" and ")
                if term.split()
            )
            for option in re.split(r",| or ", self.k)
            if option.strip()
        )


def load_settings(given: Mapping[str, Json] | None = None, start: Path | None = None) -> Settings:
    """The nearest config file's settings, with those `given` on top. `cap` may be a list of `KEY=VALUE`."""
    given = {key.replace("_", "-"): value for key, value in (given or {}).items() if value not in (None, (), [])}
    path, stored = find_config(start or Path.cwd())
    if path:
        base = _checked(stored, path)
        folder = path.parent
        stored |= {key: _beside(folder, value) for key in _PATHS if (value := getattr(base, key))}
        stored["cwd"] = str(folder / (base.cwd or ""))
        if "subject" in given and given["subject"] != base.subject:
            # Capabilities and the folder belong to the subject that they were written for.
            stored = {
                key: value for key, value in stored.items() if key != "cwd" and not (key == "cap" and base.subject)
            }
    cap = given.get("cap", {})
    given["cap"] = stored.get("cap", {}) | (cap if isinstance(cap, dict) else parse_capabilities(cap))
    return codec.decode(stored | given, Settings, "options")


def _checked(stored: JsonObject, path: Path) -> Settings:
    """Times and pairs are parsed here too, while it is known which file they came from."""
    check_values(stored, str(path))
    settings = codec.decode(stored, Settings, str(path))
    if key := next((key for key in settings.cap if key in Settings.__struct_fields__), None):
        raise UsageError(f'{path}: "{key}" is a setting, not a capability; move it above the heading of `cap`')
    try:
        _ = settings.budget_seconds, settings.timeout_seconds, settings.windows, settings.shard_of
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None
    return settings


def find_config(start: Path) -> tuple[Path | None, JsonObject]:
    for folder in (start, *start.parents):
        for name in ("conformance.toml", "pyproject.toml"):
            if not (path := folder / name).exists():
                continue
            try:
                document = tomllib.loads(read_text(path))
            except (ValueError, RecursionError) as error:
                raise UsageError(f"{path}: not valid TOML: {error}") from None
            tools = document.get("tool")
            section = tools.get("conformance") if isinstance(tools, dict) else None
            if section is not None or name == "conformance.toml":
                return path, document if section is None else section
        if (folder / ".git").exists():
            break
    return None, {}


def _beside(folder: Path, path: str) -> str:
    return path if folder == Path.cwd() or path.startswith("builtin:") else str(folder / path)


def parse_capabilities(texts: Iterable[str]) -> JsonObject:
    return dict(map(_capability, texts))


def _capability(text: str) -> tuple[str, Json]:
    key, equals, value = text.partition("=")
    if not equals:
        raise UsageError(f'--cap is "{text}"; write KEY=VALUE, such as size_unit=byte')
    return key.strip(), parse_json(value, f"--cap {key}") if value.startswith("[") else value.strip()


def _seconds(name: str, value: str | float) -> float:
    match = re.fullmatch(r"(\d{1,7}(?:\.\d+)?) ?(ms|s|m|h|)", str(value).strip())
    if not match or not float(match[1]):
        raise UsageError(f'{name} is "{value}"; give a time above zero, such as 30s, 500ms or 2m')
    return float(match[1]) * {"ms": 0.001, "m": 60, "h": 3600}.get(match[2], 1)


def _pair(name: str, text: str, form: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d{1,9})/(\d{1,9})", text.strip())):
        raise UsageError(f'{name} is "{text}"; write {form}')
    return int(match[1]), int(match[2])
