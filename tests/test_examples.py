import json
import os
import shlex
import shutil
import subprocess

import pytest

pytestmark = pytest.mark.integration


def command(*words):
    return "cmd:" + (subprocess.list2cmdline if os.name == "nt" else shlex.join)(map(str, words))


@pytest.fixture(scope="module")
def node(root, program):
    return program("node"), root / "examples/node/adapter.mjs"


@pytest.fixture(scope="module")
def go(root, program, tmp_path_factory):
    built = tmp_path_factory.mktemp("go") / ("adapter.exe" if os.name == "nt" else "adapter")
    line = [program("go"), "build", "-buildvcs=false", "-o", built]
    subprocess.run(line, cwd=root / "examples/go", check=True)
    return (built,)


@pytest.mark.parametrize(
    ("chunker", "suites"), [([], ["chunking", "digest", "pool"]), (["fixed"], ["chunking"]), (["lines"], ["chunking"])]
)
def test_node_and_go_pass_with_equal_normalized_reports(kit, node, go, chunker, suites):
    fixed = []
    for name, adapter in (("node.json", node), ("go.json", go)):
        ran = kit.quick(*suites, "--strict", "--subject", command(*adapter, *chunker))
        assert ran.status == 0, ran.out + ran.err
        assert "chunking.a3s-ranges" in ran.having("PASS")
        fixed.append([suite["fixed"] for suite in ran.report["suites"]])
        kit.write(name, json.dumps(ran.report))
    assert len(fixed[0]) == len(suites) and all(fixed[0])
    assert fixed[0] == fixed[1]
    compared = kit("report", "node.json", "go.json", report=False)
    assert compared.status == 0, compared.out + compared.err


@pytest.mark.nightly
def test_node_passes_retrieval_and_learning(kit, node):
    ran = kit.quick("retrieval", "learning", "--strict", "--subject", command(*node))
    assert ran.status == 0, ran.out + ran.err
    assert {"retrieval.finds", "retrieval.no-egress", "learning.override-spelling"} <= ran.having("PASS")


def test_the_vector_store_in_node_passes(kit, node):
    ran = kit.quick("vectors", "--strict", "--subject", command(node[0], node[1].with_name("vectors.mjs")))
    assert ran.status == 0, ran.out + ran.err
    assert {"vectors.top-k", "vectors.filters", "vectors.agreement"} <= ran.having("PASS")


def test_the_trimmer_in_node_passes_by_its_own_count(kit, node):
    ran = kit.quick("--strict", "--subject", command(node[0], node[1].with_name("trimming.mjs")))
    assert ran.status == 0, ran.out + ran.err
    assert {"trimming.budget", "trimming.tool-pairs", "trimming.fill"} <= ran.having("PASS")
    assert ran.report["suites"][0]["fixed"]["exact-fit"]["observed"]["unit"] == "token"


@pytest.mark.nightly
def test_the_learning_core_needs_no_adapter(kit, node):
    ran = kit.quick("--strict", "--subject", f"dsh-core:{node[1].with_name('learning-core.mjs')}")
    assert ran.status == 0, ran.out + ran.err
    assert "learning.reconstruction" in ran.having("PASS")


def test_a_digest_sorted_with_locale_compare_fails_on_two_files(kit, node):
    adapter = shutil.copytree(node[1].parent, kit.path / "node") / "adapter.mjs"
    source, by_bytes = adapter.read_text(encoding="utf-8"), "Buffer.compare(Buffer.from(a.path), Buffer.from(b.path))"
    assert by_bytes in source
    adapter.write_text(source.replace(by_bytes, "a.path.localeCompare(b.path)"), encoding="utf-8")
    ran = kit.quick("digest", "--subject", command(node[0], adapter))
    assert ran.status == 1
    assert len(ran.case("digest.path-order")["files"]) == 2
