"""Running the real DeepSeek Harness once, with the kit answering at pre-step."""

from conformance.live.dsh.build import Dsh
from conformance.live.dsh.hook import PreStep
from conformance.live.dsh.running import DshRun
from conformance.live.dsh.versions import normal_version

__all__ = ["Dsh", "DshRun", "PreStep", "normal_version"]
