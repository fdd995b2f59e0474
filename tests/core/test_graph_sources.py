import pytest

from ftest.core.graph.sources import Provenance, place

HELD = {"talk": Provenance("/a.json", "talk", "hello"), "row": Provenance("/rows.jsonl", "row", "hi")}


@pytest.mark.parametrize(
    ("source", "missing", "conversation", "formerly"),
    [
        pytest.param(Provenance("/a.json", "talk", "edited"), [], "talk", None, id="edited"),
        pytest.param(Provenance("/b.json", "talk", "other"), [], "talk (/b.json)", None, id="namesake"),
        pytest.param(
            Provenance("/b.json", "talk", "other"), ["/a.json"], "talk (/b.json)", None, id="old file gone"
        ),
        pytest.param(Provenance("/b.json", "talk", "hello"), [], "talk (/b.json)", None, id="copied"),
        pytest.param(Provenance("/b.json", "talk", "hello"), ["/a.json"], "talk", None, id="moved"),
        pytest.param(
            Provenance("/b.json", "talk", "hello"), ["/b.json"], "talk", None, id="saved run elsewhere"
        ),
        pytest.param(Provenance("/a.json", "chat", "hello"), [], "chat", "talk", id="renamed"),
        pytest.param(Provenance("/a.json", "chat", "other"), [], "chat", None, id="file reused"),
        pytest.param(Provenance("/rows.jsonl", "twin", "hi"), [], "twin", None, id="another row"),
    ],
)
def test_a_fixture_replaces_only_its_own_conversation(source, missing, conversation, formerly):
    [placed] = place([(source.fixture, source)], HELD, missing)
    assert (placed.conversation, placed.formerly) == (conversation, formerly)


def test_namesakes_in_one_file_keep_their_conversations_when_a_row_is_put_before_them():
    def rows(*digests):
        return [("row", Provenance("/rows.jsonl", "row", digest)) for digest in digests]

    first = place(rows("one", "two"), {}, [])
    second = place(rows("new", "one", "two"), {each.conversation: each.source for each in first}, [])
    assert second[1:] == first
    assert len({each.conversation for each in second}) == 3


def test_a_path_that_leads_nowhere_does_not_displace_the_real_one():
    [placed] = place([("talk", Provenance("/b.json", "talk", "hello"))], HELD, ["/b.json"])
    assert placed.source == HELD["talk"]
