import pytest

from conformance.subjects import LoadedSubject
from conformance.suites.chunking.case import Split

SUBCLASS = """
    from langchain_text_splitters import RecursiveCharacterTextSplitter

    class Mine(RecursiveCharacterTextSplitter):
        def split_documents(self, documents):
            documents = list(documents)
            parts = super().split_documents(documents)
            {}
            return parts

    def make_splitter(size, overlap):
        return Mine(chunk_size=size, chunk_overlap=overlap, add_start_index=True)
"""
CASE = Split("north pier wall", 6, 0, beside=("red ox by", "", "sea"))


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("pass", None),
        ("parts.pop()", ("chunking.calls-agree", "text")),
        ("parts[-1].metadata['start_index'] += 24", ("chunking.calls-agree", "offset")),
        ("parts[-1].metadata.update(documents[0].metadata)", ("chunking.own-metadata", "wrong")),
        ("parts[0].metadata = parts[1].metadata = documents[0].metadata", ("chunking.own-metadata", "shared")),
        ("documents[0].metadata['only0'].append(1)", ("chunking.own-metadata", "arguments")),
    ],
)
def test_each_call_of_a_users_subclass_is_judged(kit, request, line, fault):
    path = kit.write(f"subclass{request.node.callspec.indices['line']}.py", SUBCLASS.format(line))
    judgement = LoadedSubject(f"py:{path}:make_splitter", {}).tester("chunking").judge(CASE, 30)
    assert "way: atransform_documents" in judgement.situations
    assert [failure.fault for failure in judgement.failures] == [fault] * bool(fault)


def test_capabilities_follow_a_presets_options():
    tester = LoadedSubject("langchain", {}).tester("chunking")
    assert (tester.caps.packing, tester.caps.whitespace) == ("greedy", "trimmed")
    assert tester.with_options({"separators": [" ", ""]}).caps.packing == "usual"
    assert tester.with_options({"strip_whitespace": False}).caps.whitespace == "preserved"
