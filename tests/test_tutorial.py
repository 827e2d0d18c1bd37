import re
import subprocess

import pytest

pytestmark = pytest.mark.integration


def edit(path, diff):
    lines = diff.splitlines(keepends=True)
    before, after = ("".join(line[1:] for line in lines if line[0] != other) for other in "+-")
    text = path.read_text(encoding="utf-8")
    assert text.count(before) == 1
    path.write_text(text.replace(before, after), encoding="utf-8")


def run(kit, command, shown):
    """`...` in the page stands for any output."""
    done = subprocess.run(command, shell=True, cwd=kit.path, env=kit.env, capture_output=True, encoding="utf-8")
    pattern = ".*".join(re.escape(part.strip("\n")) for part in shown.split("..."))
    assert re.fullmatch(pattern, done.stdout.strip("\n"), re.S), f"$ {command}\n{done.stdout}{done.stderr}"
    assert done.returncode == (1 if "FAIL" in shown else 0), done.stderr
    return done.returncode


def test_the_tutorial_works_in_an_empty_folder(kit, root, program):
    program("node")
    page = (root / "docs/tutorial.md").read_text(encoding="utf-8")
    statuses = []
    for name, language, body in re.findall(r"(?:`([\w.]+)`:\n\n)?^```(\w+)\n(.*?)^```$", page, re.S | re.M):
        if language == "console":
            statuses += [run(kit, *step.split("\n", 1)) for step in re.split(r"(?m)^\$ ", body)[1:]]
        elif language == "diff":
            edit(kit.path / name, body)
        else:
            kit.write(name, body)
    assert len(statuses) == page.count("\n$ ")
    assert 1 in statuses and statuses[-1] == 0
    locked = kit("snapshot")
    assert (locked.status, locked.check("chunking.snapshot")["verdict"]) == (0, "PASS")
