"""How many of the vector mutants the test suites of LangChain and Haystack catch, beside the kit.

    pip install langchain-tests==1.1.9 haystack-ai==3.4.1; python benchmarks/peers.py

A peer catches a mutant if one of its tests fails that passes on the reference with the same capabilities.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

from conformance.mutants import all_mutants

PEERS = ("LangChain", "Haystack")


def outcomes() -> dict[tuple[str, str], dict[str, bool]]:
    """By peer and store: whether each test that ran passed."""
    found: dict[tuple[str, str], dict[str, bool]] = defaultdict(dict)
    with tempfile.TemporaryDirectory() as folder:
        tests, results = Path(__file__).with_name("peer_suites.py"), Path(folder, "results.xml")
        options = ["-q", "--tb=no", "-rN", "--asyncio-mode=auto", "-p", "no:cacheprovider", f"--junitxml={results}"]
        quiet = {"HAYSTACK_TELEMETRY_ENABLED": "False", "LANGSMITH_TRACING": "false"}
        subprocess.run([sys.executable, "-m", "pytest", tests, *options], env=os.environ | quiet, stdout=sys.stderr)
        for test in ElementTree.parse(results).iter("testcase"):
            name, _, store = test.attrib["name"].rstrip("]").partition("[")
            if store and test.find("skipped") is None:
                peer = test.attrib["classname"].rpartition(".Test")[2]
                found[peer, store][name] = test.find("failure") is None and test.find("error") is None
    return found


def kit_catches(name: str) -> bool:
    """With the check that it was made for."""
    with tempfile.TemporaryDirectory() as folder:
        words = ["mutants", "--seed=1", "-k", name]
        done = subprocess.run([sys.executable, "-m", "conformance", *words], cwd=folder, capture_output=True)
    return done.returncode == 0


def main() -> None:
    names, tests = [name for name in all_mutants() if name.startswith("vectors-")], outcomes()
    for peer in PEERS:
        controls = {name: [test for test, passed in tests[peer, f"sound-{name}"].items() if passed] for name in names}
        caught = [name for name in names if not all(tests[peer, name][test] for test in controls[name])]
        ran, usable = len(tests[peer, names[0]]), len(controls[names[0]])
        print(json.dumps({"suite": peer, "tests": ran, "usable": usable, "caught": len(caught), "of": len(names)}))
        print(" ".join(caught), file=sys.stderr)
    print(json.dumps({"suite": "conformance-kit", "caught": sum(map(kit_catches, names)), "of": len(names)}))


if __name__ == "__main__":
    main()
