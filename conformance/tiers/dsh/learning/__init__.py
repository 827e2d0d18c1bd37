"""The live learning tier: does a model act on a learned default, and only once it has been adopted?"""

from conformance.tiers.dsh.learning.evaluation import Layers
from conformance.tiers.dsh.learning.reading import find_sample, is_sample, verify_sample
from conformance.tiers.dsh.learning.replaying import replay
from conformance.tiers.dsh.learning.sample import Sample

__all__ = ["Layers", "Sample", "find_sample", "is_sample", "replay", "verify_sample"]
