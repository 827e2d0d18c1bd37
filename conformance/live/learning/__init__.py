"""The live learning tier: does a model act on a learned default, and only once it has been adopted?"""

from conformance.live.learning.evaluation import Layers
from conformance.live.learning.reading import find_sample, is_sample, verify_sample
from conformance.live.learning.replaying import replay
from conformance.live.learning.sample import Sample

__all__ = ["Layers", "Sample", "find_sample", "is_sample", "replay", "verify_sample"]
