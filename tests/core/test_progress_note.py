import pytest

from ftest.core.records.fixture import Gold, GoldStatement
from ftest.core.records.progress_note import ProgressNote, unread_statements

NOTES = {
    "gold drafted by qwen3-8b, reviewed to turn 2": ProgressNote("qwen3-8b", 2),
    "gold entered with no draft, reviewed to turn 0 so far, hence partial": ProgressNote(None, 0, True, True),
    "gold drafted by a and b, reviewed to turn 3, but only where they differed: 1,200 statements agreed and "
    "unread": ProgressNote("a and b", 3, unread=1200),
    "gold drafted by a and b, reviewed to turn 1 so far, but only where they differed: 0 statements agreed "
    "and unread": ProgressNote("a and b", 1, True, unread=0),
}


@pytest.mark.parametrize(("text", "note"), NOTES.items())
def test_a_note_is_read_and_replaced_among_other_words(text, note):
    assert note.added_to(None) == text
    assert ProgressNote.within(f"from the pilot; {text}") == note
    assert ProgressNote("c", 9).added_to(f"pilot; {text}") == "pilot; gold drafted by c, reviewed to turn 9"


@pytest.mark.parametrize(("noted", "unread"), [(None, 0), (1, 1), (5, 2)])
def test_no_more_is_unread_than_gold_still_requires(noted, unread):
    likes = [GoldStatement("user", "likes", value, optional=value == "c") for value in "abc"]
    origin = ProgressNote("a and b", 1, unread=noted).added_to(None)
    assert unread_statements(Gold(statements=tuple(likes)), origin) == unread
