"""Walking a workspace under its ignore files."""

import os
import re
import subprocess
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from pathspec import GitIgnoreSpec


@dataclass(frozen=True)
class IgnoreFile:
    folder: Path
    spec: GitIgnoreSpec

    def verdict(self, path: Path, is_folder: bool) -> bool | None:
        """True to ignore, False to keep, None if it has nothing to say."""
        below = path.relative_to(self.folder)
        found = self.spec.check_file(below.as_posix() + "/" * is_folder)
        if found.include is False and len(below.parts) > 1:
            # `!logs/` keeps the folder. It does not shield what is inside from other ignore files.
            inherited = self.spec.check_file(f"{below.parent.as_posix()}/").index == found.index
            return None if inherited else False
        return found.include


@dataclass(frozen=True)
class Rules:
    """The ignore files in force in one folder, the strongest first."""

    plain: tuple[IgnoreFile, ...] = ()
    git: tuple[IgnoreFile, ...] = ()
    repository: Path | None = None

    def ignores(self, path: Path, is_folder: bool) -> bool:
        verdicts = (file.verdict(path, is_folder) for file in self.plain + self.git)
        return next((verdict for verdict in verdicts if verdict is not None), False)


class Listing:
    def __init__(self, root: Path, skips: Callable[[str], bool]) -> None:
        """`skips` takes the name of a folder, and says whether nothing in it could be of use."""
        self.root, self.skips = root, skips
        self.ignoring: set[Path] = set()

    def paths(self) -> list[str]:
        rules = Rules()
        for parent in reversed(self.root.parents):
            rules = self.enter(parent, rules)
        found = {*self.walk(rules), *self.tracked()}
        return sorted(path.relative_to(self.root).as_posix() for path in found)

    def walk(self, inherited: Rules) -> Iterator[Path]:
        folders = [(self.root, inherited)]
        while folders:
            folder, rules = folders.pop()
            rules = self.enter(folder, rules)
            for path, is_folder in _children(folder):
                if is_folder and self.skips(path.name):
                    continue
                if rules.ignores(path, is_folder):
                    self.ignoring.update(filter(None, [rules.repository]))
                elif is_folder:
                    folders.append((path, rules))
                else:
                    yield path

    def enter(self, folder: Path, rules: Rules) -> Rules:
        if os.path.lexists(folder / ".git"):
            rules = Rules(rules.plain, self.read(folder, *_exclude_files(folder)), folder)
        if rules.repository:
            rules = replace(rules, git=self.read(folder, folder / ".gitignore") + rules.git)
        return replace(rules, plain=self.read(folder, folder / ".ignore") + rules.plain)

    def read(self, folder: Path, *files: Path) -> tuple[IgnoreFile, ...]:
        found = []
        for file in files:
            with suppress(OSError):
                if file.is_file():
                    lines = file.read_text(encoding="utf-8-sig", errors="surrogateescape").split("\n")
                    found.append(IgnoreFile(folder, GitIgnoreSpec.from_lines(filter(_is_pattern, lines))))
        return tuple(found)

    def tracked(self) -> Iterator[Path]:
        """What git tracks is listed even if ignored. Git is asked only where the walk ignored something."""
        for repository in self.ignoring:
            for name in filter(None, _git(repository, "ls-files", "-z").split("\0")):
                if (path := repository / name).is_relative_to(self.root):
                    yield path


def _children(folder: Path) -> list[tuple[Path, bool]]:
    try:
        with os.scandir(folder) as entries:
            return [(folder / entry.name, entry.is_dir(follow_symlinks=False)) for entry in entries]
    except OSError:
        return []


def _is_pattern(line: str) -> bool:
    """Git skips a line that it cannot read, where pathspec would refuse the file."""
    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True


def _exclude_files(repository: Path) -> tuple[Path, Path]:
    local = _git(repository, "rev-parse", "--git-path", "info/exclude").rstrip("\n") or ".git/info/exclude"
    configured = _git(repository, "config", "--path", "core.excludesFile").rstrip("\n")
    default = Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git/ignore")  # noqa: PTH111
    return repository / local, repository / (configured or default)


def _git(repository: Path, *words: str) -> str:
    """Git's answer, or nothing if there is no index or no git."""
    # A hook's GIT_DIR would point at another repository, and fsmonitor would run a program that this one names.
    env = {key: value for key, value in os.environ.items() if key not in ("GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE")}
    with suppress(OSError, subprocess.SubprocessError):
        if (repository / ".git").is_file() or (repository / ".git/index").is_file():
            line = ["git", "-c", "core.fsmonitor=false", *words]
            done = subprocess.run(
                line, cwd=repository, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=30
            )
            return os.fsdecode(done.stdout)
    return ""
