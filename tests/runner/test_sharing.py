import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from conformance.runner.baseline import read_baseline
from conformance.runner.run import run
from conformance.runner.settings import Settings

# Neither fails before both have read the baseline and begun their cases.
SUBJECT = """
import pathlib, time
def digest(files):
    pathlib.Path("{name}.began").touch()
    while len(list(pathlib.Path().glob("*.began"))) < 2:
        time.sleep(0.01)
    raise {name}
"""


def test_two_runs_share_a_folder_and_a_baseline_and_lose_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def one(name):
        Path(f"{name}.py").write_text(SUBJECT.format(name=name))
        shared = {"k": "no-crash", "profile": "quick", "seed": 1, "jobs": 1, "timeout": 60, "baseline": "known.json"}
        everyone = {each: f"py:{each}.py:digest" for each in ("KeyError", "OSError")}
        return run(Settings(subject=everyone[name], name=name, everyone=everyone, **shared), update_baseline=True)

    with ThreadPoolExecutor(2) as pool:
        reports = list(pool.map(one, ["KeyError", "OSError"]))
    kinds = ["raises-KeyError", "raises-OSError"]
    assert [entry.kind for entry, _ in read_baseline(Path("known.json"))] == kinds
    assert [json.loads(Path(report.checks[0].case).read_text())["kind"] for report in reports] == kinds
    assert sorted(path.suffix for path in Path(".conformance").iterdir()) == ["", ".json", ".json", ".md", ".md"]
