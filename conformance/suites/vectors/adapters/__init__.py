"""The contract over the stores of each framework. Bug reports copy this code, so it does not use the kit."""
