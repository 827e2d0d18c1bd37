"""Index and search a tenth of the Python standard library, then all of it, and compare what they cost.

python benchmarks/retrieval_scale.py
"""

import json
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
import zlib
from collections.abc import Iterable
from pathlib import Path

import psutil

from conformance.contracts.values import JsonObject
from conformance.reference import retrieval

GOAL = 12
DIMENSION = 64
BUDGETS = ["file_bytes", "catalog_files", "catalog_chunks", "catalog_text_bytes", "vector_records", "vector_bytes"]
OPTIONS = {
    "embedding": {"provider": "benchmark", "model": "hashed-words", "dimension": DIMENSION},
    "rerank": {"requested_mode": "deterministic"},
    "limits": {f"max_{name}": 1 << 40 for name in BUDGETS} | {"max_chunks_per_file": 0},
}
QUERIES = [
    "parse a URL into its parts",
    "ThreadPoolExecutor",
    "read a file line by line",
    "raise ValueError",
    "compare two dates across time zones",
]


def embed(request: JsonObject) -> JsonObject:
    vectors = []
    for item in request["inputs"]:
        values = [1.0] + [0.0] * (DIMENSION - 1)
        for word in item["text"].encode().split():
            values[zlib.crc32(word) % DIMENSION] += 1
        vectors.append({"id": item["id"], "values": values})
    return {"vectors": vectors}


def measure(root: str) -> JsonObject:
    """Memory is the peak above what the process held before it opened the session."""
    idle, start = psutil.Process().memory_info().rss, time.perf_counter()
    with retrieval.open(root, OPTIONS, embed) as session:
        status = session.wait()
        ready = time.perf_counter()
        for query in QUERIES:
            if not session.search({"query": query})["hits"]:
                sys.exit(f"nothing was found for {query!r}")
        done = time.perf_counter()
    return {
        "source MB": size(Path(root).rglob("*.py")) / 1e6,
        "files indexed": status["indexed_files"],
        "files failed": status["failed_files"],
        "chunks": status["indexed_chunks"],
        "index s": ready - start,
        "search ms": (done - ready) / len(QUERIES) * 1000,
        "total s": done - start,
        "memory MB": (peak_memory() - idle) / 1e6,
    }


def peak_memory() -> int:
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def tenth(files: list[Path]) -> list[Path]:
    """Every tenth file, from the start that comes closest to a tenth of the bytes."""
    return min((files[start::10] for start in range(10)), key=lambda part: abs(size(part) - size(files) / 10))


def size(files: Iterable[Path]) -> int:
    return sum(file.stat().st_size for file in files)


def in_fresh_process(library: Path, files: list[Path]) -> JsonObject:
    with tempfile.TemporaryDirectory() as root:
        for file in files:
            (copy := Path(root, file.relative_to(library))).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
        return json.loads(subprocess.check_output([sys.executable, __file__, root]))


def main() -> bool:
    library = Path(sysconfig.get_path("stdlib"))
    files = sorted(file for file in library.rglob("*.py") if not {"site-packages", "dist-packages"} & set(file.parts))
    small, whole = in_fresh_process(library, tenth(files)), in_fresh_process(library, files)
    print(f"{'':14}{'tenth':>10}{'whole':>10}{'ratio':>8}")
    for key in whole:
        ratio = f"{whole[key] / small[key]:.1f}" if small[key] else ""
        print(f"{key:14}{round(small[key], 2):>10}{round(whole[key], 2):>10}{ratio:>8}")
    worst = max(whole[key] / small[key] for key in ("total s", "memory MB"))
    print(f"Time and memory grew at most {worst:.1f}x; the goal is {GOAL}x.")
    return worst > GOAL


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(json.dumps(measure(sys.argv[1])))
    else:
        sys.exit(main())
