"""The subject inside the real dsh, and the transcripts that this leaves."""

from conformance.live.assembly.assembling import assemble
from conformance.live.assembly.expected import Expected
from conformance.live.assembly.judging import judge
from conformance.live.assembly.plan import DEFAULT_PLAN
from conformance.live.assembly.reading import check_transcript, is_transcript, verify_transcript
from conformance.live.assembly.transcript import Transcript, write_transcript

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
