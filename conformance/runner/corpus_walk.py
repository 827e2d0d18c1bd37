"""Which files of a user's folder may be read. Their text can reach cases and reports, so private ones are left out."""

# `os.path` answers for a name that is too long or forbidden, where `Path` raises.
# ruff: noqa: PTH110, PTH111, PTH112, PTH114

import fnmatch
import os
import re
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from pathspec import GitIgnoreSpec

from conformance.engine.errors import UsageError
from conformance.reference.listing import IgnoreFile, Listing, Rules

MAX_FOLDER_DEPTH = 100
IGNORED, SECRET = "ignored by git", "named as a secret"
_VERSION_CONTROL = {".git", ".hg", ".svn"}
_SECRET_NAMES = """
    .env* *.env *.env.* .dev.vars *.tfvars *.tfvars.json *.tfstate *.tfstate.* kubeconfig *.kubeconfig *.ovpn
    *.key *.pem *.p8 *.p12 *.pfx *.ppk *.jks *.keystore *.kdbx *.gpg id_rsa* id_dsa* id_ecdsa* id_ed25519*
    .ssh .aws .azure .gnupg .kube .docker .netrc _netrc .npmrc .pypirc .pgpass .my.cnf .htpasswd .s3cfg .boto
    .*_history auth.json token.json token.txt .token *[-_.]token service[-_]account*.json client_secret*
    api[-_]key api[-_]key.* api[-_]keys.* apikey apikey.* password.txt passwords.*
    secret secrets secret.* secrets.* *[-_.]secret *[-_.]secrets *[-_.]secret.* *[-_.]secrets.*
    credentials credentials.* *[-_.]credentials *[-_.]credentials.*
"""
_SECRET_NAME = re.compile("|".join(map(fnmatch.translate, _SECRET_NAMES.split())), re.IGNORECASE)


def corpus_files(root: Path, without: Iterable[Path] = ()) -> dict[Path, str | None]:
    """Each file in a fixed order, with the reason if it must not be read. A folder that is left out is one entry.

    `without` are the kit's own folders, which a corpus such as `.` may hold.
    """
    if not root.exists():
        raise UsageError(f"--corpus {root}: no such file or folder")
    real, own = root.resolve(), {Path(os.path.realpath(folder)) for folder in without}
    if not root.is_dir():
        return {root: SECRET if _SECRET_NAME.match(root.name) or _SECRET_NAME.match(real.name) else None}
    listing = Listing(real, lambda name: False)

    def walk(folder: Path, rules: Rules) -> Iterator[tuple[Path, str | None]]:
        if len(folder.parts) - len(real.parts) > MAX_FOLDER_DEPTH:
            raise UsageError(
                f"--corpus {root}: {folder.relative_to(real).parts[0]} holds folders nested deeper than the limit of "
                f"{MAX_FOLDER_DEPTH} levels; flatten it, or add it to .gitignore"
            )
        try:
            with os.scandir(folder) as entries:
                children = sorted((entry.is_dir(follow_symlinks=False), entry.name) for entry in entries)
        except OSError:
            yield folder, "unreadable"
            return
        rules = _entered(listing, folder, rules)
        for is_folder, name in children:
            if (path := folder / name) in own or name in _VERSION_CONTROL:
                continue
            reason = SECRET if _SECRET_NAME.match(name) else IGNORED if rules.ignores(path, is_folder) else None
            yield from walk(path, rules) if is_folder and not reason else [(path, reason)]

    found = dict(walk(real, _rules_above(listing)))
    depth = len(real.parts)
    return {root.joinpath(*path.parts[depth:]): why or _bad_link(path, real, found) for path, why in found.items()}


def _bad_link(path: Path, root: Path, found: dict[Path, str | None]) -> str | None:
    """A link is read only if its target would be. No linked folder is entered, so links cannot loop."""
    if not os.path.islink(path):
        return None
    if os.path.isdir(path):
        return "linked folder"
    if not (target := Path(os.path.realpath(path))).is_relative_to(root):
        return "linked from outside the corpus"
    return "linked to a skipped file" if found.get(target, os.path.exists(target)) else None


def _entered(listing: Listing, folder: Path, rules: Rules) -> Rules:
    outer = rules.git
    if os.path.lexists(folder / ".git"):
        local = _git(folder, "--git-dir=.git", "rev-parse", "--git-path", "info/exclude") or ".git/info/exclude"
        outer = listing.read(folder, folder / local, _global_excludes(folder))
    return Rules(git=listing.read(folder, folder / ".gitignore") + outer)


def _global_excludes(folder: Path) -> Path:
    default = Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git/ignore")
    return folder / (_git(folder, "config", "--path", "core.excludesFile") or default)


def _git(folder: Path, *words: str) -> str:
    with suppress(OSError, subprocess.SubprocessError):  # there may be no git
        done = subprocess.run(["git", *words], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=30)
        return os.fsdecode(done.stdout).rstrip("\n")
    return ""


def _rules_above(listing: Listing) -> Rules:
    """Outside a checkout, the whole disk counts as one: an exported tree keeps its private files private."""
    root = listing.root
    top = Path(root.anchor)
    rules, named_though_ignored = Rules(git=listing.read(top, _global_excludes(root))), False
    for parent, child in zip(reversed(root.parents), [*reversed(root.parents), root][1:], strict=True):
        rules = _entered(listing, parent, rules)
        named_though_ignored |= rules.ignores(child, is_folder=True)
    if not named_though_ignored:
        return rules
    return Rules(git=tuple(_sparing(file, root) for file in rules.git))


def _sparing(file: IgnoreFile, root: Path) -> IgnoreFile:
    """The user named this folder, which overrides the patterns that ignore it as a whole, and no others."""
    below = f"{root.relative_to(file.folder).as_posix()}/"
    return IgnoreFile(file.folder, GitIgnoreSpec([each for each in file.spec.patterns if not each.match_file(below)]))
