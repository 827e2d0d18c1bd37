"""The subject inside the real dsh, and the transcripts that this leaves."""

from conformance.tiers.dsh.assembly.assembling import assemble
from conformance.tiers.dsh.assembly.expected import Expected
from conformance.tiers.dsh.assembly.judging import judge
from conformance.tiers.dsh.assembly.plan import DEFAULT_PLAN
from conformance.tiers.dsh.assembly.reading import check_transcript, is_transcript, verify_transcript
from conformance.tiers.dsh.assembly.transcript import Transcript, write_transcript

__all__ = [
    "DEFAULT_PLAN",
    "Expected",
    "Transcript",
    "assemble",
    "check_transcript",
    "is_transcript",
    "judge",
    "verify_transcript",
    "write_transcript",
]
