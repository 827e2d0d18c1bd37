"""Retrieval with real models, by A3S Code's fixtures and records."""

COMMANDS = {"embeddings": (f"{__name__}.command", "Run retrieval with real embedding models.")}
REGISTERS = {
    "live": f"{__name__}.live:TIERS",
    "formats": f"{__name__}.formats:FORMATS",
    "logs": f"{__name__}.logs:LOGS",
}
