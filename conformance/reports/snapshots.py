"""Snapshots: a Syrupy JSON file for each fixed case, in a folder keyed by subject, capabilities and fixture."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from conformance.contracts.values import Json, JsonObject
from conformance.engine.check import ANY_KIND
from conformance.engine.codec import refuse_newer
from conformance.engine.display import show
from conformance.engine.errors import UsageError
from conformance.engine.files import place_of, read_json, read_text, short_hash, write_text
from conformance.engine.paths import check_path
from conformance.reports.changes import of_reports

_SHOWN_CHANGES = 8
# It tells a snapshot that was deleted from one of a case that is new. Syrupy would take a JSON file for a snapshot.
_INDEX = "cases.txt"
# The libraries with which they were written. It only explains a difference, and never is one.
_VERSIONS = "versions.txt"


def subject_folder(subject: str) -> str:
    slug = re.sub(r"[^A-Za-z0-9_.]+", "-", subject).strip("-.")
    # Names that lose more than their colons could collide, also on a disk that ignores case.
    return slug if slug == subject.replace(":", "-").lower() else f"{slug[:60]}-{short_hash(subject)}"


def suite_folder(suite: str, capabilities: JsonObject, cases: Json) -> str:
    """Capabilities at their defaults are left out, so a release that adds one keeps the key."""
    return f"{suite}-{short_hash([capabilities, cases])}"


def normalized(value: Json) -> Json:
    """Syrupy compares text, so `1.0` must be `1`, and no lone surrogate may be left for UTF-8 to choke on."""
    if isinstance(value, dict):
        return {normalized(key): normalized(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [normalized(item) for item in value]
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value


@dataclass(frozen=True)
class Snapshots:
    folder: Path

    @property
    def exist(self) -> bool:
        return any(self.folder.glob("*.json"))

    @property
    def names(self) -> frozenset[str]:
        return frozenset(path.stem for path in self.folder.glob("*.json"))

    @property
    def remembered(self) -> frozenset[str]:
        """The cases beyond the key's that have been locked."""
        return frozenset(read_text(index).splitlines()) if (index := self.folder / _INDEX).is_file() else frozenset()

    def remember(self, names: Collection[str]) -> None:
        if not (known := self.remembered).issuperset(names):
            write_text(self.folder / _INDEX, "".join(f"{name}\n" for name in sorted(known.union(names))))

    @property
    def versions(self) -> dict[str, str]:
        lines = read_text(file).splitlines() if (file := self.folder / _VERSIONS).is_file() else []
        return {
            name.strip(): version.strip() for name, _, version in (line.partition("==") for line in lines) if version
        }

    def note_versions(self, versions: Mapping[str, str]) -> None:
        if self.exist and versions != self.versions:
            write_text(self.folder / _VERSIONS, "".join(f"{name}=={versions[name]}\n" for name in sorted(versions)))

    def path(self, name: str) -> Path:
        try:
            check_path(file := f"{name}.json")
            if "/" in name:
                raise ValueError("it has a slash")
        except ValueError as error:
            raise UsageError(f'the case "{name}" cannot name a snapshot: {error}; rename it') from None
        return self.folder / file

    def changes(self, name: str, report: Json) -> list[str]:
        """How a report differs from its snapshot: in words where there are some, and then by field."""
        if not self.path(name).is_file():
            return ["it has no snapshot, though the other fixed cases have"]
        fields = differences(stored := _read(self.path(name)), _in_terms_of(stored, report))
        return [*of_reports(stored, report), *fields] if fields else []

    def update(self, reports: Mapping[str, Json]) -> list[Path]:
        """Write those that changed, as Syrupy would. No other file in the folder is touched."""
        from syrupy.extensions.json import JSONSnapshotExtension

        serialize = JSONSnapshotExtension().serialize
        texts = {self.path(name): str(serialize(stored_form(report))) for name, report in reports.items()}
        changed = [path for path, text in texts.items() if not self.holds(path, text)]
        for path in changed:
            write_text(path, texts[path])
        return changed

    @staticmethod
    def holds(path: Path, text: str) -> bool:
        """A broken file is to be replaced, and a later release's is not. Git may have given it CRLF."""
        try:
            stored = read_json(path)
        except UsageError:
            return False
        refuse_newer(stored, str(path))
        return path.read_bytes().replace(b"\r\n", b"\n") == text.encode()


def stored_form(report: JsonObject) -> JsonObject:
    return {"schemaVersion": 1} | report


def _read(path: Path) -> Json:
    """A snapshot without a `schemaVersion` is of the first."""
    refuse_newer(stored := read_json(path), str(path))
    if isinstance(stored, dict):
        stored.pop("schemaVersion", None)
    return normalized(stored)


def _in_terms_of(stored: Json, report: Json) -> Json:
    """A failure that was stored without a kind matches any kind of its check."""
    was = stored.get("failed") if isinstance(stored, dict) else None
    if not isinstance(was, list) or not isinstance(report, dict) or "failed" not in report:
        return report
    pairs = ((now, f"{now.partition(' (')[0]} ({ANY_KIND})") for now in report["failed"])
    return report | {"failed": sorted(plain if plain in was else now for now, plain in pairs)}


def differences(was: Json, now: Json) -> list[str]:
    # As text, since Python takes True for 1.
    if json.dumps(was, sort_keys=True) == json.dumps(now, sort_keys=True):
        return []
    from deepdiff import DeepDiff

    lines = []
    tree = DeepDiff(was, now, view="tree", zip_ordered_iterables=True, threshold_to_diff_deeper=0)
    for kind, changes in tree.items():
        for change in changes:
            place = place_of(change.path(output_format="list")) or "report"
            old = "nothing" if kind.endswith("added") else show(change.t1, 80)
            new = "nothing" if kind.endswith("removed") else show(change.t2, 80)
            lines.append(f"{place}: {old} -> {new}")
    lines.sort()
    more = [f"and {len(lines) - _SHOWN_CHANGES} more"] if len(lines) > _SHOWN_CHANGES else []
    return lines[:_SHOWN_CHANGES] + more
