import re
from contextlib import ExitStack
from enum import StrEnum
from json import dumps, loads
from pathlib import Path
from typing import Annotated

import typer

from conformance.engine.errors import UsageError

_TEMPLATES = Path(__file__).parent.parent / "starters"
_WORKFLOW = ".github/workflows/conformance.yml"
_VARIABLE = "${{ vars.CONFORMANCE_KIT }}  # SET THIS repository variable: git+https://HOST/PATH@COMMIT, or a path"


class Language(StrEnum):
    PYTHON = "python"
    NODE = "node"
    GO = "go"


# Each adapter's file, and the subject that runs it. Go's has its own folder, since a folder holds one package.
_ADAPTERS = {
    Language.PYTHON: ("conformance_adapter.py", "py:{}:split"),
    Language.NODE: ("conformance-adapter.mjs", "cmd:node {}"),
    Language.GO: ("conformance-adapter/main.go", "cmd:go run {}"),
}


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write. It is made if need be.")] = Path(),
    lang: Annotated[Language | None, typer.Option("--lang", help="Write a starter adapter in this language.")] = None,
    subject: Annotated[
        str | None, typer.Option("--subject", metavar="SUBJECT", help="Write a config with what this subject does.")
    ] = None,
) -> None:
    if (lang is None) == (subject is None):
        raise UsageError("give either --subject, for code that you have, or --lang, for a starter adapter")
    source = _git_source()
    try:
        inside = _within_repository(folder.resolve())
        _refuse_clashes(folder, [folder / "conformance.toml", folder / _WORKFLOW])
        files = _starter(folder, lang) if lang else {folder / "conformance.toml": _observed(folder, str(subject))}
        lang = lang or next((each for each in Language if f"cmd:{each} " in str(subject)), Language.PYTHON)
        files |= {
            folder / _WORKFLOW: _template(
                "workflow",
                setup=_template(f"{lang}/setup").rstrip(),
                source=dumps(source) if source else _VARIABLE,
                folder=dumps(inside.as_posix(), ensure_ascii=False),
                cases=dumps((inside / ".conformance").as_posix(), ensure_ascii=False),
            ),
        }
        _refuse_clashes(folder, list(files))
        _write_all(files)
    except OSError as error:
        raise UsageError(f"{error.filename or folder}: {error.strerror}; nothing was written") from None
    for path in files:
        print("wrote", path)
    if not source:
        print("For CI, set the repository variable CONFORMANCE_KIT to the kit's git URL or path.")
    if inside.parts:
        print(f"Move {folder / _WORKFLOW} to the repository's own .github/workflows; GitHub reads no other.")
    place = f" in {folder}" if folder.parts else ""
    then = "" if subject else f", then call your own chunker from {_ADAPTERS[lang][0]}"
    print(f"Run `conformance run`{place}{then}.")


def _starter(folder: Path, lang: Language) -> dict[Path, str]:
    adapter, subject = _ADAPTERS[lang]
    return {
        folder / adapter: _template(f"{lang}/adapter"),
        folder / "conformance.toml": _template("config", subject=dumps(subject.format(adapter))),
    }


def _observed(folder: Path, subject: str) -> str:
    """The subject runs in the config's folder, as it will later."""
    from conformance.runner.observing import observe
    from conformance.runner.settings import Settings

    settings = Settings(subject=subject, cwd=str(folder))
    lines = [f"subject = {dumps(settings.subject_name, ensure_ascii=False)}", "", "# What the subject was seen to do."]
    suites = {name: seen for name, seen in observe(settings).items() if seen}
    for name, seen in suites.items():
        lines += [f"[cap.{name}]" if len(suites) > 1 else "[cap]", *(f"{key} = {dumps(seen[key])}" for key in seen)]
    print(*lines[3:], sep="\n")
    return "\n".join(lines if suites else lines[:1]) + "\n"


def _template(name: str, **values: str) -> str:
    return re.sub(r"@(\w+)@", lambda match: values[match[1]], (_TEMPLATES / f"{name}.tmpl").read_text("utf-8"))


def _git_source() -> str | None:
    """What pip needs to install this very commit, if the kit came from a git URL that CI could reach too."""
    from importlib.metadata import distributions

    kit = next(iter(distributions(name="conformance-kit")), None)
    origin = loads((kit and kit.read_text("direct_url.json")) or "{}")
    if origin.get("vcs_info", {}).get("vcs") != "git" or origin["url"].startswith("file:"):
        return None
    # The workflow gets committed, so a token in the URL must stay out of it.
    url = re.sub(r"^(https?://)[^/]*@", r"\1", origin["url"])
    subdirectory = f"#subdirectory={origin['subdirectory']}" if "subdirectory" in origin else ""
    return f"git+{url}@{origin['vcs_info']['commit_id']}{subdirectory}"


def _within_repository(folder: Path) -> Path:
    return folder.relative_to(next((root for root in (folder, *folder.parents) if (root / ".git").exists()), folder))


def _refuse_clashes(folder: Path, paths: list[Path]) -> None:
    from conformance.runner.loading import find_config

    if taken := [str(path) for path in paths if path.exists() or path.is_symlink()]:
        raise UsageError(f"would overwrite {', '.join(taken)}; nothing was written. Name another folder.")
    if config := find_config(folder.resolve())[0]:
        raise UsageError(
            f"{config} already configures conformance here, and a new conformance.toml would hide it; "
            "nothing was written. Name a folder outside it, and copy what you need."
        )


def _write_all(files: dict[Path, str]) -> None:
    from conformance.engine.files import write_text

    with ExitStack() as undo:
        for path, text in files.items():
            for parent in reversed(path.parents):
                if not parent.is_dir():
                    parent.mkdir()
                    undo.callback(parent.rmdir)
            write_text(path, text)
            undo.callback(path.unlink)
        undo.pop_all()
