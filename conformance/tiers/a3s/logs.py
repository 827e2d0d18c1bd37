"""The `WSR_*=` records in any log: found, recomputed from their runs, and made comparable across SDKs."""

import json
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import webencodings

from conformance.contracts.values import Json, JsonObject
from conformance.engine.codec import refuse_newer
from conformance.engine.display import show
from conformance.engine.errors import UsageError, suggest
from conformance.engine.files import parse_json, read_bytes
from conformance.engine.results import CheckResult, Provenance, Report, SuiteResult
from conformance.reports.snapshots import normalized
from conformance.tiers.a3s.embeddings import assessment
from conformance.tiers.a3s.embeddings.qualifying import CASE_RECORD, MATRIX_RECORD
from conformance.tiers.a3s.generation import summary as generation
from conformance.tiers.a3s.search import summary as search
from conformance.tiers.outcome import Outcome

# Each record's tier, and how it is recomputed.
RECORDS: dict[str, tuple[str, Callable[[JsonObject], JsonObject]]] = {
    search.RECORD: ("search", search.recompute),
    generation.RECORD: ("generation", generation.recompute),
    MATRIX_RECORD: ("embeddings", assessment.recompute_matrix),
    CASE_RECORD: ("embeddings", assessment.recompute_case),
}
# One that is quoted inside a line of JSON is passed over.
_START = re.compile(r'(WSR_[A-Z_]{1,60})=(?=\{(?!\\"))')
# grep's colours end in an "erase line".
_COLOUR = re.compile(r"\x1b\[[0-9;]*[mK]")
_UNDECODED = re.compile("[\udc80-\udcff]")
# These differ from run to run on one SDK.
_VOLATILE = re.compile(r"Ms$|Tokens$|^targetDigest$")


@dataclass(frozen=True)
class Record:
    place: str
    name: str
    stored: JsonObject

    @property
    def tier(self) -> str:
        return RECORDS[self.name][0]

    @cached_property
    def found(self) -> JsonObject:
        try:
            return RECORDS[self.name][1](self.stored)
        except UsageError as error:
            raise UsageError(f"{self.place}: {error}") from None

    def outcome(self) -> Outcome:
        """A stored figure that the runs do not give is a failure, whichever way it errs."""
        stated = self.stored.get("provenance") or ("live" if "matrix" in self.stored else None)
        provenance: Provenance = "scripted" if stated == "scripted" else "recorded" if stated else "published"
        failed = [gate for gate, passed in self.found["gates"].items() if not passed]
        differing = list(_differing(self.stored, self.found, ""))
        words = "its runs pass every gate" if self.found["allGatesPassed"] else f"its runs fail {', '.join(failed)}"
        trusted = (
            "what each run observed",
            *["what each case was expected to do"] * (self.name == MATRIX_RECORD and not stated),
        )
        faults = [words, *differing[:6]] if differing or not self.found["allGatesPassed"] else []
        doubts = [f"{words}, but a scripted stand-in qualifies no model"] if provenance == "scripted" else []
        return Outcome("PASS", words, provenance, on_trust=trusted).unless(faults, doubts)

    def result(self) -> CheckResult:
        return self.outcome().about(self.place).result(f"verify.{self.tier}-record")

    def report(self) -> Report:
        """Each run stands as a fixed case, so that `report` names where two SDKs differ."""
        outcome = self.outcome()
        runs = dict(_runs(self.stored["reports"] if self.name == MATRIX_RECORD else {"": self.stored}))
        checks = (outcome.result(f"{self.tier}.record"), *self._gates())
        suite = SuiteResult(self.tier, {}, len(runs), 0, 0, fixed=runs)
        return Report(
            1, outcome.verdict, checks, f"{self.stored.get('sdk') or 'record'} ({self.place})", suites=(suite,)
        )

    def _gates(self) -> Iterator[CheckResult]:
        for gate, passed in self.found["gates"].items():
            # A gate may be reported without deciding, as a latency ceiling is outside a qualification run.
            if passed or not self.found["allGatesPassed"]:
                yield Outcome("PASS" if passed else "FAIL", "recomputed from the runs").result(f"{self.tier}.{gate}")


def read_records(path: Path) -> list[Record]:
    """A file without any gives an empty list. So does a JSON document, whatever its strings quote."""
    text = _log_text(path)
    if not _START.search(text) or _is_json(text):
        return []
    lines = enumerate(re.split(r"\r\n|\r|\n", text), 1)
    return [record for number, line in lines for record in _records_on(line, f"{path}:{number}")]


def _log_text(path: Path) -> str:
    """Other programs write to a log too, so only the records in it need be valid text."""
    data = read_bytes(path)
    mixed = f"{path}: it is cut, or partly UTF-16 and partly not, as after PowerShell's >>; save the parts apart"
    try:
        text = str(webencodings.decode(data, "utf-8", "surrogateescape")[0])
    except UnicodeDecodeError:
        raise UsageError(mixed) from None
    # A record that was passed over might be the one that fails.
    if data.replace(b"\0", b"").count(b"WSR_") > text.count("WSR_"):
        raise UsageError(mixed)
    return _COLOUR.sub("", text)


def _is_json(text: str) -> bool:
    try:
        json.loads(text, parse_int=str)
    except (ValueError, RecursionError):
        return False
    return True


def _records_on(line: str, place: str) -> Iterator[Record]:
    end = 0
    while start := _START.search(line, end):
        if (name := start[1]) not in RECORDS:
            raise UsageError(f"{place}: there is no record {name}; {suggest(name, RECORDS)}")
        try:
            _, end = json.JSONDecoder(parse_int=str).raw_decode(line, start.end())
        except (ValueError, RecursionError):
            raise UsageError(f"{place}: the {name} record is not whole JSON; was the line cut or wrapped?") from None
        if _UNDECODED.search(text := line[start.end() : end]):
            raise UsageError(f"{place}: the {name} record is not valid UTF-8; save the log as UTF-8")
        refuse_newer(stored := parse_json(text, place), place)
        yield Record(place, name, stored)


def _differing(stored: Json, found: Json, place: str) -> Iterator[str]:
    if isinstance(found, dict) and isinstance(stored, dict):
        for key in (key for key in found if key in stored):
            yield from _differing(stored[key], found[key], f"{place}.{key}".lstrip("."))
    elif type(stored) in (int, float) and type(found) in (int, float):
        if not math.isclose(stored, found, abs_tol=1e-4):
            yield f"it stores {place} {stored}, but its runs give {found:.6g}"
    elif stored != found and (found is not None or stored != 0):  # upstream writes 0 for a percentile of nothing
        yield f"it stores {place} {show(stored, 40)}, but its runs give {show(found, 40)}"


def _runs(reports: JsonObject) -> Iterator[tuple[str, Json]]:
    for case, report in reports.items():
        for run in report["runs"]:
            name = ".".join(str(part) for part in (case, run.get("task"), run.get("repetition")) if part)
            yield name, normalized(_without_volatile(run))


def _without_volatile(value: Json) -> Json:
    if not isinstance(value, dict):
        return value
    return {key: _without_volatile(item) for key, item in value.items() if not _VOLATILE.search(key)}
