"""A scratch home for one run: its environment, its profile, and the patch that keeps dsh quiet."""

import json
import os
import shutil
from pathlib import Path

from conformance.contracts.values import JsonObject
from conformance.tiers.route import Route

PROFILE = "headless"
KEY_VARIABLE = "CONFORMANCE_MODEL_KEY"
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
_INHERITED = ("SYSTEMROOT", "NODE_EXTRA_CA_CERTS", "SSL_CERT_DIR")


def environment(home: Path) -> dict[str, str]:
    scratch = dict.fromkeys(("HOME", "USERPROFILE", "DSH_HOME", "TMPDIR", "TEMP", "TMP"), str(home))
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    return scratch | inherited | {"DSH_TELEMETRY_DISABLED": "1", "DO_NOT_TRACK": "1"}


def prepare(home: Path, profile: str, route: Route, endpoint: str) -> Path:
    """Returns the patch file."""
    if profile != PROFILE:
        bundles = ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-headless"]
        (folder := home / "profiles" / profile).mkdir(parents=True)
        (folder / "package.json").write_text(json.dumps({"private": True, "dsh": {"profile": {"bundles": bundles}}}))
    plugin = shutil.copy(Path(__file__).with_name("plugin.mjs"), home)
    provider = {
        "api": "openai-completions",
        "baseURL": route.base_url.rstrip("/"),
        "apiKeyEnv": KEY_VARIABLE,
        "models": [{"id": route.model, "contextWindow": 131_072, "maxTokens": 8192}],
        "retryPolicy": {"mode": "normal", "maxRetries": 0},
    }
    recall = {"id": "conformance-recall", "name": str(plugin), "config": {"endpoint": endpoint, "profile": profile}}
    rows: list[JsonObject] = [
        *({"id": row, "disabled": True} for row in _SWITCHED_OFF),
        {"id": "llm-pi-ai", "config": {"providers": {"conformance": provider}}},
        {"id": "agent-default-model", "config": {"provider": "conformance", "model": route.model}},
        {"insert": [recall]},
    ]
    (patch := home / "conformance.patch.yml").write_text(json.dumps(rows))  # JSON is YAML
    return patch
