"""The subject inside the real dsh, and the transcripts that this leaves."""
