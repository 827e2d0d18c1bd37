"""A second client on the folder should count the first one's records. It does, so the fault is not reproduced."""

from tempfile import TemporaryDirectory

import chromadb

counts = []
for size in (1, 150, 1500):  # either side of the sizes at which it indexes and saves
    with TemporaryDirectory() as folder:
        first = chromadb.PersistentClient(f"{folder}/", chromadb.Settings(anonymized_telemetry=False))
        first.get_or_create_collection("notes").add([str(n) for n in range(size)], [[1.0, n] for n in range(size)])
        counts.append(chromadb.PersistentClient(f"{folder}/").get_or_create_collection("notes").count())
print(counts)
assert 0 in counts
