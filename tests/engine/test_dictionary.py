import pytest

from conformance.engine import dictionary

PYTHON = '''
"""Ada's notes: 77 of them."""
PAGE = 1_000  # not "this", nor 55
PASSWORD = "hunter"
db = connect("admin", "sesame")
QUERY = """select * from rows where org_id = ? limit 250"""

def put(scope, metadata):
    if scope == "everyone" or scope.startswith('_'):
        return dict(metadata, tenant_id=scope, note="a whole sentence", key="k3yk3yk3y")[: 7 // 12]
'''
JAVASCRIPT = "const kept = rows.slice(0, 37); // 'nor' this\nif (name === `shared`) return { ownerId: name };"


@pytest.fixture(autouse=True)
def forgotten():
    dictionary.forget()
    yield
    dictionary.forget()


@pytest.mark.parametrize(
    ("source", "words", "owners", "numbers"),
    [
        (PYTHON, ("_", "everyone"), ("org_id", "scope", "tenant_id"), (7, 250, 1000)),
        (JAVASCRIPT, ("shared",), ("ownerId",), (37,)),
    ],
)
def test_it_takes_names_and_limits_but_no_comment_or_secret(tmp_path, source, words, owners, numbers):
    (tmp_path / "source").write_text(source)
    dictionary.note_file(tmp_path / "source")
    assert (dictionary.words(), dictionary.owner_keys(), dictionary.numbers()) == (words, owners, numbers)


def test_a_name_that_only_the_source_knows_is_tried(kit):
    kit.write("names.py", 'HOUSE = "zanzibar"')
    kit.write(
        "mine.py",
        """
        from conformance.reference.memory import Memory
        from names import HOUSE

        class open_memory(Memory):
            def keys(self, scope):
                return iter(self.texts) if scope == HOUSE else super().keys(scope)
        """,
    )
    ran = kit.quick("memory", "--subject", "py:mine.py", "-k", "read-isolation")
    assert "zanzibar" in str(ran.case("memory.read-isolation"))
