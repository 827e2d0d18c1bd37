"""Running code that a model wrote, under bubblewrap. There is no way to run it without."""

import os
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from conformance.contracts.values import Unavailable
from conformance.tiers.local import Ended, execute

_INSTALL = (
    "model-written code runs only in a sandbox, which needs Linux with user namespaces and bubblewrap 0.8 or later "
    "(`apt install bubblewrap`, or conda-forge's `bubblewrap`)"
)
_WORK = "/sandbox"
_WORK_BYTES = 2**30
_OUTPUT_BYTES = 65_536
# Only the programs and libraries of a prefix. The rest, such as /usr/src or ~/.local/share, may hold the user's files.
# The last is where a cross or conda compiler keeps its C library.
_PROGRAM_FOLDERS = ("bin", "lib", "lib32", "lib64", "libexec", "*-linux-gnu")
_SYSTEM_FILES = ("/etc/alternatives", "/etc/ld.so.cache")


def run_sandboxed(command: Sequence[str], folder: Path, prefixes: Iterable[Path], seconds: float) -> Ended:
    """Raises Unavailable if there is no sandbox.

    The command can read what `folder` holds, and the programs of the system and of `prefixes`. It can write only to its
    working folder, which is in memory. It has no network, and sees no other process.
    """
    if not (bwrap := shutil.which("bwrap")):
        raise Unavailable(f"{_INSTALL}; bwrap is not on the PATH")
    roots = list(dict.fromkeys([*prefixes, Path("/usr"), Path("/")]))
    line = [bwrap, "--unshare-all", "--cap-drop", "ALL", "--die-with-parent", "--new-session"]
    line += ["--proc", "/proc", "--dev", "/dev", "--size", str(_WORK_BYTES), "--tmpfs", _WORK, "--chdir", _WORK]
    for path in (*_SYSTEM_FILES, *(path for root in roots for name in _PROGRAM_FOLDERS for path in root.glob(name))):
        line += ["--ro-bind-try", str(path), str(path)]
    for path in folder.iterdir():
        line += ["--ro-bind", str(path), f"{_WORK}/{path.name}"]
    line += ["--remount-ro", "/dev", "--remount-ro", "/", "--", *command]
    # Given to bwrap itself, whose own environment can be read from inside.
    env = {"PATH": os.pathsep.join(str(root / "bin") for root in roots), "HOME": _WORK, "TMPDIR": _WORK}
    ended = execute(line, folder, env, seconds, keep=_OUTPUT_BYTES)
    if ended.exit_status and not ended.stdout and ended.stderr.startswith("bwrap: "):
        raise Unavailable(f"{_INSTALL}; it did not start: {ended.stderr.splitlines()[0]}")
    return ended
