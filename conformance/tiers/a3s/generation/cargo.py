"""The compile oracle: a hidden test under real cargo. It runs model-written code, and is no sandbox."""

import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal

from conformance.contracts.values import Unavailable, Value
from conformance.engine.processes import Child
from conformance.suites.retrieval.fixture import SourceFile
from conformance.tiers.a3s.generation.fixture import MANIFEST
from conformance.tiers.local import finish, ms_since

_COMMAND = ("cargo", "test", "--offline", "--quiet")
# What rustup and the linker need. On Windows and macOS the linker finds its libraries through the environment.
_KEPT = {"PATH", "RUSTUP_TOOLCHAIN", "SDKROOT", "DEVELOPER_DIR"}
_KEPT_ON_WINDOWS = {"SYSTEMROOT", "PATHEXT", "PROGRAMDATA", "PROGRAMFILES", "PROGRAMFILES(X86)", "LIB", "INCLUDE"}
_TESTS_RAN = re.compile(rb"^test result: ok\. [1-9]\d* passed", re.MULTILINE)
_OUTPUT_BYTES = 65_536
_PROBE_SECONDS = 120


class Tested(Value):
    failure: Literal["CargoTestFailed", "CargoTimeout", "CargoUnavailable"] | None
    elapsed_ms: int
    # Cargo's first error.
    reason: str = ""


def require_cargo() -> None:
    """Raises Unavailable, so that a broken toolchain is not held against a model."""
    probe = run_tests([MANIFEST, SourceFile("src/lib.rs", "#[test]\nfn links() {}\n")], _PROBE_SECONDS)
    if probe.failure:
        raise Unavailable(f"the hidden tests need a working Rust toolchain, as from rustup: {probe.reason}")


def run_tests(files: Iterable[SourceFile], limit: float) -> Tested:
    """In a folder of their own, so that what cargo writes never reaches a workspace."""
    if not shutil.which(_COMMAND[0]):
        return Tested("CargoUnavailable", 0, "cargo is not on the PATH")
    with tempfile.TemporaryDirectory(prefix="conformance-", ignore_cleanup_errors=True) as folder:
        scratch = Path(folder).resolve()
        for file in files:
            # A workspace root of its own keeps cargo from joining one above the temporary folder.
            content = file.content + "\n[workspace]\n" * (file.path == MANIFEST.path)
            (path := scratch / "crate" / file.path).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode())
        began = time.perf_counter()
        try:
            child = Child(_COMMAND, cwd=scratch / "crate", env=_environment(os.environ, scratch), leader=True)
        except OSError as error:
            return Tested("CargoUnavailable", 0, f"cargo cannot be started: {error.strerror}")
        status, output = finish(child, limit, keep=_OUTPUT_BYTES)
        elapsed = ms_since(began)
    if status is None:
        return Tested("CargoTimeout", elapsed, f"cargo was stopped after {limit:g} s")
    if status:
        error_line = re.search(r"^error.*", child.tail(), re.MULTILINE)
        return Tested("CargoTestFailed", elapsed, error_line[0][:200] if error_line else f"cargo exited with {status}")
    # Code that ends the process with status 0 satisfies cargo.
    return (
        Tested(None, elapsed) if _TESTS_RAN.search(output) else Tested("CargoTestFailed", elapsed, "no test finished")
    )


def _environment(ours: Mapping[str, str], scratch: Path) -> dict[str, str]:
    kept = _KEPT | _KEPT_ON_WINDOWS if os.name == "nt" else _KEPT
    return {
        **{name: ours[name] for name in kept if name in ours},
        # The user's own cargo home may hold registry tokens, and a crate without dependencies needs none of it.
        **dict.fromkeys(("HOME", "USERPROFILE", "CARGO_HOME", "TMPDIR", "TEMP", "TMP"), str(scratch)),
        "RUSTUP_HOME": str(Path(ours.get("RUSTUP_HOME") or Path.home() / ".rustup").resolve()),
        "RUSTUP_AUTO_INSTALL": "0",
    }
