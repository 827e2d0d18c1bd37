"""The settings of one subject's run."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from conformance.contracts.values import Json, JsonObject
from conformance.engine.errors import UsageError, suggest
from conformance.engine.files import parse_json
from conformance.engine.machine_paths import portable
from conformance.engine.redaction import masked, remember, secrets_in
from conformance.register import all_suites
from conformance.reports import FORMATS

# Each profile's share of a suite's generated cases, and the seconds that shrinking one finding may take.
PROFILES = {"quick": (0.1, 5.0), "ci": (1.0, 20.0), "thorough": (10.0, 60.0)}
PATHS = ("corpus", "fixtures", "snapshots", "baseline", "out", *FORMATS)


class Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    """What the command line and a config file can set."""

    suites: tuple[str, ...] = ()
    subject: str | None = None
    cap: JsonObject = {}
    vary: dict[str, Annotated[list[Json], Meta(min_length=1)]] = {}
    k: str | None = None
    profile: Literal["quick", "ci", "thorough"] = "ci"
    seed: int | Literal["random"] | None = None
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

    def __post_init__(self) -> None:
        remember(secrets_in(self.subject or ""))

    @property
    def spec(self) -> str:
        return self.name_of(self.subject or "reference")

    def name_of(self, subject: str) -> str:
        """For showing and storing, since a subject may hold a secret or an absolute path."""
        return portable(masked(subject), self.cwd or "")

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
    def draws_a_seed(self) -> bool:
        """A gate must give the same code the same verdict, so it gets new cases only when it asks for them."""
        in_ci = os.environ.get("CI", "").lower() not in ("", "0", "false")
        return self.seed == "random" or (self.seed is None and not self.baseline and not in_ci)

    @property
    def fixtures_folder(self) -> Path | None:
        return Path(self.fixtures) if self.fixtures else None


class Settings(Options, frozen=True):
    # That of its `[subjects.NAME]` table.
    name: str | None = None
    # The file that `--config` named.
    config: str | None = None
    # The settings that came from a config file, where they may be meant for other suites or commands.
    from_file: tuple[str, ...] = ()
    # The spec of each subject in the config file, by its name if it has one.
    everyone: dict[str, str] = {}
    # It is one of several in this run, so it may have nothing to do: none of the suites in `only`, say.
    together: bool = False
    only: tuple[str, ...] = ()
    # The seed that was drawn for them all, so that one seed repeats the whole run.
    drawn: int | None = None

    @property
    def subject_name(self) -> str:
        return self.name or self.spec

    @property
    def others(self) -> dict[str, str]:
        return {name: spec for name, spec in self.everyone.items() if name != (self.name or self.subject)}

    def may_go_unused(self, key: str) -> bool:
        return self.together or key in self.from_file

    def alone(self, suites: Iterable[str] = ()) -> "Settings":
        """For a command that asks one worker, and knows neither baselines nor shards. `suites` are its cases'."""
        return msgspec.structs.replace(self, jobs=1, baseline=None, shard=None, suites=tuple(suites) or self.suites)

    def selects(self, check: str) -> bool:
        """`-k` takes parts of ids, joined by `or` or commas, `and`, and `not`."""
        return not self.k or any(
            all((words[-1] in check) != (words[0] == "not") for words in option) for option in _alternatives(self.k)
        )

    def check_k(self, ids: Iterable[str], elsewhere: Iterable[str] = ()) -> None:
        """Each term of `-k` must match one of these: a misspelt one would leave out, or let in, the wrong checks.

        A term after `not` may also match one of `elsewhere`, which this run would leave out anyway.
        """
        if self.k is None:
            return
        # Where it is for all of a config's subjects, a term may be meant for another one.
        for_all = self.together or (self.name and "k" in self.from_file)
        known = [check.id for suite in all_suites() for check in suite.checks] if for_all else list(ids)
        terms = [words for option in _alternatives(self.k) for words in option]
        if not terms or any(words[:-1] not in ([], ["not"]) or words[-1] in ("and", "or", "not") for words in terms):
            raise UsageError(f'-k is "{self.k}"; join parts of ids with `or`, `and` and `not`, without brackets')
        others = list(elsewhere)
        for *negated, term in terms:
            if not any(term in id for id in known + others * bool(negated)):
                # People type the part after the suite's name, which is too short to be near a whole id.
                ends = {id.partition(".")[2] or id: id for id in known}
                near = get_close_matches(term.casefold(), ends, n=1)
                hint = suggest(ends[near[0]] if near else term, known)
                raise UsageError(f'-k "{self.k}": the term "{term}" selects no check; {hint}')


def _alternatives(k: str) -> list[list[list[str]]]:
    """For each side of an `or`, the words of each of its terms."""
    options = (option for option in re.split(r",| or ", k) if option.strip())
    return [[term.split() for term in option.split(" and ") if term.split()] for option in options]


def refuse_blank(values: Mapping[str, object], place: Callable[[str], str] = str) -> None:
    """An empty value is mostly a variable that was not set, and must not stand for the default."""
    for key, value in values.items():
        for each in value if isinstance(value, list | tuple) else [value]:
            if isinstance(each, str) and not each.strip():
                raise UsageError(f"{place(key)} is empty; give it a value, or leave it out")


def parse_capabilities(texts: Iterable[str]) -> JsonObject:
    parsed: JsonObject = {}
    for text in texts:
        key, equals, value = text.partition("=")
        if not equals:
            raise UsageError(f'--cap is "{text}"; write KEY=VALUE, such as size_unit=byte')
        parsed[key.strip()] = parse_json(value, f"--cap {key}") if value.startswith("[") else value.strip()
    return parsed


def _seconds(name: str, value: str | float) -> float:
    match = re.fullmatch(r"(\d{1,7}(?:\.\d+)?) ?(ms|s|m|h|)", str(value).strip())
    if not match or not float(match[1]):
        raise UsageError(f'{name} is "{value}"; give a time above zero, such as 30s, 500ms or 2m')
    return float(match[1]) * {"ms": 0.001, "m": 60, "h": 3600}.get(match[2], 1)


def _pair(name: str, text: str, form: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d{1,9})/(\d{1,9})", text.strip())):
        raise UsageError(f'{name} is "{text}"; write {form}')
    return int(match[1]), int(match[2])
