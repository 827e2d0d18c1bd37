"""A vector store without filters. Its known fault: an overwrite keeps the old text."""

import math
from collections import defaultdict
from copy import deepcopy

capabilities = {"metric": "l2", "score": "distance", "operators": "none"}


class Store:
    def __init__(self):
        self.rows = defaultdict(dict)

    def upsert(self, collection, records):
        for record in deepcopy(records):
            old = self.rows[collection].get(record["id"], record)
            self.rows[collection][record["id"]] = record | {"text": old["text"]}

    def get(self, collection, ids):
        rows = self.rows[collection]
        return [deepcopy(rows[each]) for each in dict.fromkeys(ids) if each in rows]

    def delete(self, collection, ids):
        for each in ids:
            self.rows[collection].pop(each, None)

    def search(self, collection, vector, k, where=None):
        hits = [deepcopy(row) | {"score": math.dist(row["vector"], vector)} for row in self.rows[collection].values()]
        return sorted(hits, key=lambda hit: hit["score"])[:k]


def open_vectors(dimension):
    return Store()
