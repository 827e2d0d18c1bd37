"""What touches a model, dsh or cargo, and the evidence that this leaves."""
