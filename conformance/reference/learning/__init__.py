"""A learning core fit for real use. It reads and writes dsh-learning-bundle's store format."""

from conformance.reference.learning.delivery import build_learning_message, reconstruct_learning_delivery
from conformance.reference.learning.items import InvalidItem
from conformance.reference.learning.recall import Recall, recall_learning
from conformance.reference.learning.store import Store, create_learning_store
from conformance.reference.learning.storefile import StoreError

__all__ = [
    "InvalidItem",
    "Recall",
    "Store",
    "StoreError",
    "build_learning_message",
    "create_learning_store",
    "recall_learning",
    "reconstruct_learning_delivery",
]
