import pytest

from ftest.core.records.extraction import Context
from ftest.core.records.facts import Entity
from ftest.core.records.fixture import Turn
from ftest.core.records.gaps import Gaps
from ftest.core.request.prompt import messages
from tests.core.worlds import ONTOLOGY


@pytest.mark.parametrize(
    ("entity", "line"),
    [
        (Entity("e1", "Person", "my mom", "resolved", "Rosa"), "e1 = Rosa, my mom (resolved)"),
        (Entity("e1", "Person", "mom", "resolved", "Momoko"), "e1 = Momoko, mom (resolved)"),
        (Entity("e1", "Person", "rosa", "resolved", "Rosa"), "e1 = Rosa (resolved)"),
        (Entity("e1", "Person", "", "resolved", "Rosa"), "e1 = Rosa (resolved)"),
        (Entity("e1", "Person", "my mom"), "e1 = my mom (nil_placeholder)"),
    ],
)
def test_a_known_entity_keeps_its_description(entity, line):
    assert line in messages(Context("Hi.", (), (entity,), None, ONTOLOGY))[-1]["content"].splitlines()


def test_gaps_are_shown_after_all_that_a_server_can_cache():
    history = (Turn("user", "My mom and my son."), Turn("user", "She is Rosa."))
    earlier = messages(Context(history[1].text, history[:1], (), None, ONTOLOGY))
    later = messages(Context("Hi.", history, (), None, ONTOLOGY, Gaps(("son.name",), ("mom.name",))))
    assert later[:-1] == earlier[:-1]
    assert later[-1]["content"].startswith(earlier[-1]["content"].partition("Known entities")[0])
    assert "Open gaps (flagged already): son.name\nAnswered gaps: mom.name\n" in later[-1]["content"]
    assert "gaps" not in earlier[-1]["content"]
