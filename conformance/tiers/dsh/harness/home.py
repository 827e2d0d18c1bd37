"""A scratch home for one run: its environment, its profile, and the patch that keeps dsh quiet."""

import json
import os
import shutil
from pathlib import Path

from conformance.contracts.values import JsonObject, Value
from conformance.tiers.route import LOOPBACK, Route

PROFILE = "headless"
KEY_VARIABLE = "CONFORMANCE_MODEL_KEY"
RETRY_AFTER = "retry-after"
# Telemetry, the title request, uploads that ride on model requests, the web, and the built-in route to DeepSeek.
# A build ignores the ids that it lacks.
_SWITCHED_OFF = (
    "session-telemetry-otel",
    "session-title-llm",
    "session-log-deepseek",
    "plugin-package-inventory-deepseek",
    "tool-web",
    "web-search-deepseek",
    "web-fetch-http",
    "web-deepseek-api",
    "llm-deepseek",
    "llm-deepseek-account",
)
# Windows starts no process without the first; a private endpoint may need the others.
_INHERITED = ("SYSTEMROOT", "NODE_EXTRA_CA_CERTS", "SSL_CERT_DIR", "SSL_CERT_FILE")
_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy")


class Plugin(Value):
    """A module for dsh to mount, and its settings."""

    module: Path
    config: JsonObject


def kits_plugin(home: Path, profile: str, endpoint: str) -> Plugin:
    module = Path(shutil.copy(Path(__file__).with_name("plugin.mjs"), home))
    return Plugin(module, {"endpoint": endpoint, "profile": profile, "retryAfter": str(home / RETRY_AFTER)})


def environment(home: Path) -> dict[str, str]:
    scratch = dict.fromkeys(("HOME", "USERPROFILE", "DSH_HOME", "TMPDIR", "TEMP", "TMP"), str(home))
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    if "SSL_CERT_FILE" in inherited:  # Node does not read it
        inherited.setdefault("NODE_EXTRA_CA_CERTS", inherited["SSL_CERT_FILE"])
    return scratch | inherited | {"DSH_TELEMETRY_DISABLED": "1", "DO_NOT_TRACK": "1"}


def proxies(route: Route) -> dict[str, str]:
    """The variables that send dsh's model requests through the user's proxy. The plugin's stay on loopback."""
    named = {name: os.environ[name] for name in _PROXIES if os.environ.get(name)}
    if route.local or not named:
        return {}
    given = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    direct = given if given == "*" else ",".join(filter(None, (given, *LOOPBACK)))
    return named | {"NO_PROXY": direct, "no_proxy": direct, "NODE_USE_ENV_PROXY": "1"}


def prepare(home: Path, profile: str, route: Route, plugin: Plugin) -> Path:
    """Returns the patch file."""
    if profile != PROFILE:
        bundles = ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-headless"]
        (folder := home / "profiles" / profile).mkdir(parents=True)
        (folder / "package.json").write_text(json.dumps({"private": True, "dsh": {"profile": {"bundles": bundles}}}))
    provider = {
        "api": "openai-completions",
        "baseURL": route.base_url.rstrip("/"),
        "apiKeyEnv": KEY_VARIABLE,
        "models": [{"id": route.model, "contextWindow": 131_072, "maxTokens": 8192}],
        "retryPolicy": {"mode": "normal", "maxRetries": 0},
    }
    recall = {"id": "conformance-recall", "name": str(plugin.module), "config": plugin.config}
    rows: list[JsonObject] = [
        *({"id": row, "disabled": True} for row in _SWITCHED_OFF),
        {"id": "llm-pi-ai", "config": {"providers": {"conformance": provider}}},
        {"id": "agent-default-model", "config": {"provider": "conformance", "model": route.model}},
        {"insert": [recall]},
    ]
    (patch := home / "conformance.patch.yml").write_text(json.dumps(rows))  # JSON is YAML
    return patch
