"""What the user asked for is what runs: a setting is used or refused, and never ignored."""

import pytest

from conformance.cli.app import app
from conformance.engine.errors import UsageError
from conformance.pytest_plugin.optin import config_to_collect
from conformance.pytest_plugin.plan import plan_checks
from conformance.runner.loading import load_settings
from conformance.runner.settings import Settings

IDS = ["chunking.size-bound", "chunking.verbatim", "memory.isolation"]


@pytest.fixture(autouse=True)
def inside(kit, monkeypatch):
    monkeypatch.chdir(kit.path)


@pytest.mark.parametrize("value", ["", " \t"])
@pytest.mark.parametrize(
    "line",
    [
        *(f"run {flag}" for flag in ("--subject", "-k", "--baseline", "--corpus", "--fixtures", "--out", "--json")),
        *("run --cap", "serve --subject", "list -k", "verify a.json --junit", "live --key-env", "acceptance --dsh"),
    ],
)
def test_a_blank_option_is_refused(line, value):
    with pytest.raises(UsageError, match=f"^{line.split()[-1]} is empty; give it a value, or leave it out"):
        app([*line.split(), value], standalone_mode=False)


@pytest.mark.parametrize("key", ["subject", "k", "baseline", "corpus", "fixtures", "snapshots"])
def test_a_blank_setting_is_refused_in_checks_and_in_the_config(kit, key):
    with pytest.raises(UsageError, match=f"^{key} is empty"):
        plan_checks({key: ""}, kit.path)
    kit.write("conformance.toml", f'{key} = " "')
    with pytest.raises(UsageError, match=f"conformance.toml: {key} is empty"):
        load_settings()


@pytest.mark.parametrize(
    "heading",
    [
        *("tool.conformance-kit", "tool.conformance_kit", "conformance", "tools.conformance", "Tool.Conformance"),
        *("tool.conformence", "tool.confromance", "tool.comformance-kit", '"tool.conformance"', "toll.conformance"),
    ],
)
def test_a_misspelt_table_is_refused(kit, heading):
    path = kit.write("pyproject.toml", f'[{heading}]\nsubject = "langchain"\n')
    with pytest.raises(UsageError, match=rf"under \[{heading}\] are not read; name the table \[tool.conformance\]"):
        load_settings()
    assert config_to_collect(kit.path, asked=False) is None
    path.write_text(f"[{heading}]\npytest = true\n")
    assert config_to_collect(kit.path, asked=False) == path


@pytest.mark.parametrize(
    "name", ["conformance-kit.toml", ".conformance.toml", "conformence.toml", "conformance.toml.txt", "conformance.tml"]
)
def test_a_misnamed_file_is_refused(kit, name):
    path = kit.write(name, "pytest = true")
    with pytest.raises(UsageError, match=f"{name}: .* rename it to conformance.toml"):
        load_settings()
    assert config_to_collect(kit.path, asked=False) == path


def test_other_tools_tables_and_files_are_left_alone(kit):
    kit.write(
        "pyproject.toml",
        """
        [project.optional-dependencies]
        conformance = ["conformance-kit"]
        [tool.poetry.dependencies]
        conformance-kit = {path = "kit"}
        pytest = "^8"
        [tool.performance]
        timeout = 3
        [tool.mcp-conformance]
        strict = true
        [tool.conformal]
        alpha = 0.1
        [tool.tox.env.conformance]
        pytest = true
        """,
    )
    for name in ("performance.toml", "conformance.toml.bak", "conformance.example.toml", "conformance.json"):
        kit.write(name, "strict = true")
    assert load_settings() == Settings()
    assert config_to_collect(kit.path, asked=False) is None


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("conformance.toml", "", "the file is empty; add a setting"),
        ("conformance.toml", "# subject = 'mine'\n", "the file is empty"),
        ("pyproject.toml", "[tool.conformance]\n", r"\[tool.conformance\] is empty"),
        ("conformance.toml", "[conformance]\nseed = 1", "remove that heading"),
        ("conformance.toml", "strict = true\n[tool.conformance]\nseed = 1", '"strict" is outside'),
    ],
)
def test_a_config_without_effect_is_refused(kit, name, text, words):
    kit.write(name, text)
    with pytest.raises(UsageError, match=words):
        load_settings()


@pytest.mark.parametrize(
    "k", ["size-bond", "verbatim or size-bond", "verbatim,size-bond", "chunking and not size-bond"]
)
def test_each_term_of_k_must_match(k):
    Settings(k=k.replace("bond", "bound")).check_k(IDS)
    with pytest.raises(UsageError, match=r'"size-bond" selects no check; did you mean "chunking\.size-bound"'):
        Settings(k=k).check_k(IDS)
    for command in ("list", "mutants"):
        with pytest.raises(UsageError, match='"size-bond" selects no check'):
            app([command, "chunking", "-k", k], standalone_mode=False)


@pytest.mark.parametrize("k", [",", "not", "verbatim or", "verbatim isolation", "not not verbatim"])
def test_no_word_of_k_is_dropped(k):
    with pytest.raises(UsageError, match="join parts of ids with"):
        Settings(k=k).check_k(IDS)
