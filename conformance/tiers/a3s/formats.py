"""The files of this tier that `verify` knows."""

from pathlib import Path

from conformance.engine.display import plural
from conformance.tiers.a3s.embeddings.matrix import is_matrix, read_matrix
from conformance.tiers.a3s.generation.fixture import is_fixture, load_fixture
from conformance.tiers.a3s.sampling import is_recording, origin, read_ledger
from conformance.tiers.a3s.script import load_script
from conformance.tiers.outcome import Format, Outcome


def _fixture(path: Path) -> str:
    fixture = load_fixture(path)
    return f"{fixture.fixture_id} is valid: the digests of its {len(fixture.tasks)} tasks match"


def _matrix(path: Path) -> str:
    found, fixture = read_matrix(path, path.parent)
    return f"{found.matrix_id} is valid: {len(found.cases)} cases on {fixture.fixture_id}"


def _recording(path: Path) -> Outcome:
    ledger = read_ledger(path)
    plan = ledger.preregistration
    turns = f"{len({entry.slot for entry in ledger.attempts})} of {len(plan.slots)} turns"
    words = f"an unbroken ledger of {turns}; `conformance live {plan.tier} --evidence` judges them"
    return Outcome("PASS" if ledger.finished else "UNPROVEN", words, origin(ledger))


FORMATS = {
    "generation-fixture": Format(is_fixture, _fixture),
    "embedding-matrix": Format(is_matrix, _matrix),
    "recording": Format(is_recording, _recording),
    "script": Format(
        lambda data: "entries" in data,
        lambda path: f"a valid script for {plural(len(load_script(path).entries), 'prompt')}",
    ),
}
