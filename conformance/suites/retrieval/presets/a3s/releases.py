"""What each release of A3S Code promises."""

# Exact accounting and ranking are claimed only for the releases on which they were seen: that of A3S's published runs,
# and the one that the kit is run against.
_EXACT = {"7.0": "a3s", "8.6": "a3s-8.6"}


def capabilities_of(version: str) -> dict[str, object]:
    exact = _EXACT.get(".".join(version.split(".")[:2]), "any")
    return {"ranking": exact, "accounting": exact, "account": "none", "provider_slash": False}
