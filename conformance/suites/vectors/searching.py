"""Hold the hits of one search to the model."""

import math
from collections.abc import Iterator
from itertools import groupby
from typing import get_args

from conformance.contracts.vectors import Metric
from conformance.engine.check import AnyCheck
from conformance.stateful.trace import Departure, Trace
from conformance.suites.vectors import checks, situations
from conformance.suites.vectors.case import Search
from conformance.suites.vectors.client import Reply
from conformance.suites.vectors.filtering import Answers
from conformance.suites.vectors.holdings import FEW, Holdings
from conformance.suites.vectors.ranking import Ranking
from conformance.suites.vectors.story import ids_words, name_words, record_words, search_words


class Hits:
    def __init__(
        self, holdings: Holdings, step: Search, vector: list[float], hits: list[Reply], matches: Answers, call: str
    ) -> None:
        self.holdings, self.step, self.hits, self.matches = holdings, step, hits, matches
        # MMR orders by cosine whatever the metric is, and a higher relevance is always better.
        self.vector, self.ordered = vector, "marginal" not in call
        self.score = "relevance" if "relevance_scores" in call else holdings.caps.score
        self.held, self.ids = holdings.held[step.collection], [hit.id for hit in hits]
        self.call = search_words(step.collection, vector, step.k, step.where)
        self.ranking = Ranking(self.held, vector, holdings.caps.metric)
        # All that must be found if k is large enough, nearest first.
        self.due = self.ranking.best(name for name, each in matches.items() if each)
        self.rule = checks.filtered_search if step.where else checks.top_k
        self.post = bool(step.where) and holdings.caps.filtering == "post"

    def check(self, seen: Trace) -> None:
        self.holdings.check_replies(self.step.collection, self.hits, self.call)
        seen.situations.update(self._situations())
        if len(self.hits) > self.step.k:
            raise self._wrong(checks.top_k, "too-many", f"that is {len(self.hits)} hits")
        if unmatched := [name for name in self.ids if self.matches[name] is False]:
            raise self._wrong(self.rule, "unmatched", f"{record_words(self.held[unmatched[0]])} does not match")
        exact = self.holdings.is_exact(self.step.collection)
        if exact:
            self._check_nearest()
        elif not self.post:
            self._check_recall(seen)
        if self.ordered and (pair := self.ranking.inversion(self.ids)):
            raise self._wrong(checks.best_first, "order", self._nearer(pair[1], pair[0]))
        self._check_scores()
        if self.post and exact and len(self.hits) < min(self.step.k, len(self.due)):
            raise self._wrong(checks.enough_hits, "too-few", "the filter is applied after the search")

    def _check_nearest(self) -> None:
        got = set(self.ids)
        missed = next((name for name in self.due if name not in got), None)
        if missed is None:
            return
        if farther := [name for name in self.ids if self.ranking.nearer(missed, name)]:
            raise self._wrong(self.rule, "missed-nearer", self._nearer(missed, farther[-1]))
        reach = self.holdings.caps.fetch_k or min(self.step.k, FEW)
        if len(self.hits) < self.step.k and (not self.post or self.ranking.surely_among(missed, reach)):
            raise self._wrong(self.rule, "too-few", f"{record_words(self.held[missed])} is missing")

    def _check_recall(self, seen: Trace) -> None:
        if not (best := self.due[: self.step.k]):
            return
        wanted = len(best)
        found = min(wanted, sum(not self.ranking.nearer(best[-1], name) for name in self.ids))
        seen.figures.update(wanted=wanted, found=found)
        # Half, less a margin for chance: one short list proves little.
        if (floor := wanted / 2 - math.sqrt(wanted)) > 0 and len(self.due) > wanted:
            seen.situations.add(situations.CHOSE_AMONG_MANY)
        if found < floor:
            kind = "too-few" if len(self.hits) < floor else "missed-nearer"
            raise self._wrong(checks.recall, kind, f"it found {found} of the {wanted} nearest")

    def _check_scores(self) -> None:
        scores = {hit.id: hit.score for hit in self.hits if hit.score is not None and self.ranking.has_place(hit.id)}
        if odd := [name for name, score in scores.items() if math.isnan(score)]:
            raise Departure(checks.scores, "not-a-number", f"{self.call} gave {name_words(odd[0])} the score NaN")
        sign = 1 if self.score == "distance" else -1
        by_score = sorted(scores, key=lambda name: sign * scores[name])
        # Equal scores tell nothing, since a scale may round or level off.
        levels = [self.ranking.best(names) for _, names in groupby(by_score, scores.__getitem__)]
        if pair := self.ranking.inversion([name for level in levels for name in level]):
            backwards = not self.ranking.inversion([name for level in reversed(levels) for name in level])
            words = f"{self._nearer(pair[1], pair[0])}, but they score {scores[pair[1]]:.7g} and {scores[pair[0]]:.7g}"
            kind = "reversed" if backwards else "disordered"
            advice = checks.if_meant("score=similarity" if sign > 0 else "score=distance") * (
                backwards and self.score != "relevance"
            )
            raise Departure(checks.scores, kind, f"{self.call}: {words}, as a {self.score}{advice}")
        if len(levels) == 1 and self._far_apart(levels[0][0], levels[0][-1]):
            words = f"{self._nearer(levels[0][0], levels[0][-1])}, but all score {scores[by_score[0]]:.7g}"
            raise Departure(checks.scores, "constant", f"{self.call}: {words}")

    def _far_apart(self, best: str, worst: str) -> bool:
        """Where no scale levels off: the best is neither remote nor a huge product."""
        return abs(self.ranking.high[best]) < 0.5 and self.ranking.low[worst] > 1

    def _situations(self) -> Iterator[str]:
        past, ranking = self.holdings.past[self.step.collection], self.ranking
        yield from {situations.OVERWRITTEN if name in self.held else situations.DELETED for name in past}
        if not self.step.where and len(self.due) > self.step.k and self.holdings.is_exact(self.step.collection):
            yield from [situations.CHOSE] * ranking.nearer(self.due[0], self.due[-1])
        if wanted := self.due[: self.step.k]:
            excluded = (name for name, each in self.matches.items() if each is False)
            yield from [situations.PASSED_OVER] * any(ranking.nearer(name, wanted[-1]) for name in excluded)
        scored = any(hit.score is not None for hit in self.hits)
        yield from [situations.SCORED] * scored
        if (best := ranking.best(self.ids)) and ranking.nearer(best[0], best[-1]):
            yield from [situations.RANKED] + [situations.SCORES_RANKED] * scored

    def _nearer(self, one: str, other: str) -> str:
        return f"{record_words(self.held[one])} is nearer than {record_words(self.held[other])}"

    def _wrong(self, rule: AnyCheck, kind: str, reason: str) -> Departure:
        got = set(self.ids)
        wanted = self.ranking.best(
            name for name, each in self.matches.items() if each or (each is None and name in got)
        )
        kind = kind if all(map(self.ranking.has_place, self.held)) else "beside-zero-vector"
        words = f"{self.call} gave {ids_words(self.ids)}; wanted {ids_words(wanted[: self.step.k])}: {reason}"
        return Departure(rule, kind, words + checks.if_meant(*self._excuses(rule, kind)))

    def _excuses(self, rule: AnyCheck, kind: str) -> list[str]:
        """The capabilities under which these hits could be right."""
        if kind not in ("missed-nearer", "too-few", "order") or rule is checks.enough_hits:
            return []
        rest = set(self.due) - set(self.ids)
        rankings = {metric: Ranking(self.held, self.vector, metric) for metric in get_args(Metric)}
        metrics = [
            f"metric={metric}"
            for metric, ranking in rankings.items()
            if kind != "too-few" and not ranking.inversion([*self.ids, *ranking.best(rest)])
        ]
        missed = rule in (checks.top_k, checks.filtered_search)
        return [
            *metrics,
            *["filtering=post"] * (rule is checks.filtered_search and kind == "too-few" and not self.post),
            *["search=approximate"] * (missed and len(self.held) > FEW and self.holdings.caps.search == "exact"),
        ]
