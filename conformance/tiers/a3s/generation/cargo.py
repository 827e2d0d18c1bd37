"""The compile oracle: a hidden test under real cargo, in the sandbox."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from conformance.contracts.values import Unavailable, Value
from conformance.engine.errors import UsageError
from conformance.suites.retrieval.fixture import SourceFile
from conformance.tiers.a3s.generation.fixture import MANIFEST
from conformance.tiers.a3s.workspace import folder_of
from conformance.tiers.sandbox import run_sandboxed

_COMMAND = ("cargo", "test", "--offline", "--quiet")
_NEEDS_RUST = "the hidden tests need a working Rust toolchain, as from rustup"
_TESTS_RAN = re.compile(r"^test result: ok\. [1-9]\d* passed", re.MULTILINE)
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
        raise Unavailable(probe.reason if probe.failure == "CargoUnavailable" else f"{_NEEDS_RUST}: {probe.reason}")


def run_tests(files: Iterable[SourceFile], limit: float) -> Tested:
    with folder_of(files) as folder:
        try:
            ended = run_sandboxed(_COMMAND, folder, _toolchain(), limit)
        except (Unavailable, UsageError) as error:
            return Tested("CargoUnavailable", 0, str(error))
    status, elapsed = ended.exit_status, ended.duration_ms
    if status is None:
        return Tested("CargoTimeout", elapsed, f"cargo was stopped after {limit:g} s")
    if status:
        error_line = re.search(r"^error.*", ended.stderr, re.MULTILINE)
        return Tested("CargoTestFailed", elapsed, error_line[0][:200] if error_line else f"cargo exited with {status}")
    # Code that ends the process with status 0 satisfies cargo.
    if not _TESTS_RAN.search(ended.stdout):
        return Tested("CargoTestFailed", elapsed, "no test finished")
    return Tested(None, elapsed)


def _toolchain() -> list[Path]:
    """The prefixes of Rust and of the linker. Cargo's home stays outside, as it holds registry tokens."""
    found = {name: shutil.which(name) for name in ("cargo", "rustc", "cc")}
    if not (found["cargo"] and found["rustc"]):
        raise Unavailable(f"{_NEEDS_RUST}: {'rustc' if found['cargo'] else 'cargo'} is not on the PATH")
    env = os.environ | {"RUSTUP_AUTO_INSTALL": "0"}
    asked = subprocess.run([found["rustc"], "--print", "sysroot"], capture_output=True, cwd="/", env=env)
    if asked.returncode:
        raise Unavailable(f"{_NEEDS_RUST}: `rustc --print sysroot` exited with {asked.returncode}")
    linker = [Path(found["cc"]).resolve().parent.parent] if found["cc"] else []
    return [Path(os.fsdecode(asked.stdout.strip())), *linker]
