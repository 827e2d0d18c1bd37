"""A learning core built on the kit's reference."""

from conformance.reference import learning

create_learning_store = learning.create_learning_store
build_learning_message = learning.build_learning_message
reconstruct_learning_delivery = learning.reconstruct_learning_delivery


def recall_learning(items, prompt, profile_id, workspace_id, session_id):
    return learning.recall_learning(items, prompt, profile_id, workspace_id, session_id)
