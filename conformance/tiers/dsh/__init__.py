"""The learning contract inside DeepSeek Harness (dsh): assembly, live samples and the release decision."""

COMMANDS = {"acceptance": (f"{__name__}.command", "The learning release decision: ten gates and nine layers.")}
REGISTERS = {
    "live": f"{__name__}.learning.recording:TIERS",
    "snapshots": f"{__name__}.acceptance.decision:SNAPSHOTS",
    "formats": f"{__name__}.formats:FORMATS",
    "schemas": f"{__name__}.formats:SCHEMAS",
}
