import pytest

from tests.core.worlds import says, who
from tests.household.scripted import Scripted


@pytest.fixture
def family(tmp_path):
    scripted = Scripted(tmp_path / "home.db")
    scripted.say(
        "The family.",
        says("user", "name", "Colleen"),
        says("user", "employer", "Harlow Freight"),
        who("lev", "my son", "Lev"),
        who("mina", "Mina", "Mina"),
        who("sister", "my sister"),
        who("work", "my friend from work", "Grace Chen"),
        who("choir", "my friend from choir", "Grace"),
        who("judo", "judo", type="Activity"),
        says("lev", "child_of", "user"),
        says("user", "related_to", "godmother", object="mina"),
        says("lev", "birthday", "June 9, 2019"),
        says("lev", "has_activity", object="judo", recurrence="Mondays", valid_until="2026-06-01"),
        says("judo", "starts_at", "4pm"),
        says("sister", "likes", "figs"),
        says("work", "likes", "jam"),
        says("choir", "likes", "tea"),
    )
    return scripted
