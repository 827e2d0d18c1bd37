"""Snapshots of a large corpus: the time over that of reading and chunking the files, the memory, and the growth."""

import argparse
import random
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

import psutil

FILE_BYTES = 10_000
BARE = """
import sys
from pathlib import Path
from conformance.subjects import resolve

split = resolve(sys.argv[1], {}).parts["chunking"].split
for path in Path("corpus").rglob("*.txt"):
    list(split(path.read_bytes().decode(), 512, 64))
"""


def write_corpus(folder: Path, files: int) -> None:
    """Pieces of the standard library's source."""
    sources = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    text, rng = "".join(path.read_text("utf-8") for path in sources), random.Random(1)
    for number in range(files):
        (path := folder / str(number // 100) / f"{number}.txt").parent.mkdir(parents=True, exist_ok=True)
        start = rng.randrange(len(text) - FILE_BYTES)
        path.write_text(text[start : start + FILE_BYTES], "utf-8")


def measured(folder: str, *words: str) -> tuple[float, float, float]:
    """Seconds on the clock and of CPU, and the peak memory in MB, of a process with its children."""
    began, peak, cpu = time.perf_counter(), 0, {}
    process = psutil.Popen([sys.executable, *words], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        try:
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
            cpu |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
        except psutil.Error:
            continue
        time.sleep(0.05)
    if process.returncode:
        sys.exit(f"{words} ended with status {process.returncode}")
    return time.perf_counter() - began, sum(cpu.values()), peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--subject", default="reference")
    parser.add_argument("--baseline", type=Path, help="for a subject that fails a fixed case")
    parser.add_argument("--files", type=int, default=10_000)
    options = parser.parse_args()
    kit = ["-m", "conformance", "snapshot", "chunking", "--corpus=corpus", "--jobs=1", f"--subject={options.subject}"]
    kit += [f"--baseline={options.baseline.resolve()}"] if options.baseline else []
    for files in (options.files // 10, options.files):
        with tempfile.TemporaryDirectory() as folder:
            write_corpus(Path(folder, "corpus"), files)
            bare = measured(folder, "-c", BARE, options.subject)
            print(f"{files:>6,} files  read and chunk  {bare[0]:5.1f} s, {bare[1]:5.1f} s of CPU")
            for name, words in {"update": [*kit, "--update"], "compare": kit}.items():
                clock, cpu, memory = measured(folder, *words)
                ratios = f"{clock / bare[0]:.2f} and {cpu / bare[1]:.2f} times that"
                print(f"{files:>6,} files  {name:<14}  {clock:5.1f} s, {cpu:5.1f} s of CPU: {ratios}; {memory:.0f} MB")


if __name__ == "__main__":
    main()
