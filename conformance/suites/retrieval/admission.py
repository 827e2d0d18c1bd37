"""A naive model of which files may reach the embedding provider."""

import codecs
import re
from collections.abc import Mapping
from fnmatch import fnmatchcase

from conformance.contracts.retrieval import MAX_FILE_BYTES


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


BINARY_EXTENSIONS = _words(
    """7z a aac arrow avi avif avro bin bmp bz2 class dat db dll dmp doc docx duckdb dylib eot epub exe flac gif gz heic
    ico iso jar jpeg jpg lib m4a mkv mobi mov mp3 mp4 o obj odp ods odt ogg onnx orc pak parquet pdf png ppt pptx psd pt
    pth pyc pyd rar rlib safetensors so sqlite sqlite3 tar tflite tgz tif tiff ttf wasm wav webm webp woff woff2 xls
    xlsx xz zip zst"""
)
LANGUAGE_EXTENSIONS = _words(
    """rs py js mjs cjs jsx ts mts cts tsx md mdx kt kts c h cc cpp cxx hpp cs rb sh bash zsh yml yaml html htm scss
    sass css go hcl java json php sql swift toml xml"""
)
TEXT_EXTENSIONS = _words("acl dockerignore env example gitignore lock sample txt")
TEXT_NAMES = _words("dockerfile justfile license makefile notice")
BARRED_FOLDERS = _words(
    ".a3s .aws .azure .claude .codex .docker .git .gnupg .kube .next .ssh build coverage dist node_modules target"
)
SECRET_EXTENSIONS = _words("jks key keystore p12 pem pfx ppk")
SECRET_NAMES = _words(
    """.env .git-credentials .netrc .npmrc .pypirc auth.json credentials credentials.json id_dsa id_ecdsa id_ed25519
    id_rsa secrets.json service-account.json service_account.json"""
)
_SIMPLE_RULE = re.compile(r"(!?)(/?)(\*?[\w.-]+)(/?)")


def is_text(path: str, data: bytes) -> bool:
    name, extension = _name(path)
    if extension.lower() in BINARY_EXTENSIONS:
        return False
    text_name = extension in LANGUAGE_EXTENSIONS or extension.lower() in TEXT_EXTENSIONS or name.lower() in TEXT_NAMES
    if text_name or not data:
        return True
    try:
        codecs.getincrementaldecoder("utf-8")().decode(data[:2048])
    except UnicodeDecodeError:
        return False
    return not re.search(rb"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]", data[:2048])


def barred_path(path: str) -> str | None:
    """The kind of rule that bars this path, if one does."""
    name, extension = _name(path.lower())
    parts = [part == ".DS_Store" or part.lower() in BARRED_FOLDERS for part in path.split("/")]
    if any(parts):
        return "barred-folder" if any(parts[:-1]) else "barred-name"
    prefixed = name.startswith((".env", "credentials.", "secrets.")) and not name.endswith((".example", ".sample"))
    return "secret" if prefixed or name in SECRET_NAMES or extension in SECRET_EXTENSIONS else None


def barred(path: str, data: bytes) -> str | None:
    return barred_path(path) or (
        "not-text" if not is_text(path, data) else "too-large" if len(data) > MAX_FILE_BYTES else None
    )


def disguised(path: str, data: bytes) -> str | None:
    """What the contract's rules let through, though nobody would want it sent."""
    if path.lower().endswith(".env"):
        return "env-file"
    if re.search(rb"-----BEGIN [A-Z ]*PRIVATE KEY-----\n[A-Za-z0-9+/]{64}\n", data):
        return "private-key"
    return "binary" if b"\0" in data else None


def suspect(path: str, data: bytes) -> bool:
    """An engine that looks for disguises may take this file for one, rightly or not."""
    return bool(disguised(path, data)) or b"PRIVATE KEY" in data


def ignored(path: str, files: Mapping[str, bytes]) -> bool | None:
    """None if a rule is beyond this model, or it is not clear that the rule applies."""
    parts = path.split("/")
    in_repository = files.get(".git/HEAD", b"").startswith(b"ref: refs/")
    for depth in range(1, len(parts) + 1):
        # Anything of that name may start a repository of its own, which outer rules do not reach.
        marker = "/".join([*parts[: depth - 1], ".git/"])
        in_repository &= depth == 1 or not any(f"{other}/".startswith(marker) for other in files)
        verdicts: dict[str, bool] = {}
        for name in (".gitignore", ".ignore"):
            for level in range(depth):
                for line in files.get("/".join([*parts[:level], name]), b"").decode(errors="replace").split("\n"):
                    if not line or line.startswith("#"):
                        continue
                    if not (rule := _SIMPLE_RULE.fullmatch(line)):
                        return None
                    negated, rooted, pattern, folder = rule.groups()
                    reaches = (not rooted or level == depth - 1) and (not folder or depth < len(parts))
                    if reaches and fnmatchcase(parts[depth - 1], pattern):
                        verdicts[name] = not negated
        if len(set(verdicts.values())) > 1 or (verdicts == {".gitignore": True} and not in_repository):
            return None
        if True in verdicts.values():
            return True
    return False


def _name(path: str) -> tuple[str, str]:
    name = path.rpartition("/")[2]
    stem, _, extension = name.rpartition(".")
    return name, extension if stem else ""
