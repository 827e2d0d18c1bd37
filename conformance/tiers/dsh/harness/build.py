"""Finding a build of dsh, and running a task on it."""

import re
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from threading import Event
from typing import Self

from conformance.contracts.values import JsonObject, Value
from conformance.engine.errors import UsageError
from conformance.tiers.dsh.harness import home, log
from conformance.tiers.dsh.harness.hook import Recaller, endpoint
from conformance.tiers.local import Ended, execute
from conformance.tiers.route import Route
from conformance.tiers.sanitize import BUNDLE_ROOT, DSH_HOME, DSH_SOURCE_ROOT, NODE, sanitize

_INSTALL = "run `pip install '.[dsh]'` in the kit's checkout"
# In an npm install, in the package itself, and in a built checkout.
_ENTRY_POINTS = ("node_modules/@deepseek-ai/dsh/lib/bin.js", "lib/bin.js", "apps/cli/lib/bin.js")
# The commits of upstream's tags. No build reports its own.
_COMMITS = {
    "0.1.0rc8": "141eb6fef83422698aef7a981029e843e8161534",
    "0.1.1rc2": "b150a551b8d465e31e418e1b2eaf5e79bbb7d28e",
}
_START_SECONDS = 60


@dataclass(frozen=True)
class DshRun(Ended):
    """As dsh gave it: pass what you keep through `sanitize`, with `paths` and the route's secrets."""

    session_id: str | None
    # Where the log was. The scratch home is gone by now.
    session_file: str | None
    # The log's header, then its events.
    events: list[JsonObject] | None = field(repr=False)
    model: str | None
    # With placeholders for the paths.
    command: tuple[str, ...]
    paths: Mapping[str, str]
    # The last Retry-After header that the kit's plugin saw.
    retry_after: str = ""


class Dsh(Value):
    launcher: tuple[str, ...]
    # The build's own paths, with their placeholders.
    paths: Mapping[str, str]
    version: str

    @classmethod
    def locate(cls, path: str | None = None) -> Self:
        """`path` is an executable, a bin.js or an npm install's folder. Without it, the `dsh` extra's build."""
        launcher, paths = _launcher(_bundled() if path is None else _given(path))
        if not find_spec("zstandard"):
            raise UsageError("reading dsh's session log needs zstandard; run `pip install zstandard`")
        return cls(launcher, paths, _version(launcher, "dsh"))

    @property
    def commit(self) -> str | None:
        """That of this version's tag, where it is known."""
        return tagged_commit(self.version)

    def run(
        self,
        task: str,
        *,
        workspace: Path,
        profile: str = home.PROFILE,
        route: Route,
        recall: Recaller | home.Plugin,
        timeout: float,
        cancelled: Event | None = None,
    ) -> DshRun:
        """One turn in a home of its own.

        `recall` is a plugin to mount, or what the kit's plugin asks. An exception from it is raised once dsh has ended.
        """
        if not re.fullmatch(r"\w[\w.-]*", profile):
            raise UsageError(f"the profile is {profile!r}; use letters, digits, dots and dashes")
        if not task.strip() or task.startswith("-"):
            raise UsageError(f"the task is {task[:40]!r}; dsh needs one that is not blank and starts with no dash")
        if not workspace.is_dir():
            raise UsageError(f"{workspace}: no such folder")
        with tempfile.TemporaryDirectory(prefix="conformance-dsh-") as folder, ExitStack() as stack:
            scratch = Path(folder).resolve()
            if not isinstance(recall, home.Plugin):
                recall = home.kits_plugin(scratch, profile, stack.enter_context(endpoint(recall)))
            patch = home.prepare(scratch, profile, route, recall)
            command = (*self.launcher, "--profile", profile, "--patch", str(patch), task)
            env = home.environment(scratch) | home.proxies(route) | {home.KEY_VARIABLE: route.api_key}
            ended = execute(command, workspace, env, timeout, cancelled)
            file = log.find_log(scratch)
            events = log.read_log(file) if file else None
            retry_after = noted.read_text("utf-8") if (noted := scratch / home.RETRY_AFTER).exists() else ""
        roots = dict.fromkeys((str(workspace.absolute()), str(workspace.resolve())), BUNDLE_ROOT)
        paths = {**self.paths, str(scratch): DSH_HOME, **roots}
        return DshRun(
            **asdict(ended),
            session_id=events[0].get("id") if events else None,
            session_file=str(file) if file else None,
            events=events,
            model=log.returned_model(events or ()),
            command=tuple(sanitize(command, paths)),
            paths=paths,
            retry_after=retry_after,
        )


def _version(launcher: tuple[str, ...], name: str) -> str:
    with tempfile.TemporaryDirectory(prefix="conformance-dsh-") as folder:
        ended = execute((*launcher, "--version"), Path(folder), home.environment(Path(folder)), _START_SECONDS)
    if ended.exit_status != 0 or not re.fullmatch(r"v?\d+\.\d+\.\d+\S*", version := ended.stdout.strip()):
        said = (ended.stderr or ended.stdout).strip()[-300:]
        raise UsageError(f"{launcher[-1]}: not a working {name}; --version gave {said!r}")
    return version


def _bundled() -> Path:
    try:
        return Path(import_module("deepseek_harness_runtime").bundled_runtime_path())
    except ImportError:
        raise UsageError(f"dsh is not installed; {_INSTALL}, or name a build with --dsh PATH") from None
    except (OSError, ValueError) as error:
        raise UsageError(f"the dsh extra cannot run here: {error}") from None


def _given(path: str) -> Path:
    given = Path(path).expanduser()
    if path and given.is_dir():
        if entry := next((given / name for name in _ENTRY_POINTS if (given / name).is_file()), None):
            return entry.resolve()
        raise UsageError(f"{path}: holds no dsh; expected {_ENTRY_POINTS[0]} in it")
    if found := given if given.is_file() else shutil.which(path):
        return Path(found).resolve()
    raise UsageError(f"{path}: no such file, folder or program; give dsh's executable, its bin.js or its npm folder")


def _launcher(program: Path) -> tuple[tuple[str, ...], dict[str, str]]:
    if program.suffix not in (".js", ".mjs", ".cjs"):
        return (str(program),), {str(program.parent): DSH_SOURCE_ROOT}
    # On an older Node, dsh tells its version but does not boot.
    node = shutil.which("node")
    if not node or tuple(map(int, re.findall(r"\d+", _version((node,), "Node")))) < (22, 19):
        raise UsageError(f"{program}: needs Node 22.19 or later on the PATH; the dsh extra needs none: {_INSTALL}")
    node = str(Path(node).absolute())
    entries = (entry for entry in sorted(_ENTRY_POINTS, key=len, reverse=True) if program.match(entry))
    root = program.parents[next(entries, "").count("/")]
    return (node, str(program)), {node: NODE, str(root): DSH_SOURCE_ROOT}


def normal_version(version: str) -> str:
    """PyPI's spelling: 0.2.1-rc.2 is 0.2.1rc2."""
    return re.sub(r"-rc\.?(?=\d)", "rc", version.strip().removeprefix("dsh-").removeprefix("v"))


def tagged_commit(version: str) -> str | None:
    return _COMMITS.get(normal_version(version))
