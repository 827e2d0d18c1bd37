"""The manual is true of the product: its commands run, its links lead somewhere, and its tables are current."""

import re
import shlex
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from typer.main import get_command

from conformance.cli.app import app
from conformance.register import all_suites

ROOT = Path(__file__).parent.parent
PAGES = {
    path.relative_to(ROOT).as_posix(): MarkdownIt("commonmark").enable("table").parse(path.read_text("utf-8"))
    for path in sorted([ROOT / "README.md", ROOT / "examples/README.md", *ROOT.glob("docs/**/*.md")])
}
COMMANDS = get_command(app).commands
# These need a key, a download or a library. Their kinds run in the `assembly`, `embeddings` and `libraries` jobs.
ONLY_PARSED = re.compile(r"--record|--assemble|--subject a3s|conformance (embeddings|live generation)")
MINE = """
from conformance.reference.learning import *
from conformance.reference.retrieval import open
from conformance.reference.vectors import Store, VectorCaps

def open_vectors(dimension):
    return Store(dimension, VectorCaps(metric="l2", score="distance"))
"""
SENTENCES = """
import re

def split(text, size, overlap):
    return [piece for piece in re.split(r"(?<=[.!?])\\s+", text) if piece.strip()]
"""


def fences(page, language):
    return [token.content for token in PAGES[page] if token.type == "fence" and token.info == language]


def inline(page, kind):
    return [child for token in PAGES[page] for child in token.children or () if child.type == kind]


def commands(page):
    lines = [line for block in fences(page, "sh") for line in block.splitlines()]
    return [words for line in lines for part in line.split(" && ") if (words := shlex.split(part, comments=True))]


def runnable(page):
    mine = [words for words in commands(page) if words[0] in ("conformance", "pytest", "go")]
    return [words for words in mine if not ONLY_PARSED.search(" ".join(words))]


def anchors(page):
    tokens = PAGES[page]
    titles = [tokens[index + 1].content for index, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def flags(name):
    return {flag for option in COMMANDS[name].params for flag in (*option.opts, *option.secondary_opts)}


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for link in inline(page, "link_open"):
        if not (href := link.attrs["href"]).startswith("https://"):
            file, _, anchor = href.partition("#")
            target = ((ROOT / page).parent / file).resolve() if file else ROOT / page
            assert target.exists(), href
            assert not anchor or anchor in anchors(target.resolve().relative_to(ROOT.resolve()).as_posix()), href


@pytest.mark.parametrize(("index", "pages"), [("README.md", "docs/*.md"), ("docs/a3s-dsh/README.md", "*.md")])
def test_an_index_links_to_every_page(index, pages):
    folder = (ROOT / index).parent
    linked = {folder / link.attrs["href"] for link in inline(index, "link_open")}
    assert {*folder.glob(pages), ROOT / "docs/a3s-dsh/README.md"} <= {*linked, ROOT / index}


@pytest.mark.parametrize("page", PAGES)
def test_every_command_is_of_a_kind_that_is_tested(page):
    assert not fences(page, "bash") + fences(page, "shell"), "mark commands as sh"
    assert page == "docs/tutorial.md" or not fences(page, "console"), "only the tutorial's transcripts are run"
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
    for words in commands(page):
        match words:
            case ["conformance", name, *rest]:
                COMMANDS[name].make_context(name, rest)
            case ["tox" | ".venv/bin/tox", "-e", name]:
                assert f"[testenv:{name}]" in (ROOT / "tox.ini").read_text("utf-8")
            case ["pip", "install", source, *_] if source.startswith("."):
                assert set(re.findall(r"\w+", source.partition("[")[2])) <= extras.keys()
            case ["python", script, *_] | [script, *_] if script.startswith(("benchmarks/", "tools/")):
                assert (ROOT / script).is_file()
            case ["npm", "install", "--ignore-scripts", package]:
                assert package in (ROOT / "tox.ini").read_text("utf-8")
            case ["python3", "-m", "venv", ".venv"] | [".venv/bin/pip", "install", "-q", "tox"]:
                continue  # how .ci/run gets tox too
            case _:
                assert words in [*runnable(page), ["pip", "install", "a3s-code"]], "say here how this command is tested"


@pytest.mark.parametrize("page", PAGES)
def test_commands_in_the_prose_have_real_flags(page):
    for span in inline(page, "code_inline"):
        if found := re.match(r"conformance ([a-z]+)(.*)", span.content):
            assert set(re.findall(r" (--?[a-z][\w-]*)", re.sub('".*"', "", found[2]))) <= flags(found[1]), span.content


def test_every_flag_is_documented():
    text = "".join((ROOT / page).read_text("utf-8") for page in PAGES)
    wanted = {flag for name in COMMANDS for flag in flags(name) if flag.startswith("-")}
    assert wanted <= set(re.findall(r"--?[a-z][\w-]*", text))


@pytest.mark.integration
@pytest.mark.parametrize("page", [page for page in PAGES if runnable(page) and page != "README.md"])
def test_the_commands_run(kit, program, page, tmp_path_factory):
    """In the order of the page, in a project that has the files that they name."""
    kit.write("conformance.toml", 'profile = "quick"\nseed = 1\njobs = 1\nsuites = ["chunking"]\n')
    named = [code for code in fences("docs/subjects.md", "python") if re.match(r"# \w+\.py\n", code)]
    for code in fences("docs/chunking.md", "python") + fences("docs/pytest.md", "python")[:1] + named:
        kit.write(code.splitlines()[0].removeprefix("# "), code)
    kit.write("mine.py", MINE)
    for name in ("old.py", "new.py"):
        kit.write(name, "from conformance.reference.vectors import open_vectors")
    kit.write("src/notes.md", "One sentence of a longer text. " * 30)
    shutil.copytree(ROOT / "examples", kit.path / "examples")
    shutil.copy(ROOT / "examples/node/learning-core.mjs", kit.path / "my-core.mjs")
    for name, *rest in runnable(page):
        if name == "go" or re.search("cmd:node|dsh-core:", " ".join(rest)):
            program("go" if name == "go" else "node")
        folder = tmp_path_factory.mktemp("empty") if rest[:1] == ["init"] else kit.path
        line = [shutil.which(name, path=kit.env["PATH"]), *rest]
        env = kit.env | {"GOTOOLCHAIN": "local", "GOPROXY": "off", "GOFLAGS": "-buildvcs=false", "CGO_ENABLED": "0"}
        done = subprocess.run(line, cwd=folder, env=env, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"


@pytest.mark.integration
def test_the_readme_shows_a_real_failure_and_gates_a_project(kit):
    first, *gate = (words[1:] for words in runnable("README.md"))
    [shown], [config] = fences("README.md", ""), fences("README.md", "toml")
    ran = kit(*first, "--profile=quick", "--seed=1")
    assert ran.status == 1 and set(shown.splitlines()) <= set(ran.out.replace("\\", "/").splitlines()), ran.out

    kit.write("conformance.toml", f'profile = "quick"\n{config}')
    kit.write("app/chunking.py", chunker := fences("docs/chunking.md", "python")[0])
    kit.write("app/sentences.py", SENTENCES)
    kit.write("glue.py", fences("docs/history.md", "python")[0])
    kit.write("docs/notes.md", "One sentence of a longer text. " * 30)
    for words in gate:
        ran = kit(*words)
        assert ran.status == 0, ran.out
    kit.write("app/chunking.py", chunker.replace("overlap=32", "overlap=0"))
    assert kit(*gate[-1], "--subject=prose").status == 1


def test_the_examples_of_the_reference_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = fences("docs/reference.md", "python")
    assert blocks
    for block in blocks:
        exec(block, {})


@pytest.mark.parametrize("suite", all_suites(), ids=lambda suite: suite.name)
def test_the_table_of_checks_is_current(request, suite):
    table = re.compile(rf"(?m)(^\| `{suite.name}\.[\w-]+` \| (must|should) .*\n)+")
    text = (page := ROOT / "docs/checks.md").read_text(encoding="utf-8")
    rows = "".join(f"| `{check.id}` | {check.level} | {check.rule} |\n" for check in suite.checks)
    wanted, count = table.subn(lambda _: rows, text)
    assert count == 1
    if request.config.getoption("--snapshot-update") and text != wanted:
        page.write_text(text := wanted, encoding="utf-8", newline="\n")
    assert text == wanted, "run: pytest --snapshot-update -k table_of_checks"
