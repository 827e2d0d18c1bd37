"""An object is one value, however many keys it has."""

from qdrant_client import QdrantClient, models

client = QdrantClient(":memory:")
client.create_collection("notes", models.VectorParams(size=2, distance=models.Distance.COSINE))
client.upsert("notes", models.Batch(ids=[1], vectors=[[3, 1]], payloads=[{"box": {"w": 1, "h": 2}}]))
several = models.Filter(must=[models.FieldCondition(key="box", values_count=models.ValuesCount(gt=1))])
print(found := client.count("notes", several).count)
assert found == 1
