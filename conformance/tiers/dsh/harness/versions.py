"""dsh's versions, which npm and PyPI spell differently."""

import re

# The commits of upstream's tags. No build reports its own.
_COMMITS = {
    "0.1.0rc8": "141eb6fef83422698aef7a981029e843e8161534",
    "0.1.1rc2": "b150a551b8d465e31e418e1b2eaf5e79bbb7d28e",
}


def normal_version(version: str) -> str:
    """PyPI's spelling: 0.2.1-rc.2 is 0.2.1rc2."""
    return re.sub(r"-rc\.?(?=\d)", "rc", version.strip().removeprefix("dsh-").removeprefix("v"))


def tagged_commit(version: str) -> str | None:
    return _COMMITS.get(normal_version(version))
