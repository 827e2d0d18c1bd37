"""What the suites share whose case is a list of steps on a store. docs/suites.md shows how to use it."""
