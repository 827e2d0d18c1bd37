"""What a file's name says about it. The lists are A3S Code's."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


BINARY_EXTENSIONS = _words(
    """7z a aac arrow avi avif avro bin bmp bz2 class dat db dll dmp doc docx duckdb dylib eot epub exe flac gif gz heic
    ico iso jar jpeg jpg lib m4a mkv mobi mov mp3 mp4 o obj odp ods odt ogg onnx orc pak parquet pdf png ppt pptx psd pt
    pth pyc pyd rar rlib safetensors so sqlite sqlite3 tar tflite tgz tif tiff ttf wasm wav webm webp woff woff2 xls
    xlsx xz zip zst"""
)
TEXT_EXTENSIONS = _words("acl dockerignore env example gitignore lock sample txt")
TEXT_NAMES = _words("dockerfile justfile license makefile notice")
BARRED_PARTS = _words(
    ".a3s .aws .azure .claude .codex .docker .git .gnupg .kube .next .ssh build coverage dist node_modules target"
)
SECRET_EXTENSIONS = _words("jks key keystore p12 pem pfx ppk")
SECRET_NAMES = _words(
    """.env .git-credentials .netrc .npmrc .pypirc auth.json credentials credentials.json id_dsa id_ecdsa id_ed25519
    id_rsa secrets.json service-account.json service_account.json"""
)
_LANGUAGE_EXTENSIONS = {
    "c": "c h",
    "cpp": "cc cpp cxx hpp",
    "csharp": "cs",
    "html": "html htm",
    "javascript": "js mjs cjs",
    "javascript-react": "jsx",
    "kotlin": "kt kts",
    "markdown": "md mdx",
    "python": "py",
    "ruby": "rb",
    "rust": "rs",
    "scss": "scss sass",
    "shell": "sh bash zsh",
    "typescript": "ts mts cts",
    "typescript-react": "tsx",
    "yaml": "yml yaml",
} | {name: name for name in _words("css go hcl java json php sql swift toml xml")}
_LANGUAGES = {ending: name for name, endings in _LANGUAGE_EXTENSIONS.items() for ending in endings.split()}


def ascii_lower(text: str) -> str:
    return text.encode(errors="surrogatepass").lower().decode(errors="surrogatepass")


def extension(name: str) -> str:
    """A name such as `.env` has none."""
    stem, _, ending = name.rpartition(".")
    return ending if stem else ""


def language(name: str) -> str | None:
    return _LANGUAGES.get(extension(name))


def is_text_name(name: str) -> bool:
    lower = ascii_lower(name)
    return bool(language(name)) or extension(lower) in TEXT_EXTENSIONS or lower in TEXT_NAMES
