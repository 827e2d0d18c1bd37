"""One governed search for each task of a fixture, and an answer that the evidence supports."""
