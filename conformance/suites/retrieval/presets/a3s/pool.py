"""The pool contract: a session on the route, asked only for its pool's health."""

import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from types import SimpleNamespace

from conformance.contracts.pool import Pool
from conformance.contracts.values import Json, Unavailable
from conformance.suites.retrieval.presets.a3s.sdk import Route, Sdk


class Pools:
    def __init__(self, sdk: Sdk) -> None:
        self._sdk, self._open = sdk, ExitStack()

    def open_pool(self, route: Mapping[str, Json]) -> Pool:
        # Dropping what the config cannot say would blame the SDK for the digest of another route.
        if route.get("account_id") is not None:
            raise Unavailable("A3S's config has no key for a route's account")
        if "/" in route["provider"]:
            raise Unavailable("A3S's config cannot name a provider that holds a slash")
        folder = self._open.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        opened = self._sdk.open(Route(route["provider"], route["model"], route["api_key"], route["base_url"]), folder)
        self._open.callback(self._sdk.wait, opened.close)
        # This is how A3S refuses a route: the session opens, and has no pool.
        if opened.session.model_generation_pool_health() is None:
            raise ValueError("A3S made no pool for this route")
        return SimpleNamespace(health=opened.session.model_generation_pool_health)

    def close_all(self) -> None:
        """The contract has no `close`, so a case's sessions end before the next case."""
        self._open.close()
