"""The JSON Schema of every file and message. Each is generated from the type that reads it, so the two agree.

`python -m conformance.schemas` rewrites the files in this folder.
"""

from typing import Any

import msgspec

from conformance.contracts.values import JsonObject
from conformance.engine.results import Report, SavedCase
from conformance.register import all_suites
from conformance.reports.cuts import CorpusSnapshot
from conformance.reports.merge import Comparison
from conformance.runner.baseline import BaselineFile
from conformance.schemas.protocol import protocol_schema
from conformance.suites.pool import fixture as pool
from conformance.suites.retrieval import fixture as retrieval
from conformance.tiers.dsh.acceptance.manifest import Manifest, Scenarios
from conformance.tiers.dsh.assembly.transcript import Transcript
from conformance.tiers.dsh.learning.sample import Sample


def schemas() -> dict[str, JsonObject]:
    types: dict[str, Any] = {
        "report": Report,
        "case": SavedCase,
        "baseline": BaselineFile,
        "comparison": Comparison,
        "corpus-snapshot": CorpusSnapshot,
        "retrieval-fixture": retrieval.Fixture,
        "pool-fixture": pool.Fixture,
        "learning-manifest": Manifest,
        "learning-scenarios": Scenarios,
        "learning-sample": Sample,
        "transcript": Transcript,
    }
    types |= {f"{suite.name}-input": suite.case_type for suite in all_suites()}
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    made = {name: msgspec.json.schema(kind) for name, kind in types.items()} | {"protocol": protocol_schema()}
    return {f"{name}.schema.json": dialect | schema for name, schema in made.items()}
