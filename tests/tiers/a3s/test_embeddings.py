import json

import pytest

ENGLISH_MAIN = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"


def ranks(ran, mode):
    return [[run[f"{mode}Rank"] for run in report["runs"]] for report in ran.report["details"]["reports"].values()]


@pytest.mark.embeddings
def test_upstreams_matrix_gives_the_published_ranks_and_its_record_verifies(kit, upstream):
    ran = kit(
        "embeddings", "--fixtures", upstream / "a3s", "--substitute", f"english_negative_control_rrf={ENGLISH_MAIN}"
    )
    assert ran.status == 0, ran.out
    assert ranks(ran, "hybrid") == [[2, None, 2], [2, 2, 2], [5, 2, 3]]
    assert ranks(ran, "semantic") == [[2, None, 2], [2, 2, 2], [2, 2, 2]]
    assert {report["status"]["vectorBytes"] for report in ran.report["details"]["reports"].values()} == {68_251}
    assert f"PASS (substitute: {ENGLISH_MAIN})" in ran.out
    assert kit("verify", kit.write("log.txt", ran.out)).status == 0
    forged = kit("verify", kit.write("log.txt", ran.out.replace('"hybridMrr":0.5', '"hybridMrr":1.0')))
    assert (forged.status, "hybridMrr 1.0, but its runs give 0.5" in forged.out) == (1, True)


@pytest.mark.embeddings
def test_a_revision_that_cannot_be_had_is_unproven(kit, root):
    matrix = json.loads((root / "fixtures/embedding-matrix.json").read_bytes())
    for case in matrix["cases"]:
        case["revision"] = "0" * 40
    kit.write("own/matrix.json", json.dumps(matrix))
    kit.write("own/basic.json", (root / "fixtures/retrieval-basic.json").read_text(encoding="utf-8"))
    ran = kit("embeddings", "--fixtures", "own", "--local-files-only")
    assert (ran.status, ran.having("PASS")) == (3, set())
    assert "is not in the local cache" in ran.out


@pytest.mark.embeddings
def test_the_english_model_alone_does_not_qualify(kit):
    ran = kit("embeddings", "--model", "sentence-transformers/all-MiniLM-L6-v2", "--revision", ENGLISH_MAIN)
    assert ran.status == 1
    assert "it fails hybridRecallAt5" in ran.out
    assert "WSR_REAL_EMBEDDING_EVAL=" in ran.out


@pytest.mark.parametrize(
    ("words", "error"),
    [
        (["--model", "m", "--revision", "main"], "40 hex digits"),
        (["--model", "m"], "go together"),
        (["--substitute", f"english-contrl={ENGLISH_MAIN}"], 'did you mean "english-control"'),
    ],
)
def test_bad_usage_names_the_cause(kit, words, error):
    ran = kit("embeddings", *words)
    assert (ran.status, error in ran.err) == (2, True)
