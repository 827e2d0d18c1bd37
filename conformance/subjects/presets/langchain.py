"""Release 0.1.0 had this preset here, and programs may import it."""

from conformance.suites.chunking.presets.langchain import PACKAGES, VARIANTS, build

__all__ = ["PACKAGES", "VARIANTS", "build"]
