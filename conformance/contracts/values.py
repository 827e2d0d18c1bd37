"""What all contracts share: the base of their value types, and the errors that an adapter may raise."""

from typing import Any, TypeAlias, dataclass_transform

import msgspec

Json: TypeAlias = Any
JsonObject: TypeAlias = dict[str, Any]

# The key that tells the steps of a stateful case apart.
STEP_TAG = "op"


@dataclass_transform(frozen_default=True, field_specifiers=(msgspec.field,))
class Value(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, rename="camel"):
    """An immutable record whose JSON form has camelCase keys."""


@dataclass_transform(frozen_default=True, field_specifiers=(msgspec.field,))
class Capabilities(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """What a subject promises. The field names are the keys of `--cap`."""

    @staticmethod
    def implied(declared: dict[str, object]) -> dict[str, object]:
        """The declared capabilities, together with those that follow from them."""
        return declared


@dataclass_transform(frozen_default=True, field_specifiers=(msgspec.field,))
class Foreign(msgspec.Struct, frozen=True, omit_defaults=True):
    """A record in another project's format. Its keys are as they stand, and those that it does not know are ignored."""


class MalformedReply(Exception):
    """The subject answered with something that the contract has no place for. Never a refusal."""

    # Nothing more can be read from the process that sent it.
    ends_process = False


class SubjectDied(Exception):
    """The process behind the subject ended in the middle of a call. Never a refusal."""


class Unavailable(Exception):
    """This machine cannot run the case, through no fault of the subject."""
