"""Running the real DeepSeek Harness once, with the kit answering at pre-step."""

from conformance.tiers.dsh.harness.build import Dsh
from conformance.tiers.dsh.harness.hook import PreStep
from conformance.tiers.dsh.harness.running import DshRun
from conformance.tiers.dsh.harness.versions import normal_version

__all__ = ["Dsh", "DshRun", "PreStep", "normal_version"]
