"""Real, usable implementations of the contracts. They import nothing of the kit but `conformance.contracts`."""
