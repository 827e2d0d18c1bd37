"""The route to a model, and an environment for the subject that holds no part of it. No error repeats a value."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from conformance.engine.errors import UsageError
from conformance.tiers.route import Route

KEY_ENV = "DEEPSEEK_API_KEY"
BASE_URL_ENV = "DEEPSEEK_BASE_URL"
ROOT_ENV = "A3S_REAL_EVAL_ROOT"
BASE_URL = "https://api.deepseek.com"
MODEL = "deepseek-v4-flash"
# The model of A3S Code's evaluation.
RETRIEVAL_MODEL = "deepseek-v4-pro"
# A shorter secret could not be told from ordinary text, and redacting it would damage the evidence.
_SHORTEST = 8
_MODEL_VARIABLE = re.compile(r"(?i)^(DEEPSEEK|OPENAI|ANTHROPIC)_|(^|_)(API_KEY|API_BASE|BASE_URL|HEADERS)$")


@dataclass(frozen=True)
class Access:
    """The options that say how to reach a model. None is the default."""

    base_url: str | None = field(default=None, repr=False)
    model: str | None = None
    key_env: str | None = field(default=None, repr=False)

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
            from conformance.tiers import acl  # it loads lark

            return acl.configured_route(env, self.model)
        return replace(self, model=self.model or RETRIEVAL_MODEL).route(env)

    def scrubbed(self, env: Mapping[str, str]) -> dict[str, str]:
        """Without any provider's settings, and without any other variable that holds this key or endpoint."""
        name = self.key_env or KEY_ENV
        host = re.split(r"[/?#]", self._base_url(env).rpartition("://")[2])[0]
        names, values = {name}, [host]
        if env.get(ROOT_ENV):
            from conformance.tiers import acl

            names.update(acl.variables(env))
            with suppress(UsageError):
                values += self.retrieval_route(env).secrets
        values += [env.get(each, "").strip() for each in names - {ROOT_ENV}]
        names.add(ROOT_ENV)
        secrets = [secret for secret in values if len(secret) >= _SHORTEST]
        return {
            variable: value
            for variable, value in env.items()
            if variable not in names and not _MODEL_VARIABLE.search(variable) and not any(s in value for s in secrets)
        }

    def _base_url(self, env: Mapping[str, str]) -> str:
        # An empty option, as from an unset shell variable, must not send the key to the default host.
        return env.get(BASE_URL_ENV, BASE_URL) if self.base_url is None else self.base_url


def check_key(key: str) -> None:
    if len(key) < _SHORTEST or not re.fullmatch(r"[!-~]+", key):
        raise UsageError(
            f"the key must be {_SHORTEST} or more ASCII characters with no space; "
            "for a server that needs none, set any such placeholder"
        )


def checked_url(url: str, source: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not re.search(r"\s", url)
    except ValueError:
        usable = False
    if not usable:
        raise UsageError(f"the base URL is not an http or https URL; check {source}")
    if parts.username is not None or parts.query or parts.fragment:
        raise UsageError("the base URL holds a user, a query or a fragment; leave it out, and use --key-env for a key")
    return url.rstrip("/")
