"""What a tool takes and gives."""

from dataclasses import dataclass, field

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from conformance.contracts.values import Json, JsonObject


@dataclass(frozen=True)
class ToolResult:
    """A refused call has a non-zero `exit_code`, and its `output` says why."""

    exit_code: int
    output: str
    metadata: JsonObject = field(default_factory=dict)


def checked(arguments: Json, schema: JsonObject) -> JsonObject:
    """The arguments without their nulls, which models send for options that they do not use."""
    if not isinstance(arguments, dict):
        raise ValueError("the arguments must be an object")
    given = {key: value for key, value in arguments.items() if value is not None}
    if error := best_match(Draft202012Validator(schema).iter_errors(given)):
        raise ValueError(": ".join([*map(str, error.path), error.message]))
    # JSON Schema takes 5.0 for an integer.
    return {key: int(value) if isinstance(value, float) else value for key, value in given.items()}
