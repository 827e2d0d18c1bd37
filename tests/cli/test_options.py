import pytest
from typer.main import get_command

from conformance.cli import COMMANDS
from conformance.cli.app import app

FLAGS = {name: {flag for each in one.params for flag in each.opts} for name, one in get_command(app).commands.items()}


def test_help_names_every_command_without_loading_any(kit):
    ran = kit("--help", report=False, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert ran.status == 0 and all(f"\n  {name} " in ran.out for name in FLAGS)
    assert "conformance.cli" in ran.err and "typer" not in ran.err
    assert kit(report=False).status == 2
    assert kit("--version", report=False).out.startswith("conformance-kit ")


@pytest.mark.parametrize("name", sorted(COMMANDS.keys() - {"list", "init", "serve", "mutants"}))
def test_a_command_that_ends_in_a_report_has_the_shared_options(name):
    assert {"--json", "--junit", "--html", "--markdown"} <= FLAGS[name]
    assert name in ("verify", "report") or {"--subject", "--cap", "--timeout", "--out"} <= FLAGS[name]


def test_live_writes_every_report_but_never_over_evidence(kit, refusal):
    assert kit("live", "learning", "--html", "r.html", "--markdown", "r.md").status == 0
    assert all("PASS" in (kit.path / name).read_text("utf-8") for name in ("r.html", "r.md"))
    assert "could overwrite evidence" in refusal("live", "learning", "--html", "evidence/learning.json")
