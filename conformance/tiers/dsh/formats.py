"""The files of this tier that `verify` knows, and those that have a schema."""

from conformance.engine import codec
from conformance.tiers.dsh.acceptance.manifest import Manifest, Scenarios, is_manifest
from conformance.tiers.dsh.acceptance.published import is_matrix, verify_decision, verify_matrix
from conformance.tiers.dsh.assembly.reading import is_transcript, verify_transcript
from conformance.tiers.dsh.assembly.transcript import Transcript
from conformance.tiers.dsh.learning.reading import is_sample, verify_sample
from conformance.tiers.dsh.learning.sample import Sample
from conformance.tiers.outcome import Format

FORMATS = {
    "learning-manifest": Format(
        is_manifest, lambda path: f"a valid manifest of {len(codec.read(path, Manifest).cases)} cases"
    ),
    "learning-scenarios": Format(
        lambda data: "scenarios" in data and "overall" not in data,
        lambda path: f"{len(codec.read(path, Scenarios).scenarios)} valid scenarios",
    ),
    "learning-matrix": Format(is_matrix, verify_matrix),
    "learning-decision": Format(lambda data: {"cases", "layers", "overall"} <= data.keys(), verify_decision),
    "learning-sample": Format(is_sample, verify_sample),
    "transcript": Format(is_transcript, verify_transcript),
}
SCHEMAS = {
    "learning-manifest": Manifest,
    "learning-scenarios": Scenarios,
    "learning-sample": Sample,
    "transcript": Transcript,
}
