"""Generation: a model searches, edits one Rust function, and a hidden test judges the result."""
