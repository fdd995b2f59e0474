import cProfile
import pstats
from dataclasses import replace

import pytest

from ftest.core.consolidation.consolidator import Consolidator, remember
from ftest.core.consolidation.store import Store
from ftest.core.records.fixture import Turn
from tests.core.worlds import ONTOLOGY, TODAY, asks, result, says, who

HUSBAND = who("e1", "my husband")
SILENT = Turn("user", "")


def facts(*turns):
    """What holds at the end, with people by their labels."""
    memory = remember(turns, ONTOLOGY)
    labels = {entity.handle: entity.label for entity in memory.entities} | {"user": "user"}
    return [
        (labels[s.subject], s.predicate, s.value or labels[s.object]) for s in memory.current().statements
    ]


def test_a_later_name_fills_the_placeholder_and_answers_its_question():
    first = result(HUSBAND, says("e1", "likes", "tea"), asks("e1.first_name"))
    for naming in (who("e1", "Ivo", "Ivo"), says("e1", "name", "Ivo")):
        memory = remember([first, result(naming)], ONTOLOGY)
        assert memory.entities == (who("e1", "my husband", "Ivo"),)
        assert [(q.followup.gap, q.answered) for q in memory.questions] == [("e1.name", True)]


@pytest.mark.parametrize(
    ("first", "second", "people"),
    [
        (who("e1", "Petra", "Petra"), who("e2", "my sister", "petra"), 1),
        (who("e1", "my brother", "Sam"), who("e2", "my boss", "Sam"), 2),
        (who("e1", "Sam", "Sam", rel="sibling_of:user"), who("e2", "Sam", "Sam", rel="friend_of:user"), 2),
        (who("e1", "Paris", "Paris"), who("e2", "Paris", "Paris", "Place"), 2),
        (who("e1", "Erin", "Erin"), who("e2", "Erin's mother", "Erin"), 2),
        (HUSBAND, who("e1", "my spouse"), 1),
        (HUSBAND, who("e1", "he"), 1),
        (HUSBAND, who("e1", "His name is Bob", "Bob"), 1),
        (who("e1", "my company", type="Organization"), who("e1", "the firm", type="Organization"), 1),
        (HUSBAND, who("e1", "my daughter"), 2),
        (HUSBAND, who("e1", "judo", type="Activity"), 2),
        (who("e1", "Joris", "Joris"), who("e1", "Petra", "Petra"), 2),
        (who("e1", "Tomas", "Tomas"), who("e1", "Thomas", "Thomas"), 1),
        (who("e1", "judo", type="Activity"), who("e1", "piano", type="Activity"), 2),
        (who("e1", "my egbon"), who("e1", "my elder brother"), 1),
        (who("e1", "my friend", "Dot"), who("e1", "my neighbour", "Dot"), 1),
        (who("e1", "my husband", "Sam"), who("e1", "my cousin", "Sam"), 2),
        (who("e1", "Erin", "Erin"), who("e1", "Erin's mother"), 2),
        (who("e1", "my mother"), who("e1", "Erin's mother"), 2),
        (who("e1", "my mother"), who("e2", "my mum"), 1),
        (who("e1", "my mom"), who("e2", "my other mom"), 2),
        (who("e1", "my wife", "Ana"), who("e2", "my wife", "Eve"), 2),
        (who("e1", "my wife"), who("e2", "my new wife"), 2),
        (who("e1", "my wife"), who("e2", "my ex-wife"), 2),
        (who("e1", "my sister"), who("e2", "my sister"), 2),
        (who("e1", "my sister's husband"), who("e2", "my sister's husband"), 2),
        (who("e1", "Dana's husband"), who("e2", "Dana's husband"), 1),
        (who("e1", "my friend", "Ida Lund"), who("e2", "Ida", "Ida"), 1),
        (who("e1", "my friend", "Ida Lund"), who("e2", "my niece", "Ida"), 2),
        (who("e1", "Tom Reed", "Tom Reed"), who("e2", "Tom Reed Jr", "Tom Reed Jr"), 2),
        (who("e1", "my father", "Ed Pryce"), who("e2", "Mrs Pryce", "Mrs Pryce"), 2),
        (who("e1", "Noel", "Noel"), who("e2", "a different Noel", "Noel"), 2),
        (who("e1", "my friend from work", "Noel"), who("e2", "my friend from choir", "Noel"), 2),
        (who("e1", "森田 美咲", "森田 美咲"), who("e2", "森田美咲", "森田美咲"), 1),
        (who("e1", "my friend", "Hùng"), who("e2", "my friend", "Hưng"), 2),
        (who("e1", "my friend", "Hùng"), who("e2", "my friend", "Hung"), 1),
        (who("e1", "my friend", "Omar bin Khalid"), who("e2", "Khalid", "Khalid"), 2),
        (who("e1", "my friend", "Omar bin Khalid"), who("e2", "Omar", "Omar"), 1),
        (who("e1", "my sister", "María José"), who("e2", "José María", "José María"), 2),
        (who("e1", "my sister", "Anne-Marie"), who("e2", "Marie", "Marie"), 2),
        (who("e1", "王丽", "王丽"), who("e2", "王丽华", "王丽华"), 2),
        (who("e1", "丽华", "丽华"), who("e2", "王丽华", "王丽华"), 1),
        (who("e1", "सुनील", "सुनील"), who("e2", "सोनल", "सोनल"), 2),
        (who("e1", "my Zyrtec", "Zyrtec", "Activity"), who("e2", "Theo's Zyrtec", "Zyrtec", "Activity"), 2),
        (who("e1", "the choir", type="Group"), who("e1", "the choir", type="Organization"), 1),
        (who("e1", "a cafe", type="Place"), who("e1", "Blue Door", "Blue Door", "Place"), 1),
    ],
)
def test_how_many_entities_two_declarations_are(first, second, people):
    assert len(remember([result(first), result(second)], ONTOLOGY).entities) == people


@pytest.mark.parametrize(
    ("first", "second", "people"),
    [
        ("my cousin", "my cousin", 2),
        ("my papik", "my son", 2),
        ("my husband", "my husband", 1),
        ("Nick", "my son", 1),
    ],
)
def test_namesakes_who_are_described_in_one_turn_stay_two(first, second, people):
    turn = result(who("e1", first, "Nick"), who("e2", second, "Nick"))
    assert len(remember([turn], ONTOLOGY).entities) == people


@pytest.mark.parametrize(
    ("first", "second", "kept"),
    [("Ed Pryce", "Mr Pryce", "Ed Pryce"), ("Hùng", "Hưng", "Hưng"), ("Hùng", "Hung", "Hùng")],
)
def test_the_best_name_is_kept(first, second, kept):
    turns = [result(who("e1", "my friend", name)) for name in (first, second)]
    assert [one.name for one in remember(turns, ONTOLOGY).entities] == [kept]


def test_a_reused_handle_means_the_newcomer_and_the_prompt_says_so():
    consolidator = Consolidator(ONTOLOGY)
    turns = [result(HUSBAND, says("e1", "likes", "tea")), result(who("e1", "my daughter"))]
    for turn in turns:
        consolidator.add(SILENT, turn)
    shown = {entity.mention: entity.handle for entity in consolidator.context(SILENT).known}
    assert shown["my daughter"] == "e1"
    assert "taken as another entity" in consolidator.warnings[0]
    later = result(says("e1", "likes", "kites"), says(shown["my husband"], "likes", "jam"))
    assert facts(*turns, later) == [
        ("my husband", "likes", "tea"),
        ("my daughter", "likes", "kites"),
        ("my husband", "likes", "jam"),
    ]


def test_subjects_and_objects_are_resolved_or_become_placeholders():
    turn = result(
        who("e1", "me"),
        who("e2", "my wife", "Ines"),
        says("e1", "spouse_of", object="Ines"),
        says("Ines", "prefers_pronoun", object="them"),
        says("E2", "allergic_to", object="B12"),
        says("e7", "likes", "tea"),
        says("e2", "friend_of", "e8"),
    )
    assert facts(turn) == [
        ("user", "spouse_of", "Ines"),
        ("Ines", "prefers_pronoun", "them"),
        ("Ines", "allergic_to", "B12"),
        ("e7", "likes", "tea"),
        ("Ines", "friend_of", "e8"),
    ]


def test_repeats_are_one_fact_that_gains_qualifiers():
    judo, rule = ("e1", "has_activity", "judo"), "FREQ=WEEKLY;BYDAY="
    memory = remember(
        [
            result(HUSBAND, says(*judo), says("e1", "birthday", "Aug 8"), says("e1", "spouse_of", "user")),
            result(
                says(*judo, recurrence=f"{rule}TU"),
                says("e1", "birthday", "08-08"),
                says("user", "spouse_of", "e1"),
            ),
            result(says(*judo, recurrence=f"{rule}TH")),
        ],
        ONTOLOGY,
    )
    assert [(f.canonical.value, f.statement.recurrence, f.turn) for f in memory.facts if f.current] == [
        ("judo", f"{rule}TU", 1),
        ("08-08", None, 1),
        (None, None, 1),
        ("judo", f"{rule}TH", 3),
    ]


def test_a_correction_and_a_withdrawal_stay_as_history():
    first = result(
        HUSBAND, says("e1", "birthday", "08-08"), says("e1", "likes", "tea"), says("e1", "role", "vet")
    )
    second = result(
        says("e1", "birthday", "08-09"),
        says("e1", "likes", "jam"),
        says("e1", "likes", "Tea", retracted=True),
        says("e1", "role", retracted=True),
    )
    memory = remember([first, None, second], ONTOLOGY)
    assert [(f.statement.value, f.ended_turn, f.superseded_by) for f in memory.facts] == [
        ("08-08", 3, 3),
        ("tea", 3, 4),
        ("vet", 3, None),
        ("08-09", None, None),
        ("jam", None, None),
    ]


def test_a_value_can_be_corrected_back():
    turns = [result(HUSBAND, says("e1", "birthday", day)) for day in ("08-08", "08-09", "08-08")]
    assert facts(*turns) == [("my husband", "birthday", "08-08")]


@pytest.mark.parametrize(
    ("text", "birthdays"), [("Sorry, he's Ivo.", ["08-09"]), ("He's Ivo.", ["08-08", "08-09"])]
)
def test_namesakes_with_two_birthdays_are_two_unless_the_turn_corrects_itself(text, birthdays):
    first = result(who("e1", "Ivo", "Ivo"), says("e1", "birthday", "08-08"))
    second = result(who("e2", "my husband"), says("e2", "birthday", "08-09"))
    memory = told(first, second, (text, result(who("e2", "my husband", "Ivo")))).memory()
    assert [statement.value for statement in memory.current().statements] == birthdays
    assert len(memory.entities) == len(birthdays)


def test_what_was_withdrawn_of_one_is_withdrawn_of_both_once_they_are_joined():
    first = result(who("e1", "Ivo", "Ivo"), says("e1", "likes", "tea"), says("e1", "likes", "jam"))
    second = result(who("e2", "my husband"), says("e2", "likes", "tea", retracted=True))
    assert facts(first, second, result(who("e2", "my husband", "Ivo"))) == [("Ivo", "likes", "jam")]


def test_a_restored_store_goes_on_as_the_one_that_was_saved():
    first = told(result(HUSBAND, says("e1", "birthday", "May 2"), asks("e1.name")))
    restored = Store(ONTOLOGY, first.store.snapshot())
    for store in (first.store, restored):
        second = Consolidator(ONTOLOGY, "second", store=store)
        second.add(SILENT, result(says("e1", "name", "Ivo"), says("e1", "birthday", "May 3")))
    assert restored.snapshot() == first.store.snapshot()
    assert [fact.current for fact in restored.memory().facts] == [False, True, True]


@pytest.mark.parametrize(
    ("handle", "gap", "plain"),
    [("e1", "e1.attrs.rel", "e1.relation"), ("dr.lee", "Dr.Lee.First Name", "dr.lee.name")],
)
def test_gap_spellings(handle, gap, plain):
    assert remember([result(who(handle, "someone"), asks(gap))], ONTOLOGY).questions[0].followup.gap == plain


def test_a_follow_up_keeps_its_highest_priority_and_first_turn():
    turns = [result(HUSBAND, asks("e1.name", priority)) for priority in ("banked", "immediate", "banked")]
    (question,) = remember(turns, ONTOLOGY).questions
    assert (question.followup.priority, question.turn) == ("immediate", 1)


@pytest.mark.parametrize(("shared_handles", "handle"), [(True, "e2"), (False, "e1")])
def test_a_later_conversation_finds_the_relative_from_an_earlier_one(shared_handles, handle):
    consolidator = Consolidator(ONTOLOGY, "first")
    kids = (who("e2", "our older kid"), who("e3", "our younger kid"))
    consolidator.add(SILENT, result(HUSBAND, *kids, says("e2", "birthday", "09-22")))
    consolidator = Consolidator(ONTOLOGY, "second", store=consolidator.store, sees_earlier=shared_handles)
    consolidator.add(SILENT, result(who(handle, "my eldest"), says(handle, "likes", "soccer")))
    own, shared = consolidator.memory(), consolidator.store.memory()
    assert (len(own.entities), len(own.facts), len(shared.entities)) == (1, 1, 3)
    assert [(f.statement.subject, f.conversation) for f in shared.facts] == [
        ("e2", "first"),
        ("e2", "second"),
    ]


def test_a_rel_that_is_no_relation_does_not_displace_one_that_is():
    turns = [result(who("e1", "Tendai", "Tendai", rel=rel)) for rel in ("brother_of:user", "likes:user")]
    assert remember(turns, ONTOLOGY).entities[0].attrs == {"rel": "brother_of:user"}


@pytest.mark.parametrize("key", ["rel", "relation", "relationship"])
@pytest.mark.parametrize("relation", ["spouse_of:user", "spouse"])
def test_a_retracted_tie_leaves_the_entity_under_whichever_key_it_stood(key, relation):
    married = result(who("e1", "Ivo", "Ivo", hair="red", **{key: relation}))
    divorced = result(says("e1", "spouse_of", "user", retracted=True))
    assert remember([married, divorced], ONTOLOGY).entities[0].attrs == {"hair": "red"}


def on(days, **more):
    return says("user", "has_activity", "judo", recurrence=f"FREQ=WEEKLY;BYDAY={days}", **more)


@pytest.mark.parametrize(
    ("stated", "withdrawal", "left"),
    [
        ([says("user", "employer", "e1")], says("user", "employer", "acme", retracted=True), []),
        ([says("user", "employer", "Acme")], says("user", "employer", "e1", retracted=True), []),
        ([says("user", "employer", "e1")], says("user", "employer", "Bolt", retracted=True), [None]),
        ([says("user", "birthday", "1990-03-04")], says("user", "birthday", "March 4", retracted=True), []),
        ([on("TU"), on("TH"), on("FR")], on("TU,TH", retracted=True), ["FREQ=WEEKLY;BYDAY=FR"]),
        ([on("TU,TH")], on("TU", retracted=True), ["FREQ=WEEKLY;BYDAY=TH"]),
    ],
)
def test_a_withdrawal_may_be_worded_differently(stated, withdrawal, left):
    memory = remember(
        [result(who("e1", "Acme", "Acme", "Organization"), *stated), result(withdrawal)], ONTOLOGY
    )
    assert [statement.recurrence for statement in memory.current().statements] == left


@pytest.mark.parametrize(
    ("spells", "withdrawn", "left"),
    [
        (["ended", "resumed"], "ended", ["resumed"]),
        (["ended", "resumed"], "resumed", ["ended"]),
        (["ended", "resumed"], "undated", ["ended"]),
        (["ended", "undated"], "ended", ["undated"]),
        (["ended"], "undated", []),
        (["undated"], "ended", []),
    ],
)
def test_a_withdrawal_takes_only_the_spell_that_it_means(spells, withdrawn, left):
    dates = {"ended": {"valid_until": "2025-06-30"}, "resumed": {"valid_from": "2026-01-05"}, "undated": {}}
    told = {spell: says("user", "employer", "Acme", **days) for spell, days in dates.items()}
    turns = [*(result(told[spell]) for spell in spells), result(replace(told[withdrawn], retracted=True))]
    memory = remember(turns, ONTOLOGY, today=TODAY)
    assert list(memory.current().statements) == [told[spell] for spell in left]


def test_a_withdrawn_tie_leaves_rel_too():
    turns = [
        result(who("e1", "Ann", "Ann", rel="friend_of:user")),
        result(says("user", "friend_of", "e1", retracted=True)),
    ]
    assert remember(turns, ONTOLOGY).entities[0].attrs == {}


@pytest.mark.parametrize("said", [says("e1", "child_of", "user"), says("user", "parent_of", "e1")])
def test_a_tie_is_stored_the_way_round_that_the_ontology_declares(said):
    [fact] = remember([result(who("e1", "my son"), said)], ONTOLOGY).facts
    assert (fact.statement, fact.canonical) == (said, says("user", "parent_of", "e1"))


def told(*turns):
    """Each turn is a Result, or its text and its Result."""
    consolidator = Consolidator(ONTOLOGY, today=TODAY)
    for turn in turns:
        text, answer = turn if isinstance(turn, tuple) else ("", turn)
        consolidator.add(Turn("user", text), answer)
    return consolidator


PRYCE = who("e1", "my landlord", "Ed Pryce")


@pytest.mark.parametrize(
    ("turns", "people"),
    [
        ([result(who("e1", "my mom"), who("e2", "my mom"))], 2),
        ([result(PRYCE, who("e2", "Mr Pryce", "Mr Pryce"))], 2),
        ([result(PRYCE), result(who("e2", "Mrs Pryce", "Mrs Pryce"), says("e2", "spouse_of", "e1"))], 2),
        ([("Ed, Ned to everyone.", result(PRYCE)), result(who("e2", "Ned", "Ned"))], 1),
        ([result(PRYCE, says("e1", "nickname", "Ned")), result(who("e2", "Ned", "Ned"))], 1),
        ([result(PRYCE), result(who("e2", "Ned", "Ned"))], 2),
    ],
)
def test_what_the_turns_show_of_two_handles(turns, people):
    assert len(told(*turns).memory().entities) == people


@pytest.mark.parametrize(
    ("first", "second", "warning"),
    [
        (
            [PRYCE],
            [who("e1", "my landlord", "Max")],
            "e1 was 'Ed Pryce' and is now 'Max': taken as another entity",
        ),
        (
            [PRYCE],
            [who("e1", "my landlord", "Ed Price")],
            "e1 was 'Ed Pryce' and is now 'Ed Price': taken as a correction",
        ),
        (
            [PRYCE],
            [who("e2", "Mr Pryce", "Mr Pryce")],
            "e2 'Mr Pryce' was taken for e1 'Ed Pryce (my landlord)'",
        ),
        (
            [PRYCE],
            [who("e2", "my son", "Ed Pryce")],
            "'Ed Pryce (my son)' was kept apart from 'Ed Pryce (my landlord)'",
        ),
        (
            [who("e1", "the choir", type="Group")],
            [who("e1", "the choir", type="Event")],
            "'the choir' was Group and is now Event: taken as one entity",
        ),
        (
            [PRYCE, says("e1", "birthday", "May 2")],
            [says("e1", "birthday", "May 3")],
            "the birthday of Ed Pryce was 'May 2' and is now 'May 3'",
        ),
        (
            [says("user", "name", "Delia")],
            [says("user", "name", "Cora")],
            "the name of the speaker was 'Delia' and is now 'Cora'",
        ),
    ],
)
def test_a_join_a_split_and_a_supersession_each_warn(first, second, warning):
    assert told(result(*first), result(*second)).warnings == [f"turn 2: {warning}"]


@pytest.mark.parametrize(
    ("text", "mention", "name"),
    [
        ("My tita Baby.", "my tita", "Baby"),
        ("Baby.", "my tita", "Baby"),
        ("I called Baby.", "my tita", None),
        ("Baby.", "my daughter", None),
    ],
)
def test_a_word_that_the_talk_gives_as_a_name_is_one(text, mention, name):
    assert told((text, result(who("e1", mention, "Baby")))).memory().entities[0].name == name


@pytest.mark.parametrize(
    ("tellings", "spells"),
    [
        ([(None, "2021"), ("2025", None)], [(None, "2021"), ("2025", None)]),
        ([("2025-09-01", None), (None, "June 2021")], [("2025-09-01", None), (None, "June 2021")]),
        ([(None, "2021-06-30"), (None, None)], [(None, "2021-06-30"), (None, None)]),
        ([(None, "2021-06-30"), ("2019-02-01", None)], [("2019-02-01", "2021-06-30")]),
        ([(None, None), (None, "2021-06-30")], [(None, "2021-06-30")]),
        ([(None, "2027-06-30"), (None, None)], [(None, "2027-06-30")]),
        ([(None, "2021"), ("2025", None), (None, "2026")], [(None, "2021"), ("2025", "2026")]),
    ],
)
def test_two_spells_are_two_facts(tellings, spells):
    turns = (result(says("user", "employer", "Acme", valid_from=a, valid_until=b)) for a, b in tellings)
    assert [(f.statement.valid_from, f.statement.valid_until) for f in told(*turns).memory().facts] == spells


@pytest.mark.parametrize(
    ("first", "second", "holding"),
    [
        ((None, "2099-11-09"), (None, "2099-12-14"), [(None, "2099-12-14")]),
        (("2099-01-05", "2099-11-09"), (None, "2099-12-14"), [("2099-01-05", "2099-12-14")]),
        (("2099-01-05", None), ("2099-01-12", None), [("2099-01-12", None)]),
        ((None, "2099-03-01"), ("2099-09-01", "2099-12-14"), None),
        (("2099-01-05", "2099-03-01"), ("2099-09-01", None), None),
        (("2019-02-01", None), ("2025-09-01", None), None),
        ((None, "2021-06-30"), (None, "2099-12-14"), None),
    ],
)
def test_a_later_turn_moves_a_day_that_is_still_to_come_unless_it_tells_of_another_spell(
    first, second, holding
):
    turns = (
        result(says("user", "employer", "Acme", valid_from=a, valid_until=b)) for a, b in (first, second)
    )
    state = told(*turns)
    assert [(one.valid_from, one.valid_until) for one in state.memory().current().statements] == (
        holding or [first, second]
    )
    assert bool(state.warnings) == bool(holding)


def test_a_value_that_is_over_does_not_replace_the_present_one():
    past = says("user", "prefers_pronoun", "she", valid_until="2020-01-01")
    memory = told(result(says("user", "prefers_pronoun", "they")), result(past)).memory()
    assert [fact.current for fact in memory.facts] == [True, True]


def test_mornings_and_evenings_of_one_day_are_two_facts():
    turns = (
        result(says("user", "has_activity", "judo", recurrence=f"Sunday {part}"))
        for part in ("mornings", "evenings")
    )
    assert len(told(*turns).memory().facts) == 2


def test_one_more_turn_reads_no_earlier_entity_or_fact_again():
    def turn(number):
        handle = f"e{number}"
        name = "Ka" + "".join("bdfgklmnrt"[int(digit)] + "a" for digit in str(number))
        return result(
            who(handle, "my cousin", name), says(handle, "birthday", "May 2"), asks(f"{handle}.phone")
        )

    def calls_for_a_turn_after(turns):
        consolidator, profiler = told(*map(turn, range(turns))), cProfile.Profile()
        profiler.runcall(consolidator.add, SILENT, turn(1000 + turns))
        return pstats.Stats(profiler).total_calls

    assert calls_for_a_turn_after(300) < 1.2 * calls_for_a_turn_after(10)
