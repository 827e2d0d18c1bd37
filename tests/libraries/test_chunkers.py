import subprocess
import sys

import pytest

from conformance.engine.errors import UsageError
from conformance.subjects import presets

pytestmark = pytest.mark.libraries

# Each preset, with the `must` checks that its pinned release is known to fail.
FAULTS = {
    "langchain:recursive": {"offsets-cover", "verbatim"},
    "langchain:words": {"offsets-match"},
    "langchain:character": {"verbatim", "offsets-cover"},
    "llama-index:sentence": {"offsets-match", "offsets-cover"},
    "llama-index:token": {"offsets-match", "offsets-cover"},
    "chonkie:recursive": set(),
    "chonkie:token": set(),
    "chonkie:fast": {"no-crash"},
    "chonkie:words": {"offsets-match"},
    "semchunk": {"size-bound", "overlap-bound"},
    "semantic-text-splitter": set(),
    "haystack": set(),
}
# One interpreter runs all of a preset's snippets, since some libraries take seconds to import.
RUN_EACH = """
import runpy, sys
for path in sys.argv[1:]:
    try:
        runpy.run_path(path, run_name="__main__")
    except Exception as error:
        print("ended with", type(error).__name__)
    else:
        print("ended with nothing")
"""


def correct_split(text, size, overlap):
    """One character a chunk fits any size, in any unit."""
    return [{"text": character, "start": at, "end": at + 1} for at, character in enumerate(text)]


@pytest.mark.parametrize("subject", FAULTS)
@pytest.mark.usefixtures("offline")
def test_each_chunker_keeps_to_its_baseline_and_its_snippets_reproduce(kit, root, subject):
    baseline = root / "baselines/libraries" / f"{subject.replace(':', '-')}.json"
    ran = kit.quick("--subject", subject, "--baseline", baseline)
    assert ran.status == 0, ran.out
    failed = [check for check in ran.report["checks"] if check["level"] == "must" and check["findings"]]
    assert {check["id"].removeprefix("chunking.") for check in failed} >= FAULTS[subject]
    assert bool(failed) == bool(FAULTS[subject])

    paths, endings = [], []
    for finding in (finding for check in failed for finding in check["findings"]):
        snippet = finding["snippet"]
        assert snippet.isascii()
        assert "conformance" not in snippet
        exec(snippet[snippet.index("text, size, overlap = ") :], {"split": correct_split})
        paths.append(kit.write(f"snippet{len(paths)}.py", snippet))
        kind = finding["kind"]
        endings.append(kind.removeprefix("raises-") if kind.startswith("raises-") else "AssertionError")
    done = subprocess.run([sys.executable, "-c", RUN_EACH, *paths], capture_output=True, text=True, env=kit.env)
    assert [line.split()[-1] for line in done.stdout.splitlines() if line.startswith("ended with")] == endings


@pytest.mark.parametrize(
    ("name", "module", "package"),
    [("semchunk", "semchunk", "semchunk"), ("llama-index", "llama_index.core", "llama-index-core")],
)
def test_a_missing_library_gets_its_install_command(monkeypatch, name, module, package):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(UsageError, match=f"pip install {package}$"):
        presets.load(name, "")


def test_haystack_gives_a_chunk_for_each_piece_of_a_splitting_function():
    split = presets.load("haystack", "", "split_by=function").parts["chunking"].split
    assert [chunk["text"] for chunk in split("rainwind", 4, 0)] == ["rain", "wind"]
