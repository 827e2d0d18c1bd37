"""The reference with one named, realistic fault each. They show that every check can fail."""

from conformance.mutants import chunking, digest, learning_delivery, learning_recall, learning_store, pool
from conformance.mutants.mutant import REGISTER, Mutant

__all__ = ["REGISTER", "Mutant", "chunking", "digest", "learning_delivery", "learning_recall", "learning_store", "pool"]
