"""Conformance tests for what an AI agent gets to see. The names here are the public API for suites and presets."""

__version__ = "0.2.0"

TYPE_CHECKING = False  # importing `typing` would slow `--help`
if TYPE_CHECKING:
    from conformance.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        """They load on first use, so that `--help` and a pytest run that does not use the kit stay quick."""
        from importlib import import_module
        from importlib.util import find_spec

        # `from conformance import cli` asks here before it looks for the module.
        if not find_spec(f"conformance.{name}") and name in (
            *(api := import_module("conformance.api")).__all__,
            "__all__",
        ):
            return getattr(api, name)
        raise AttributeError(f"module 'conformance' has no attribute {name!r}")
