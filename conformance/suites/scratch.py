"""Places for a preset's stores. Bug reports copy this code, so it does not use the kit."""

import os
import secrets
import tempfile


def scratch_folder() -> "tempfile.TemporaryDirectory[str]":
    """In memory where the run has such a place, since syncing to a disk would be most of a case's time."""
    return tempfile.TemporaryDirectory(dir=os.environ.get("CONFORMANCE_MEMORY_SCRATCH"), ignore_cleanup_errors=True)


def random_name() -> str:
    return f"scratch_{secrets.token_hex(8)}"
