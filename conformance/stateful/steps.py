"""The base of a suite's steps."""

import re

from conformance.contracts.values import STEP_TAG, Value
from conformance.engine.display import show_fields


def _tag(name: str) -> str:
    return re.sub(r"\B(?=[A-Z])", "_", name.rpartition(".")[2]).lower()


class Step(Value, tag_field=STEP_TAG, tag=_tag):
    """In a case file, its `op` is the name of its class: `DeleteWhere` is `delete_where`."""

    def words(self) -> str:
        """Its line in the story of a failure."""
        return show_fields(self)
