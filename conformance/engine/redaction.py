"""Takes secrets and this machine's paths out of what the kit shows and stores.

`redacted` is applied to what a subject said when it arrives, and to a report or a finding before it leaves. An error
passes through `masked` when it is put into words.
"""

import functools
import html
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar
from urllib.parse import quote, quote_plus, unquote

import msgspec

from conformance.engine.machine_paths import portable, relative, without_machine_paths

T = TypeVar("T")
Span = tuple[int, int]

MASK = "***"
# So much of a secret's start or end counts as the secret, where a text was cut.
_FRAGMENT = 6
# As a secret, each of these protects nothing, and hiding it would garble ordinary text.
_ORDINARY = {"password", "postgres", "changeme", "disabled", "required", "optional", "anonymous", "localhost"}
_SWITCH = re.compile(r"(?:(?i:true|false|yes|no|on|off|none|null)|\d{1,3}|\$\{?[A-Z_]+\d*\}?|\*+)[,.;)]*")
_SECRET_NAME = re.compile(
    r"(?:pass(?:word|wd|phrase)|secret|credential|(?:api|access|private)_?key|(?:api|access|auth)_?token)s?(?:_|\d*$)"
    r"|(?:token|(?:^|_)(?:key|pass|auth|authorization|cookie|dsn)|_pwd|_pat)(?:_?\d+)?$"
)
_ABOUT_A_SECRET = re.compile(r"_(?:file|path|dir|env|name|url|header|type|length|store|provider|helper)$")
_VALUE = r"""(?:\\?"(?P<double>[^"\n]*?)(?=\\?"|$)|'(?P<single>[^'\n]*)|(?P<bare>(?:(?!,\w+=|&\w+=|\\")[^\s'"])+))"""
# In each, the last group that matches is the secret, provided that `name`, if there is one, names a secret.
_SHAPES = (
    # `,key=` starts a preset's next option, and `:8000/` is a port.
    re.compile(r"://[^/:\s\[]*:(?!\d+/)((?:(?!,\w+=|://)\S){1,2000})(?=@)"),
    # The same, cut short before its `@`.
    re.compile(r"://[^/:\s\[@]*:(?!\d+\b)([^\s/@…]+)(?=$|…| \(\S+:\d+\))"),
    re.compile(r"://([\w-]{16,})@"),
    re.compile(r"[?&](?:key|sig|signature)=([^&\s'\"]+)"),
    re.compile(rf"(?<![\w-])(?P<name>[\w-]{{1,80}})=(?!=)(?={_VALUE})"),
    re.compile(rf"""(?<![\w-])(?P<name>--?[A-Za-z][\w-]{{0,80}})(?: +|['"], )(?!-)(?={_VALUE})"""),
    re.compile(rf"""['"](?P<name>[\w-]{{1,80}})\\?['"]: ?(?=\\?['"])(?={_VALUE})"""),
    re.compile(r"(?i)\b(?:authorization|api-key|x-[\w-]{1,30}-token): *+(?:(?:bearer|basic|token) +)?+([^\s'\"]+)"),
    re.compile(r"(?i)\bbearer +(?![a-z]{1,15}\b(?![.~+/=-]\w))([\w.~+/=-]{6,})"),
    re.compile(r"\b((?:sk-|gh[pousr]_|github_pat_|hf_|xox[abp]-|AIza)(?=[\w-]*[A-Z\d])[\w-]{20,})"),
)
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY-----(?:\s|\\n)+[\w+/]{40}")

# Fields that stay as they are: cases, which must replay, and the kit's own names. `fixed` was redacted on arrival.
_INTACT = {"input", "shown", "fixed", "result", "measured", "passed", "silenced", "situations", "also_fails", "part_of"}
_INTACT |= {"id", "check", "kind", "level", "verdict", "rule", "suite", "name", "stale", "profile", "provenance"}
# Programs and evidence, in which `password=x` is no secret.
_VERBATIM = {"snippet", "messages", "details"}
_remembered: set[str] = set()


def remember(secrets: Iterable[str]) -> None:
    """From now on these are hidden wherever they stand."""
    _remembered.update(secrets)


def secrets_in(text: str) -> set[str]:
    """What stands in a secret's place in a command or a URL."""
    return {text[start:end] for start, end in _shaped(text)}


def known_secrets() -> frozenset[str]:
    return secrets_among(tuple(os.environ.items())).union(_remembered)


def holds_secret(text: str, secrets: frozenset[str] | None = None) -> bool:
    """Reading the environment costs more than searching a file, so pass `known_secrets()` for many."""
    spellings = _spellings(known_secrets() if secrets is None else secrets)
    return bool(_PRIVATE_KEY.search(text)) or any(each in text for each in spellings)


def masked(text: str) -> str:
    return _masked(text, [*_known(text, _spellings(known_secrets())), *_shaped(text)])


def without_known(text: str) -> str:
    """For a model's text or code, in which `password=x` is no secret."""
    return _masked(text, list(_known(text, _spellings(known_secrets()))))


def redacted(value: T, case: object = None, *, paths: bool = True) -> T:
    """A copy of a text, or of a value with all its texts. What its case holds is no secret, and stays."""
    spellings = functools.cache(lambda: _spellings(known_secrets()))

    def walk(item: Any, field: str, given: Callable[[], str]) -> Any:
        if isinstance(item, msgspec.Struct):
            if inputs := [each.input for each in getattr(item, "findings", [item]) if hasattr(each, "input")]:
                given = _text_of(inputs)
            names = (name for name in item.__struct_fields__ if name not in _INTACT and getattr(item, name))
            return msgspec.structs.replace(item, **{name: walk(getattr(item, name), name, given) for name in names})
        if isinstance(item, dict):
            return {key: walk(each, field, given) for key, each in item.items()}
        if type(item) in (list, tuple):
            return type(item)(walk(each, field, given) for each in item)
        if not isinstance(item, str):
            return item
        if field in ("case", "baseline"):
            return relative(item)
        spans = [*_known(item, spellings()), *(() if field in _VERBATIM else _shaped(item))]
        text = _masked(item, [span for span in spans if item[slice(*span)] not in given()])
        if field in ("subject", "spec", "capabilities"):
            return portable(text)
        runs = field in ("snippet", "messages", "replay")
        return without_machine_paths(text, given) if paths and not runs else text

    result: T = walk(value, "", _text_of(case))
    return result


def _text_of(case: object) -> Callable[[], str]:
    """Its strings as they are, and as a message quotes them."""

    def strings(item: object) -> Iterator[str]:
        if isinstance(item, str):
            yield from (item, json.dumps(item, ensure_ascii=False))
        elif isinstance(item, msgspec.Struct):
            yield from strings(msgspec.structs.astuple(item))
        elif isinstance(item, dict | list | tuple):
            for each in item.items() if isinstance(item, dict) else item:
                yield from strings(each)

    return functools.cache(lambda: "\0".join(strings(case)))


def _names_secret(name: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", name.lstrip("-")).lower()
    return bool(_SECRET_NAME.search(words)) and not _ABOUT_A_SECRET.search(words)


def _shaped(text: str) -> Iterator[Span]:
    for shape in _SHAPES:
        for match in shape.finditer(text):
            name, group = match.groupdict().get("name"), match.lastindex or 0
            # In a message, `key=` and `sort_key=` are a record's. `--key` and `OPENAI_KEY=` are credentials.
            of_record = name and re.fullmatch(r"KEY|(?!-|.*(?:api|access|secret|private))[a-z_]*key", name)
            if match[group] and not _SWITCH.fullmatch(match[group]) and (not name or _names_secret(name)):
                yield from () if of_record else [match.span(group)]


@functools.lru_cache(1)
def secrets_among(variables: tuple[tuple[str, str], ...]) -> frozenset[str]:
    named = (value for name, value in variables if _names_secret(name) and not _is_path(value))
    return frozenset(named).union(*(secrets_in(value) for _, value in variables))


def _is_path(value: str) -> bool:
    return value.startswith(os.sep) and os.access(value, os.F_OK)


@functools.lru_cache(1)
def _spellings(secrets: frozenset[str]) -> frozenset[str]:
    """Each as it reads in JSON, Python, a URL or HTML, also when that was done twice."""
    found = {re.sub(r"^\w+://", "", each.strip()) for each in secrets}
    found = {each for each in found | set(map(unquote, found)) if not _is_trivial(each)}
    for _ in range(2):
        for each in list(found):
            data = each.encode(errors="backslashreplace")
            quoted = json.dumps(each), json.dumps(each, ensure_ascii=False), repr(each), ascii(each), repr(data)[1:]
            found |= {text[1:-1] for text in quoted} | {quote(data), quote_plus(data), html.escape(each)}
    return frozenset(found)


def _is_trivial(value: str) -> bool:
    plain = value.isalpha() or value.isdigit()
    return len(value) < (8 if plain else _FRAGMENT) or value.lower() in _ORDINARY


def _known(text: str, spellings: Iterable[str]) -> Iterator[Span]:
    for secret in spellings:
        if secret[:_FRAGMENT] in text:
            yield from _starts(text, secret)
        if secret[-_FRAGMENT:] in text:
            yield from ((len(text) - end, len(text) - start) for start, end in _starts(text[::-1], secret[::-1]))


def _starts(text: str, secret: str) -> Iterator[Span]:
    """Where the secret stands whole, or its start before a cut. A start that is only a word may be a coincidence."""
    for match in re.finditer(f"(?={re.escape(secret[:_FRAGMENT])})", text):
        part = os.path.commonprefix([secret, text[match.start() : match.start() + len(secret)]])  # noqa: RUF071
        end = match.start() + len(part)
        if part == secret or not (text[end : end + 1].isalnum() or re.fullmatch(r"[\W_]*[A-Za-z]{0,12}[\W_]*", part)):
            yield match.start(), end


def _masked(text: str, spans: list[Span]) -> str:
    parts, done = list[str](), 0
    for start, end in sorted(spans):
        if start > done or not parts:
            parts += [text[done:start], MASK]
        done = max(done, end)
    return "".join(parts) + text[done:]
