"""The reference trimmer. It keeps the strictest promises, so it is the same under any capabilities."""

from conformance.contracts.trimming import TrimmingCaps
from conformance.reference.trimming import WindowTrimmer


def for_capabilities(caps: TrimmingCaps) -> WindowTrimmer:
    return WindowTrimmer()
