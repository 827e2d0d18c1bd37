"""The route to a model, and an environment for the subject that holds no part of it. No error repeats a value."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib.util import find_spec

from conformance.engine.errors import UsageError
from conformance.tiers.route import (
    NEEDS_LIVE_EXTRA,
    ROOT_ENV,
    SHORTEST_SECRET,
    Route,
    check_key,
    checked_url,
    config_text,
)

KEY_ENV = "DEEPSEEK_API_KEY"
BASE_URL_ENV = "DEEPSEEK_BASE_URL"
BASE_URL = "https://api.deepseek.com"
MODEL = "deepseek-flash"
# The model of A3S Code's evaluation.
RETRIEVAL_MODEL = "deepseek-v4-pro"
_MODEL_VARIABLE = re.compile(r"(?i)^(DEEPSEEK|OPENAI|ANTHROPIC)_|(^|_)(API_KEY|API_BASE|BASE_URL|HEADERS)$")
_NAMED_VARIABLE = re.compile(r"""env\s*\(\s*["']([^"'\n]+)""")
_WRITTEN_KEY = re.compile(r"""(?i)api_?key\s*=\s*["']([^"'\n]+)""")


@dataclass(frozen=True)
class Access:
    """The options that say how to reach a model. None is the default."""

    base_url: str | None = field(default=None, repr=False)
    model: str | None = None
    key_env: str | None = field(default=None, repr=False)
    temperature: bool = True

    def route(self, env: Mapping[str, str]) -> Route:
        name = self.key_env or KEY_ENV
        if not (key := env.get(name, "").strip()):
            if not re.fullmatch(r"[A-Z][A-Z0-9]*(_[A-Z0-9]+)+", name):
                # It may be the key itself, given by mistake.
                raise UsageError("--key-env names no variable that is set; give the variable's name, not the key")
            raise UsageError(f"--record calls a model and needs a key: set {name}, or name a variable with --key-env")
        check_key(key)
        return Route(checked_url(self._base_url(env), f"--base-url or {BASE_URL_ENV}"), self.model or MODEL, key)

    def retrieval_route(self, env: Mapping[str, str]) -> Route:
        """A3S Code's configuration serves, unless an option says where the model or its key is."""
        if env.get(ROOT_ENV) and self.base_url is None and self.key_env is None:
            if find_spec("lark") is None:
                raise UsageError(f"reading the route in ${ROOT_ENV} {NEEDS_LIVE_EXTRA}")
            from conformance.tiers import acl

            route = acl.configured_route(env, self.model)
        else:
            route = replace(self, model=self.model or RETRIEVAL_MODEL).route(env)
        return replace(route, temperature=route.temperature and self.temperature)

    def scrubbed(self, env: Mapping[str, str]) -> dict[str, str]:
        """Without any provider's settings, and without any other variable that holds this key or endpoint."""
        name = self.key_env or KEY_ENV
        host = re.split(r"[/?#]", self._base_url(env).rpartition("://")[2])[0]
        names, values = {name}, [host]
        if env.get(ROOT_ENV):
            with suppress(UsageError):
                # Found without the parser, which may be missing or may refuse the file.
                names.update(_NAMED_VARIABLE.findall(text := config_text(env)))
                values += _WRITTEN_KEY.findall(text)
                values += self.retrieval_route(env).secrets
        values += [env.get(each, "").strip() for each in names - {ROOT_ENV}]
        names.add(ROOT_ENV)
        secrets = [secret for secret in values if len(secret) >= SHORTEST_SECRET]
        return {
            variable: value
            for variable, value in env.items()
            if variable not in names and not _MODEL_VARIABLE.search(variable) and not any(s in value for s in secrets)
        }

    def _base_url(self, env: Mapping[str, str]) -> str:
        # An empty option, as from an unset shell variable, must not send the key to the default host.
        return env.get(BASE_URL_ENV, BASE_URL) if self.base_url is None else self.base_url
