"""`dsh-core:PATH`: an unmodified JavaScript learning core, behind a small bridge to the stdio protocol."""

from pathlib import Path

from conformance.contracts.values import Json
from conformance.engine.errors import UsageError
from conformance.engine.files import read_json
from conformance.subjects.stdio.remote import connect
from conformance.subjects.subject import Subject

_BRIDGE = Path(__file__).with_name("dsh_core_bridge.mjs")


def load(location: str) -> Subject:
    label = f"dsh-core:{location}"
    if not location:
        raise UsageError("dsh-core: needs the path of a module file or a package folder")
    module = _module(Path(location).resolve(), label)
    # The locale is pinned, so that results are the same everywhere; one check runs it under another.
    return connect(label, ["node", str(_BRIDGE), str(module)], {"LC_ALL": "C.UTF-8"})


def _module(path: Path, label: str) -> Path:
    if path.is_file():
        return path
    if not path.is_dir():
        raise UsageError(f"{label}: no such file or folder")
    package = read_json(path / "package.json") if (path / "package.json").is_file() else {}
    exports = package.get("exports") if isinstance(package, dict) else None
    core = exports.get("./core") if isinstance(exports, dict) else None
    main = package.get("main") if isinstance(package, dict) else None
    for entry in (_target(core), "src/index.js", _target(exports), main, "index.mjs", "index.js"):
        if isinstance(entry, str) and (path / entry).is_file():
            return path / entry
    raise UsageError(f'{label}: the folder has no "./core" export, src/index.js or main file; name the module file')


def _target(export: Json) -> Json:
    """What an entry of `exports` gives an `import` under Node."""
    if not isinstance(export, dict):
        return export
    return next((_target(export[key]) for key in export if key in (".", "node", "import", "default")), None)
