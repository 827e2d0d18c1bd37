"""A folder for each contract. `conformance.register` finds them."""
