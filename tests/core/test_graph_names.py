import pytest

from ftest.core.errors import InputError
from ftest.core.graph.names import checked_graph_name, conversation_names, label_for


@pytest.mark.parametrize(
    ("entity_type", "label"),
    [
        ("Person", "Person"),
        ("Café", "Café"),
        ("Medical provider", "Medical_provider"),
        ("3D model", "Entity_3D_model"),
        ("🎂", "Entity"),
        ("Statement", "Statement_"),
        ("ABOUT", "ABOUT_"),
        ("Person_id_seq", "Person_id_seq_"),
        ("家" * 30, "家" * 16),
    ],
)
def test_a_type_is_its_own_label_wherever_age_allows(entity_type, label):
    assert label_for(entity_type) == label


@pytest.mark.parametrize(
    "name", ["", "ab", "my graph", "1st", "a'b", "end.", "abc\n", "x" * 64, "public", "pg_x"]
)
def test_a_bad_graph_name_is_refused_in_one_line(name):
    with pytest.raises(InputError, match=r"\Abad graph name [^\n]*\Z"):
        checked_graph_name(name)


def test_equal_names_are_told_apart_by_path_and_then_by_position():
    places = [("a", "x.json"), ("b", "x.json"), ("a", "y.json"), ("a", "y.json")]
    assert conversation_names(places) == ["a (x.json)", "b", "a (y.json)", "a (y.json) #2"]
