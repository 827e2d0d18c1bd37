import pytest

from conformance.engine.errors import UsageError
from conformance.runner.vary import parse_vary, vary_words

SPLIT = """
    def split(text, size, overlap, mode="plain", shout=False, *, tail):
        if not 0 <= overlap < size or mode == "broken":
            raise ValueError("bad options")
        chunks = [text[at : at + size] for at in range(0, max(1, len(text) - overlap), size - overlap) if text]
        return chunks[:-1] if mode == "quick" and not tail else chunks

    class Splitter:
        def __init__(self, **options):
            self.split = lambda text, size, overlap: split(text, size, overlap, **options)
"""
SERVED = """
    import json, sys, mine
    for request in map(json.loads, sys.stdin):
        reply = {"result": None}
        if request["method"] == "initialize":
            reply = {"result": {"protocolVersion": 1, "contracts": ["chunking"], "options": ["mode", "shout", "tail"]}}
        elif request["method"] == "chunking.split":
            try:
                reply = {"result": mine.split(**request["params"])}
            except ValueError as error:
                reply = {"error": {"code": -32000, "message": str(error)}}
        print(json.dumps({"id": request["id"]} | reply), flush=True)
"""
VARY = ("--vary", "mode=plain,quick", "--vary", "shout=false,true", "--vary", "tail=1,0")


@pytest.mark.parametrize(
    "subject",
    [
        "py:mine.py:split",
        *(
            pytest.param(each, marks=pytest.mark.integration)
            for each in ("py:mine.py", "py:mine.py:Splitter", "cmd:python served.py")
        ),
    ],
)
def test_a_fault_of_two_options_is_found_and_names_just_those(kit, subject):
    kit.write("mine.py", SPLIT)
    kit.write("served.py", SERVED)
    ran = kit.quick("--subject", subject, *VARY, "-k", "no-loss")
    assert ran.case("chunking.no-loss")["options"] == {"mode": "quick", "tail": 0}
    assert "3 of 3 options and calls judged" in ran.out
    assert "--vary tail=1,0" in ran.check("chunking.no-loss")["findings"][0]["replay"]
    assert kit("replay", "--subject", subject, *VARY).status == 1
    assert kit("replay", "--subject", subject, "--vary", "tail=1").status == 3


def test_a_value_that_is_never_judged_is_no_pass(kit):
    kit.write("mine.py", SPLIT)
    kit.write("conformance.toml", 'subject = "py:mine.py:split"\n[vary]\ntail = [1]\nmode = ["plain", "broken"]')
    ran = kit.quick("-k", "no-loss")
    assert (ran.status, 'no case was judged with mode="broken"' in ran.out) == (3, True)


@pytest.mark.parametrize("subject", ["py:mine.py:split", "cmd:python served.py", "cmd:conformance serve", "reference"])
def test_a_name_that_is_not_taken_is_bad_usage(kit, subject):
    kit.write("mine.py", SPLIT)
    kit.write("served.py", SERVED)
    ran = kit.quick("--subject", subject, "--vary", "shuot=true")
    assert (ran.status, 'takes no option "shuot"' in ran.err) == (2, True)


def test_values_are_json_or_bare_strings():
    values = [[". ", ","], "end", True, None, "1x", 1.5, "a,b", {"k": 1}, "two words"]
    assert parse_vary(['a=[". ",","], end,true,null,1x,1.5', 'a="a,b",{"k":1},two words']) == {"a": values}
    assert parse_vary([vary_words("a", values)]) == {"a": values}
    for bad in ("a", "a=", "=1", "a=[1,2", "a=NaN"):
        with pytest.raises(UsageError):
            parse_vary([bad])
