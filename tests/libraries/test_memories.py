import sqlite3
import subprocess
import sys

import pytest

pytestmark = pytest.mark.libraries


@pytest.mark.parametrize("subject", ["langgraph:memory", "langgraph:sqlite", "mem0"])
def test_each_store_keeps_to_its_baseline_and_its_snippets_reproduce(kit, root, subject):
    baseline = root / "baselines/libraries" / f"{subject.replace(':', '-')}.json"
    ran = kit.quick("--subject", subject, "--strict", "--baseline", baseline)
    no_vectors = subject.endswith("sqlite") and not hasattr(sqlite3.Connection, "enable_load_extension")
    assert ran.having("UNPROVEN") == ({"memory.search-current", "memory.search-finds"} if no_vectors else set())
    assert bool(ran.having("FAIL")) != no_vectors
    assert ran.status == (3 if no_vectors else 0), ran.out
    for finding in (finding for check in ran.report["checks"] for finding in check["findings"]):
        assert "conformance" not in finding["snippet"]
        done = subprocess.run(
            [sys.executable, kit.write("snippet.py", finding["snippet"])], capture_output=True, text=True
        )
        assert "AssertionError" in done.stderr
        script = finding["snippet"][finding["snippet"].index("def texts(") :]
        exec(f"from conformance.reference.memory import open_memory\n{script}", {})
