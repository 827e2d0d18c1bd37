from collections import Counter
from collections.abc import Callable


def fuse(rankings: list[list[str]], limit: int, points: Callable[[int], float] = lambda at: 1 / (61 + at)) -> list[str]:
    """Reciprocal rank fusion (Cormack, Clarke and Büttcher, 2009). `points` is what a place in a ranking is worth."""
    scores = Counter()
    for ids in rankings:
        scores.update({id: points(at) for at, id in enumerate(ids)})
    return [id for id, _ in scores.most_common(limit)]
