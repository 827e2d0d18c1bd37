from conformance import Capabilities, Violation, check
from fusion.contract import Rankings

SHARED = "two rankings had an id in common"
CUT = "there were more ids than the limit"


def candidates(case: Rankings) -> list[str]:
    return sorted({id for ids in case.lists for id in ids})


def beats(case: Rankings, one: str, other: str) -> bool:
    """Each ranking that has the other has this one above it."""
    return all(one in ids[: ids.index(other)] for ids in case.lists if other in ids)


@check("fusion.members", needs=SHARED)
def members(case: Rankings, fused: list[str], caps: Capabilities) -> None:
    """Each id comes from a ranking, and is given once."""
    for at, id in enumerate(fused):
        if id not in candidates(case):
            raise Violation(f"{id} is in no ranking", "invented")
        if id in fused[:at]:
            raise Violation(f"{id} is given twice", "repeated")


@check("fusion.length", needs=CUT, after=members)
def length(case: Rankings, fused: list[str], caps: Capabilities) -> None:
    """There are as many ids as the limit, or else all of them."""
    if len(fused) != (due := min(case.limit, len(candidates(case)))):
        raise Violation(f"it gave {len(fused)} ids in place of {due}", "short" if len(fused) < due else "long")


@check("fusion.unanimous", needs=SHARED, after=members)
def unanimous(case: Rankings, fused: list[str], caps: Capabilities) -> None:
    """An id that every ranking prefers to another comes before it."""
    for at, id in enumerate(fused):
        for better in candidates(case):
            if beats(case, better, id) and better not in fused[:at]:
                raise Violation(f"every ranking prefers {better} to {id}, but it does not come first", "outranked")
