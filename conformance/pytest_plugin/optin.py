"""Whether a project's config asks for the checks. Every pytest run comes here, so it needs only `tomllib`."""

import tomllib
from pathlib import Path


def find_config(start: Path) -> tuple[Path | None, bool]:
    """The file that `load_settings` would read, and whether it has `pytest = true`."""
    for folder in (start, *start.parents):
        for name in ("conformance.toml", "pyproject.toml"):
            if not (path := folder / name).is_file():
                continue
            try:
                document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
            except (OSError, ValueError, RecursionError):
                if name == "conformance.toml":  # a typo must not switch the checks off; the runner will explain it
                    return path, True
                continue
            tools = document.get("tool")
            section = tools.get("conformance") if isinstance(tools, dict) else None
            if section is not None or name == "conformance.toml":
                section = document if section is None else section
                return path, isinstance(section, dict) and bool(section.get("pytest"))
        if (folder / ".git").exists():
            break
    return None, False
