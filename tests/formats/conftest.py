"""`samples/v1` holds a file of each format as release 1 of it was written. Add folders; never rewrite one."""

import shutil
from pathlib import Path

import pytest

from conformance.engine import codec
from conformance.reference.learning import create_learning_store
from conformance.register import get_suite
from conformance.reports.merge import read_reports
from conformance.reports.snapshots import Snapshots
from conformance.runner.baseline import read_baseline
from conformance.runner.replay import read_case
from conformance.suites.pool import fixture as pool
from conformance.suites.retrieval import fixture as retrieval
from conformance.tiers.a3s.embeddings.matrix import read_matrix
from conformance.tiers.a3s.generation import fixture as generation
from conformance.tiers.a3s.logs import read_records
from conformance.tiers.a3s.sampling import read_ledger
from conformance.tiers.a3s.script import load_script
from conformance.tiers.dsh.acceptance.manifest import Manifest, Scenarios
from conformance.tiers.dsh.assembly.transcript import Transcript
from conformance.tiers.dsh.learning.reading import read_trial

SAMPLES = Path(__file__).parent / "samples" / "v1"
READERS = {
    "baseline": read_baseline,
    "case": read_case,
    "comparison": read_reports,
    "embedding-matrix": lambda path: read_matrix(path, SAMPLES)[0],
    "fixed-cases": get_suite("digest").read_cases,
    "generation-fixture": generation.load_fixture,
    "learning-manifest": lambda path: codec.read(path, Manifest),
    "learning-sample": read_trial,
    "learning-scenarios": lambda path: codec.read(path, Scenarios),
    "pool-fixture": pool.load_fixture,
    "record": lambda path: [(record.stored, record.outcome()) for record in read_records(path)],
    "recording": read_ledger,
    "report": read_reports,
    "retrieval-fixture": retrieval.load_fixture,
    "script": load_script,
    "snapshot": lambda path: Snapshots(path.parent).changes(path.stem, {"failed": [], "observed": {"digest": "new"}}),
    "store": lambda path: create_learning_store(path).list(),
    "transcript": lambda path: codec.read(path, Transcript),
}


class Sample:
    """A copy of one, to be saved in other ways and opened."""

    def __init__(self, name, folder):
        [source] = SAMPLES.glob(f"{name}.*")
        self.name, self.path = name, Path(shutil.copy(source, folder))
        self.text = source.read_text(encoding="utf-8")

    def open(self, saved=None):
        if saved is not None:
            self.path.write_bytes(saved if isinstance(saved, bytes) else saved.encode())
        return READERS[self.name](self.path)


@pytest.fixture
def sample(tmp_path):
    return lambda name: Sample(name, tmp_path)


@pytest.fixture(params=sorted(path.stem for path in SAMPLES.iterdir()))
def each(request, sample):
    return sample(request.param)
