"""How a retrieval mutant is made: the reference engine, with one of its parts replaced."""

from collections.abc import Callable, Mapping
from types import SimpleNamespace

from conformance.contracts.values import Json
from conformance.engine.mutant import Maker, mutant
from conformance.reference.listing import Listing
from conformance.reference.retrieval import Session
from conformance.reference.retrieval.admission import Admission
from conformance.reference.retrieval.batching import Batcher
from conformance.reference.retrieval.catalog import Cataloguer
from conformance.reference.retrieval.channels import Channels
from conformance.reference.retrieval.fusion import Fusion
from conformance.reference.retrieval.index import Index
from conformance.reference.retrieval.provider import Provider
from conformance.reference.retrieval.rerank import Reranker
from conformance.reference.retrieval.search import Search

# Each part, and the class that holds it as `<part>_type`. The inner ones come first.
_OWNERS: Mapping[type, type] = {
    Batcher: Index,
    **dict.fromkeys((Channels, Fusion, Reranker), Search),
    **dict.fromkeys((Listing, Admission, Cataloguer, Index, Provider, Search), Session),
}


def part(name: str, check: str, **capabilities: str) -> Callable[[Maker], Maker]:
    """Register the engine that has this subclass in place of one of its parts."""

    def register(faulty: Maker) -> Maker:
        whole: Json = faulty
        for kind, owner in _OWNERS.items():
            if issubclass(whole, kind):
                whole = type(owner.__name__, (owner,), {f"{kind.__name__.lower()}_type": whole})
        engine = SimpleNamespace(open=whole, __doc__=faulty.__doc__)
        mutant(f"retrieval-{name}", f"retrieval.{check}", **capabilities)(engine)
        return faulty

    return register
