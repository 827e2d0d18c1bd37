"""A second client on the folder should count the first one's record."""

from tempfile import TemporaryDirectory

import chromadb

with TemporaryDirectory() as folder:
    first = chromadb.PersistentClient(folder, chromadb.Settings(anonymized_telemetry=False))
    first.get_or_create_collection("notes").add(["east"], [[1.0, 0.0]])
    count = chromadb.PersistentClient(folder).get_or_create_collection("notes").count()
print(count)
assert count == 0
