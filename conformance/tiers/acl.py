"""A3S Code's `.a3s/config.acl`, read in place. An error gives a line and a cause, and nothing that the file holds."""

import functools
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args

from conformance.contracts.values import Json
from conformance.engine.errors import UsageError
from conformance.tiers.route import CONFIG_PLACE, Route, check_key, checked_url, config_text

_GRAMMAR = r"""
start: (setting | block)*
setting: NAME "=" value ","?
block: NAME STRING* "{" start "}"
?value: STRING -> string
      | NUMBER -> number
      | NAME -> word
      | NAME "(" STRING ")" -> call
      | "[" (value ("," value)* ","?)? "]" -> array
      | "{" pair* "}" -> object
pair: (NAME | STRING) ("=" | ":") value ","?
NAME: /[A-Za-z_][\w-]*/
NUMBER: /-?[0-9]{1,30}(\.[0-9]+)?([eE][-+]?[0-9]+)?/
STRING: /"(\\.|[^"\\\n])*"/ | /'[^'\n]*'/
%ignore /\s+/
%ignore /(#|\/\/)[^\n]*/
"""
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\", '"': '"'}
_WORDS = {"true": True, "false": False, "null": None}


@dataclass(frozen=True)
class Setting:
    line: int
    key: str
    # None for null, and for a variable that is not set.
    value: Json = field(repr=False)


@dataclass(frozen=True)
class Block:
    line: int
    kind: str
    labels: tuple[str, ...] = field(repr=False)
    items: tuple["Setting | Block", ...] = field(repr=False)

    def child(self, kind: str, label: str) -> "Block | None":
        """The first with this label."""
        blocks = (item for item in self.items if isinstance(item, Block) and item.kind == kind)
        return next((block for block in blocks if block.labels[:1] == (label,)), None)

    def get(self, key: str, kind: type) -> Any:
        """By its name in either case style; None if it is absent."""
        camel = re.sub(r"_(.)", lambda found: found[1].upper(), key)
        for item in reversed(self.items):
            if isinstance(item, Setting) and item.key in (key, camel) and item.value is not None:
                if type(item.value) is not kind:
                    wanted = {str: "a string", bool: "true or false", dict: "an object"}[kind]
                    raise refusal(item.line, f"{key} must be {wanted}")
                return item.value
        return None


def refusal(line: int | None, cause: str) -> UsageError:
    return UsageError(f"{CONFIG_PLACE}: line {line or 1}: {cause}")


def read_config(env: Mapping[str, str]) -> Block:
    return parse(config_text(env), env)


def parse(text: str, env: Mapping[str, str]) -> Block:
    text = re.sub(r"\r\n?", "\n", text)  # or a comment would run on to the end of a file with CR alone
    try:
        return Block(1, "", (), _Reader(env).transform(_parser().parse(text)))
    except UnexpectedCharacters as error:
        unclosed = error.char in "\"'"
        cause = "a string is not closed on its line" if unclosed else f"column {error.column} has a stray character"
        raise refusal(error.line, cause) from None
    except UnexpectedToken as error:
        if error.token.type == "$END":
            raise refusal(error.line, "the file ends inside a setting, a list or a block") from None
        raise refusal(error.line, f'column {error.column} fits neither key = value nor kind "label" {{ }}') from None
    except Exception as error:  # lark wraps what the reader raises
        if isinstance(inner := getattr(error, "orig_exc", error), RecursionError):
            raise UsageError(f"{CONFIG_PLACE}: it is nested too deeply") from None
        raise inner from None


@functools.cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", lexer="basic")


@v_args(inline=True)
class _Reader(Transformer[Token, Any]):
    def __init__(self, env: Mapping[str, str]) -> None:
        super().__init__()
        self.env = env

    def start(self, *items: Setting | Block) -> tuple[Setting | Block, ...]:
        return items

    def setting(self, name: Token, value: Json) -> Setting:
        return Setting(name.line or 1, str(name), value)

    def block(self, name: Token, *rest: Any) -> Block:
        return Block(name.line or 1, str(name), tuple(map(self.string, rest[:-1])), rest[-1])

    def string(self, token: Token) -> str:
        body = token[1:-1]
        return body if token[0] == "'" else re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[0]), body)

    def number(self, token: Token) -> float:
        return int(token) if token.lstrip("-").isdigit() else float(token)

    def word(self, token: Token) -> bool | None:
        if token not in _WORDS:
            raise refusal(token.line, "a bare word is no value; put it in quotes")
        return _WORDS[token]

    def call(self, name: Token, variable: Token) -> str | None:
        if name != "env":
            raise refusal(name.line, "env is the only function")
        return self.env.get(self.string(variable))

    def array(self, *values: Json) -> list[Json]:
        return list(values)

    def object(self, *pairs: tuple[str, Json]) -> dict[str, Json]:
        return dict(pairs)

    def pair(self, key: Token, value: Json) -> tuple[str, Json]:
        return self.string(key) if key.type == "STRING" else str(key), value


def configured_route(env: Mapping[str, str], wanted: str | None) -> Route:
    config = read_config(env)
    label, slash, name = (wanted or config.get("default_model", str) or "").partition("/")
    source = "--model" if wanted else "default_model"
    if not slash:
        raise UsageError(f"{CONFIG_PLACE}: {source} must give a route, as PROVIDER/MODEL")
    if not (provider := config.child("providers", label)):
        raise UsageError(f"{CONFIG_PLACE}: no providers block has the label that {source} names")
    if not (model := provider.child("models", name)):
        raise refusal(provider.line, f"this provider has no models block with the label that {source} names")
    key, url, header = (
        model.get(each, str) or provider.get(each, str) or "" for each in ("api_key", "base_url", "session_id_header")
    )
    most = (model.get("limit", dict) or {}).get("output")
    try:
        # No default host: this key may be meant for another.
        if missing := next((each for each, value in (("api_key", key), ("base_url", url)) if not value), None):
            raise UsageError(f"the route has no {missing}, or the variable that gives it is not set")
        if header and not re.fullmatch(r"[A-Za-z0-9_-]+", header):
            raise UsageError("session_id_header is not the name of a header")
        if most is not None and (type(most) is not int or most < 1):
            raise UsageError("limit.output must be a whole number above 0")
        check_key(key := key.strip())
        base = checked_url(url, "base_url").removesuffix("/v1") + "/v1"
    except UsageError as error:
        raise refusal(model.line, str(error)) from None
    return Route(base, name, key, model.get("temperature", bool) is not False, most, header or None)
