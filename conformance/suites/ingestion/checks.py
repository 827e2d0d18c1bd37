"""The rules for an ingestion pipeline, and the situations that they need."""

from conformance.stateful.model import REOPENED, REOPENS
from conformance.stateful.trace import rule

LONG = "a document of over 10,000 characters was synced"
EDITED = "a source was edited"
LEFT_OUT = "a sync left out a source that had chunks"
BESIDE = "a source was changed beside another that had chunks"
REPEATED = "a sync was repeated"
VECTORS = "chunks came with vectors"
REBUILT = "a source was compared with a fresh build"
SKIPPABLE = "an embedded document was synced again"
FAILED = "a call of embed failed"
FAILED_BESIDE = "a sync failed beside an unchanged source"
FAILED_EDIT = "an edit failed"
RECOVERED = "a source was synced after a failure"

RULES = (
    complete := rule(
        "ingestion.complete",
        "After a sync, each word of a document is in the chunks of its source. Under `mode=append` so is each word of "
        "its earlier versions.",
        needs=LONG,
    ),
    own_source := rule(
        "ingestion.own-source",
        "Each chunk names the source that its text and metadata came from.",
        needs=BESIDE,
    ),
    no_stale := rule(
        "ingestion.no-stale",
        "After an edit, no chunk has the text or the metadata of an earlier version.",
        needs=EDITED,
        claimed=lambda caps: caps.mode != "append",
    ),
    removes := rule(
        "ingestion.removes",
        "Under `mode=mirror`, a source that a sync leaves out has no chunks.",
        needs=LEFT_OUT,
        claimed=lambda caps: caps.mode == "mirror",
    ),
    no_doubles := rule(
        "ingestion.no-doubles",
        "No chunk is held more often than its document has that text.",
        needs=EDITED,
        claimed=lambda caps: caps.mode != "append",
    ),
    own_vector := rule(
        "ingestion.own-vector",
        "A chunk's vector is that of its own text, perhaps embedded with a prefix or with metadata.",
        needs=VECTORS,
        claimed_by=VECTORS,
    ),
    idempotent := rule("ingestion.idempotent", "Repeating a sync changes nothing.", needs=REPEATED),
    isolation := rule("ingestion.isolation", "A change to one source leaves the others alone.", needs=BESIDE),
    as_rebuilt := rule(
        "ingestion.as-rebuilt",
        "A source has the chunks that a new pipeline makes of its latest version.",
        needs=REBUILT,
        claimed=lambda caps: caps.mode != "append",
    ),
    reuse := rule(
        "ingestion.reuse",
        "An unchanged document is not embedded again. Under `reuse=chunks`, nor is an unchanged chunk.",
        needs=SKIPPABLE,
        claimed=lambda caps: caps.reuse != "none",
    ),
    reports_failure := rule(
        "ingestion.reports-failure", "If `embed` fails, `sync` raises, or tries again and succeeds.", needs=FAILED
    ),
    survives_failure := rule(
        "ingestion.survives-failure", "A failed sync leaves unchanged sources whole.", needs=FAILED_BESIDE
    ),
    keeps_old := rule(
        "ingestion.keeps-old",
        "Under `on_failure=keeps_old`, a failed sync leaves an edited source whole, in its old version or its new one.",
        needs=FAILED_EDIT,
        claimed=lambda caps: caps.on_failure == "keeps_old",
    ),
    recovers := rule(
        "ingestion.recovers",
        "After a failed sync, the next one that succeeds puts its sources right, be it a retry, an undo or an edit.",
        needs=RECOVERED,
    ),
    persistence := rule("ingestion.persistence", "`reopen` changes no chunk.", needs=REOPENED, claimed_by=REOPENS),
    arguments := rule(
        "ingestion.arguments", "`sync` does not change the documents that it is given.", level="should", needs=EDITED
    ),
)
