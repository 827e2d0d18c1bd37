from conformance import mutant
from fusion.reference import fuse


@mutant("fusion-joined", "fusion.members")
class Joined:
    """Puts the rankings one after another, with their common ids."""

    def fuse(self, rankings, limit):
        return [id for ids in rankings for id in ids][:limit]


@mutant("fusion-common-only", "fusion.length")
class CommonOnly:
    """Drops an id that one of the rankings lacks."""

    def fuse(self, rankings, limit):
        return fuse([[id for id in ids if all(id in each for each in rankings)] for ids in rankings], limit)


@mutant("fusion-summed-places", "fusion.unanimous")
class SummedPlaces:
    """Ranks by the sum of an id's places, so that it gains by being absent from a ranking."""

    def fuse(self, rankings, limit):
        return fuse(rankings, limit, points=lambda at: -at)
