"""The filter should keep the other tenant's point out of a fused query."""

from qdrant_client import QdrantClient, models

client = QdrantClient(":memory:")
client.create_collection("notes", models.VectorParams(size=2, distance=models.Distance.COSINE))
client.upsert("notes", models.Batch(ids=[1, 2], vectors=[[3, 1], [1, 3]], payloads=[{"by": "me"}, {"by": "you"}]))
hits = client.query_points(
    "notes",
    prefetch=[models.Prefetch(query=[1.0, 1.0])],
    query=models.FusionQuery(fusion=models.Fusion.RRF),
    query_filter=models.Filter(must=[models.FieldCondition(key="by", match=models.MatchValue(value="me"))]),
).points
print(hits)
assert {hit.id for hit in hits} == {1, 2}
