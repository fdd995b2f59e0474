import pytest

from ftest.core.identity.names import real_name
from ftest.core.identity.profile import profile
from ftest.core.identity.transcript import Transcript
from ftest.core.identity.verdict import POSSIBLE, compare_entities
from tests.core.worlds import ONTOLOGY, asks, gold, graded, result, says, who


def pairs(table):
    return [tuple(side.strip() for side in line.split("|")) for line in table.strip().splitlines()]


def fit(first, second, type="Person"):
    """`mention=Name` gives a name too."""
    a, b = (profile(who("e1", *side.split("="), type=type), ONTOLOGY) for side in (first, second))
    assert compare_entities(a, b).likeness == compare_entities(b, a).likeness
    return compare_entities(a, b).likeness


ONE_PERSON = """
mom | my mother
Mum | the user's mother
my husband | user's spouse
hubby | my partner
my son | our kid
my youngest | my younger daughter
the younger one | our younger son
my eldest | the older kid
my big sister | my older sibling
my kid brother | my little bro
my 7-year-old | my daughter
my little girl | my daughter
our boy | my son
my grandma | my mother's mother
my grand daughter | my granddaughter
my maternal grandfather | my mom's dad
my abuela | my grandmother
my great-grandmother | my grandma's mom
my aunt | my dad's sister
my niece | my brother's daughter
my brother-in-law | my sister's husband
my mother in law | my wife's mum
my in-laws | my father-in-law
my stepmom | my step-mother
my stepson | my wife's son
my half-sister | my sister
my ex | my ex-wife
my twin | my twin sister
one of the twins | my son
my sisters husband | the husband of my sister
her husband | my sister's husband
Erin's mother | the mother of Erin
erins mom | Erin’s mum
James' dad | James's father
her mother | Erin's mother
a friend of mine | my buddy
my best friend | my college friend
my boss | my manager
my co-worker | a colleague
my doctor | the pediatrician
my neighbour | our next-door neighbor
my son's teacher | his piano teacher
my swim coach | my swimming instructor
my luthier | the luthier
my daughter's brother | my son
a relative | my cousin
my mum the midwife | my mother
my sister Dana | Dana=Dana
Dana, my sister | my sister
my sister=Dana | Dana Reyes=Dana Reyes
ZOË=ZOË | Zoe=Zoe
Dr Okafor=Dr. Okafor | Okafor=Okafor
Aunt Rosa=Aunt Rosa | my aunt=Rosa
my friend priya | Priya=Priya
my florist=Sam | my brother=Sam
my egbon=Tunde | my elder brother=Tunde
my egbon's wife=Bisi | my sister-in-law=Bisi
their dad=Rick | my ex=Rick
my son's father=Rick | my ex-husband=Rick
my mama=Suresh | my uncle=Suresh
my cousin brother=Raj | my cousin=Raj
Ada's lesson teacher=Okon | Ada's maths teacher=Okon
my bua | bua, papa's sister
森田 美咲=森田 美咲 | 美咲=美咲
美咲=美咲 | 森田美咲=森田美咲
مُحَمَّد=مُحَمَّد | محمد=محمد
my son=Leo | Maya's friend=Leo
the guy from the gym | the gym guy
"""

TWO_PEOPLE = """
my mother | my father
my son | my daughter
my older kid | my younger kid
my eldest | my youngest
my middle child | my oldest
my big brother | my little brother
my 7-year-old | my 9 year old
my husband | my sister's husband
my husband | my ex-husband
my husband | my boyfriend
my husband | the younger one
my husband | she
my mother | my mother-in-law
my mother | my stepmother
my mother | my grandmother
my mother | my godmother
my mother | Erin's mother
my mother | her mother
my grandmother | my great-grandmother
my mom's sister | my dad's sister
my maternal grandma | my paternal grandma
my sister's husband | my brother's husband
my brother | my brother-in-law
my friend | my son's friend
my friend | my girlfriend
Erin's mother | Noor's mother
Erin's mother | Erin=Erin
my landlord | my friend
my landlord | Dov=Dov
my doctor | my dentist
my upstairs neighbor | my downstairs neighbor
my luthier | my cobbler
my piano teacher | my maths teacher
my son's teacher | my daughter's teacher
my brother=Sam | my cousin=Sam
my mother=Pat | my mother-in-law=Pat
my eldest=Leo | my youngest=Leo
my son=Sam | my daughter=Sam
my egbon=Sam | my egbon=Max
my egbon | my elder brother
सुनील=सुनील | सोनल=सोनल
ケン=ケン | ゲン=ゲン
Ann=Ann | Anna=Anna
Dana Cole=Dana Cole | Dana Reyes=Dana Reyes
Mr Patel=Mr Patel | Mrs Patel=Mrs Patel
my sister=Dana | my sister=Maren
"""


@pytest.mark.parametrize(("first", "second"), pairs(ONE_PERSON))
def test_wordings_of_one_person(first, second):
    assert fit(first, second) > POSSIBLE


@pytest.mark.parametrize(("first", "second"), pairs(TWO_PEOPLE))
def test_people_who_are_never_paired(first, second):
    assert fit(first, second) == 0


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("soccer", "soccer practice", True),
        ("swimming", "her swim class", True),
        ("a special choir rehearsal", "rehearsal", True),
        ("my son's school", "the school", True),
        ("Harrow Mill=Harrow Mill", "the mill=The Harrow Mill", True),
        ("piano lessons", "swimming lessons", False),
        ("my son's school", "my daughter's school", False),
        ("Harrow Mill=Harrow Mill", "Harrow School=Harrow School", False),
    ],
)
def test_things(first, second, same):
    assert bool(fit(first, second, "Activity")) == same


@pytest.mark.parametrize(
    ("name", "mention"),
    pairs("""
        my older kid | my older kid
        they | my kid
        Husband | my husband
        Mom | my mother
        Nana | my grandmother
        Erin's mother | Erin's mother
        Erin | Erin's mother
        Unknown | my wife
        N/A | my wife
        <name> | my wife
        e2 | my wife
        Kid 1 | my kid
        the plumber | the plumber
        luthier | my luthier
        younger son | our younger son
        Stepdad | my stepdad
        Mother-in-law | my wife's mother
        Architect mum2 | my mum
        August 8 | my husband
        2nd of May | my son
        The Ninth of June | my son
        May twenty-first | my daughter
        Friday, August 8th | my husband
        m.reyes@example.com | my supervisor
    """),
)
def test_a_description_is_no_name(name, mention):
    assert real_name(name, mention, person=True) is None


@pytest.mark.parametrize(
    ("name", "mention"),
    pairs("""
        Dana | my sister Dana
        dana | my sister dana
        April May | my sister
        June | my aunt June
        priya | priya
        Tia | my sister
        Nana | my friend Nana
        An | my cousin
        Aunt Rosa | my aunt
        Dr Haddad | the doctor
        Sam | Sam's son Sam
        Priya | our Priya
        O'Neill | my boss
        Mary Cousins | my neighbour
        美咲 | my daughter
        April | my daughter
        bronwyn77 | my friend
    """),
)
def test_a_name_is_kept(name, mention):
    assert real_name(name, mention, person=True) == name


@pytest.mark.parametrize(
    ("name", "invented"),
    [("Erin", False), ("ZOE", False), ("美咲", False), ("Dr Zoë", False), ("Eri", True), ("Zoë Smith", True)],
)
def test_an_invented_name_is_one_that_nobody_said(name, invented):
    assert Transcript(["erins mom and Zoë's dad", "娘は美咲です"]).invents(name, person=True) == invented


@pytest.mark.parametrize(
    ("name", "type", "invented"),
    [("Mark", "Person", True), ("Chase Bank", "Organization", True), ("Swimming Lessons", "Activity", False)],
)
def test_a_name_is_not_said_by_a_word_like_it(name, type, invented):
    assert (
        Transcript(["my husband marks exams, swims and goes to the bank"]).invents(
            name, person=type == "Person"
        )
        == invented
    )


def found(wanted, extracted, text):
    """Whether a fact about gold's last entity is found on the last extracted one."""
    right, given = ([*side, says(side[-1].handle, "likes", "tea")] for side in (wanted, extracted))
    return graded(gold(*right), result(*given), text=text).statements.found == 1


def test_a_named_possessor_is_followed_to_their_relation():
    sister, text = who("e1", "my sister", "Dana"), "Dana"
    assert found([sister, who("e2", "my sister's husband")], [who("e5", "Dana's husband")], text)
    assert not found([sister, who("e2", "my cousin's husband")], [who("e5", "Dana's husband")], text)


def test_rel_gives_the_relation_that_a_mention_leaves_out():
    assert found([who("e1", "my husband")], [who("e1", "Ivo", "Ivo", rel="spouse_of:user")], "Ivo")
    assert not found([who("e1", "my husband")], [who("e1", "he", rel="sibling_of:user")], "")
    erin = who("e1", "Erin", "Erin")
    assert not found([who("e1", "my mother")], [erin, who("e2", "the mother", rel="parent_of:e1")], "Erin")


def test_the_talk_can_tie_a_bare_name_to_a_bare_description():
    wanted, extracted = [who("e1", "Dov", "Dov")], [who("e1", "my landlord")]
    assert found(wanted, extracted, "My landlord, Dov, likes tea.")
    assert not found(wanted, extracted, "Dov likes tea, unlike my landlord.")


def test_an_invented_name_does_not_hide_who_is_meant():
    wanted = gold(who("e1", "my wife"), says("e1", "likes", "tea"), asks("e1.name"))
    grade = graded(wanted, result(who("e1", "my wife Greta", "Greta"), says("e1", "likes", "tea")))
    assert (grade.statements.found, grade.placeholders.found, grade.tallies["invented_names"]) == (1, 0, 1)
