import json
from pathlib import Path

import pytest
import yaml

WORKFLOW = ".github/workflows/conformance.yml"
COMMIT = {"vcs_info": {"vcs": "git", "commit_id": "abc123"}}


def contents(kit):
    return {path: path.is_file() and path.read_bytes() for path in kit.path.rglob("*")}


@pytest.mark.parametrize("language", ["python", "node", pytest.param("go", marks=pytest.mark.nightly)])
@pytest.mark.integration
def test_a_starter_passes_at_once(kit, program, language):
    if language != "python":
        program(language)
    assert kit("init", "--lang", language, report=False).status == 0
    assert f"actions/setup-{language}@" in (kit.path / WORKFLOW).read_text()
    steps = yaml.safe_load((kit.path / WORKFLOW).read_text())["jobs"]["conformance"]["steps"]
    runs = {step["if"].split()[1]: step["run"] for step in steps if "schedule" in step.get("if", "")}
    assert runs["!="] == "conformance run" and "--seed random" in runs["=="]
    if language == "node":  # a debugging line must not break the protocol
        adapter = kit.path / "conformance-adapter.mjs"
        kit.write(adapter.name, adapter.read_text("utf-8").replace("return chunks;", "console.log(1); return chunks;"))
    ran = kit.quick()
    assert ran.status == 0, ran.out + ran.err
    assert "adapter" in ran.out.splitlines()[-1]
    assert {"chunking.no-loss", "chunking.bad-options"} <= ran.having("PASS")


def test_a_new_folder_is_made_and_ci_runs_in_it(kit):
    ran = kit("init", "--lang", "node", "sdk/my node", report=False)
    assert f"`conformance run` in {Path('sdk/my node')}," in ran.out
    assert "GitHub reads no other" in ran.out
    assert 'working-directory: "sdk/my node"' in (kit.path / "sdk/my node" / WORKFLOW).read_text()


@pytest.mark.parametrize(
    ("name", "text", "folder", "cause"),
    [
        ("conformance-adapter/main.go", "mine", ".", "would overwrite"),
        (WORKFLOW, "mine", ".", "would overwrite"),
        ("pyproject.toml", "[tool.conformance]", ".", "would hide it"),
        ("pyproject.toml", "[tool.conformance]", "below", "would hide it"),
        (".github", "a file, met after the adapter is written", ".", "File exists"),
    ],
)
def test_a_clash_changes_nothing(kit, refusal, name, text, folder, cause):
    kit.write(name, text)
    before = contents(kit)
    error = refusal("init", "--lang", "go", folder)
    assert name in error and cause in error
    assert contents(kit) == before


@pytest.mark.parametrize(
    ("origin", "source"),
    [
        ({"url": "https://me:token@git.invalid/kit.git"} | COMMIT, '"git+https://git.invalid/kit.git@abc123"'),
        (
            {"url": "ssh://git@git.invalid/all", "subdirectory": "kit"} | COMMIT,
            '"git+ssh://git@git.invalid/all@abc123#s',
        ),
        ({"url": "file:///kit"} | COMMIT, "${{ vars.CONFORMANCE_KIT }}"),
        ({"url": "file:///kit", "dir_info": {}}, "${{ vars.CONFORMANCE_KIT }}"),
    ],
)
def test_ci_installs_the_kit_from_where_it_came(kit, origin, source):
    kit.write("pyproject.toml", "[tool.other]")
    kit.write("site/conformance_kit-1.dist-info/METADATA", "Name: conformance-kit\nVersion: 1\n")
    kit.write("site/conformance_kit-1.dist-info/direct_url.json", json.dumps(origin))
    ran = kit("init", "--lang", "python", report=False, env={"PYTHONPATH": str(kit.path / "site")})
    assert f"CONFORMANCE_KIT: {source}" in (kit.path / WORKFLOW).read_text()
    assert ("set the repository variable" in ran.out) == ("vars." in source)
