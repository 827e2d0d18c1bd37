import os
import subprocess
from pathlib import Path

import pytest

from conformance.engine.corpus import LeftOut, corpus_text
from conformance.engine.errors import UsageError
from conformance.runner.corpus_walk import IGNORED, MAX_FOLDER_DEPTH, SECRET, corpus_files

TREE = {
    ".gitignore": "*.log\n/docs/drafts/\ndata/\n",
    "docs/.gitignore": "\ufeff!kept.log\r\nlocal.md\r\n",
    "docs/deep/.gitignore": "*.txt\n",
    "../config/git/ignore": "*.bak\n",
}
DOCS = ["a.md", "a.txt", "a.log", "kept.log", "a.bak", "drafts/a.md", "deep/a.txt", "deep/local.md", "deep/b.md"]


@pytest.fixture
def write(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))

    def write(files):
        for name in files:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes((files[name] if isinstance(files, dict) else "text").encode())

    return write


def having(root, reason=None):
    found = corpus_files(Path(root))
    return {path.as_posix() for path, why in found.items() if why == reason and path.name != ".gitignore"}


def test_ignore_files_hold_without_a_checkout(write):
    write(TREE | {f"docs/{name}": "" for name in DOCS})
    assert having("docs") == {"docs/a.md", "docs/a.txt", "docs/kept.log", "docs/deep/b.md"}
    assert "docs/drafts" in having("docs", IGNORED)


def test_what_is_read_is_what_git_would_add(write, program, tmp_path):
    subprocess.run([program("git"), "init", "-q"], check=True)
    write(TREE | {f"docs/{name}": "" for name in DOCS} | {".git/info/exclude": "b.md", "../mine": "a.md"})
    write({"../gitconfig": f"[core]\nexcludesFile = {(tmp_path / 'mine').as_posix()}", "../.gitignore": "*"})
    listed = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard", "-x", ".gitignore"], text=True)
    assert having("docs") == set(listed.split()) == {"docs/a.bak", "docs/a.txt", "docs/kept.log"}


def test_an_ignored_folder_is_read_when_it_is_named(write):
    write(TREE | dict.fromkeys(["data/set/a.md", "data/set/a.log", "data/set/.env"], ""))
    assert having("data") == having("data/set") == {"data/set/a.md"}


def test_secrets_and_links_to_them_are_left_out(write):
    secrets = {".env", ".env.local", "PROD.ENV", "id_rsa", "tls.key", "credentials.json", "app-secrets.yaml", ".npmrc"}
    write([*secrets, ".aws/config", "../outside.md", "environment.md", "tokens.md", "keyboard.md", "a.log"])
    write({".gitignore": "*.log"})
    links = {"1": ".env", "2": ".aws/config", "3": "a.log", "4": "../outside.md", "5": "..", "6": "tokens.md"}
    for name, target in links.items():
        Path(name).symlink_to(target)
    assert having(".", SECRET) == secrets | {".aws"} and having("1", SECRET) == {"1"}
    assert having(".") == {"environment.md", "tokens.md", "keyboard.md", "6"}


def test_folders_past_the_limit_are_refused(write):
    write(["d/" * MAX_FOLDER_DEPTH + "a.md"])
    assert len(having(".")) == 1
    folders = ["d/" * depth for depth in range(MAX_FOLDER_DEPTH + 1, 1201)]
    for folder in folders:
        Path(folder).mkdir()
    try:
        with pytest.raises(UsageError, match="d holds folders nested deeper than the limit of 100"):
            having(".")
    finally:
        for folder in reversed(folders):  # pytest's own clean-up is recursive
            Path(folder).rmdir()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    (path := tmp_path / "a.md").write_bytes("né\r\n".encode(encoding))
    assert corpus_text(path) == "né\r\n"


@pytest.mark.parametrize("text", ["key = 'env-4Hs8vB'", f"-----BEGIN RSA PRIVATE KEY-----\n{'A' * 64}\n"])
def test_a_file_with_a_secret_inside_is_left_out(tmp_path, monkeypatch, text):
    monkeypatch.setitem(os.environ, "MY_API_KEY", "env-4Hs8vB")
    (path := tmp_path / "a.md").write_text(text)
    with pytest.raises(LeftOut, match="a secret inside"):
        corpus_text(path)


def test_a_run_says_what_it_skipped_and_never_shows_it_to_the_subject(kit):
    for name, text in {".gitignore": "*.log", "c/.env": "MINE 1", "c/a.log": "MINE 1", "c/a.md": "public"}.items():
        kit.write(name, text)
    ran = kit.quick("-k", "no-crash", "--corpus", "c", *kit.chunker("'MINE 1' in text and os._exit(1)"))
    assert ran.status == 0 and "1 ignored by git: a.log" in ran.out and "1 named as a secret: .env" in ran.out
