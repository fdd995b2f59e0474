"""General knowledge: what English words for relatives and roles mean.

A relation is a path of steps from one person to another: an aunt is a parent's sibling, or that sibling's
partner. A step's kind is a path too, so `partner` includes `partner/spouse`.
"""

from typing import NamedTuple

PARENT, CHILD, SIBLING, PARTNER, SPOUSE = "parent", "child", "sibling", "partner", "partner/spouse"
FRIEND, BOSS, RELATIVE = "friend", "colleague/boss", "relative"
KIN = frozenset((PARENT, CHILD, SIBLING, PARTNER))


class Term(NamedTuple):
    paths: tuple[tuple[str, ...], ...]
    gender: str | None = None
    order: str | None = None


def _table(text: str) -> frozenset[str]:
    return frozenset(text.split())


_GRANDPARENT = ((PARENT, PARENT),)
_PARENTS_SIBLING = ((PARENT, SIBLING), (PARENT, SIBLING, PARTNER))
_SIBLINGS_CHILD = ((SIBLING, CHILD), (PARTNER, SIBLING, CHILD))

# paths: the words for anyone, for a woman, for a man
_RELATIVES = {
    ((PARENT,),): (
        "parent folks",
        "mother mom mum mommy mummy mama momma mamma ma mam mammy mami maman madre amma ammi umma eomma ima",
        "father dad daddy papa pa pop pops poppa da papi padre appa abba abbu baba tatay",
    ),
    ((CHILD,),): (
        "child children kid kiddo kiddie offspring baby toddler infant newborn teen teenager "
        "tween preschooler",
        "daughter hija",
        "son hijo",
    ),
    ((SIBLING,),): (
        "sibling sib",
        "sister sis hermana didi unnie noona",
        "brother bro hermano hyung kuya bhaiya",
    ),
    ((PARTNER,),): ("partner sweetheart significantother otherhalf betterhalf", "", ""),
    ((SPOUSE,),): ("spouse", "wife wives wifey missus esposa", "husband hubby hubs esposo"),
    (("partner/unmarried",),): ("", "girlfriend gf", "boyfriend bf"),
    (("partner/unmarried/engaged",),): ("fiance fiancee", "", ""),
    _GRANDPARENT: (
        "grandparent",
        "grandmother grandma granny grannie gran gram grams gramma grammy grandmom grandmum nana nanna "
        "nan nonna oma abuela abuelita bubbe yiayia lola nani dadi halmeoni babushka babcia teta savta "
        "meemaw obaachan",
        "grandfather grandpa granddad grandad granddaddy gramps grampa grandpop nonno opa abuelo abuelito "
        "zayde papou lolo dada jiddo papaw ojiichan",
    ),
    ((CHILD, CHILD),): ("grandchild grandchildren grandkid grandbaby", "granddaughter", "grandson"),
    _PARENTS_SIBLING: ("", "aunt auntie aunty tia tita zia tante khala masi", "uncle tio tito zio chacha"),
    _SIBLINGS_CHILD: ("nibling", "niece", "nephew"),
    ((PARENT, SIBLING, CHILD),): ("cousin cuz", "", ""),
    ((PARTNER, PARENT),): ("inlaw", "mil", "fil"),
    ((RELATIVE,),): ("relative relation familymember", "", ""),
}

_ROLES = {
    FRIEND: "friend buddy pal mate bestie bff chum playmate",
    "acquaintance": "acquaintance",
    "neighbour": "neighbour neighbor",
    "housemate": "housemate roommate flatmate roomie",
    "classmate": "classmate schoolmate",
    "teammate": "teammate",
    "colleague": "colleague coworker workmate",
    BOSS: "boss manager supervisor",
    "colleague/assistant": "assistant secretary",
    "colleague/employee": "employee",
    "colleague/intern": "intern",
    "business partner": "businesspartner cofounder",
    "client": "client customer",
    "landlord": "landlord landlady",
    "tenant": "tenant lodger renter",
    "teacher": "teacher instructor",
    "teacher/tutor": "tutor",
    "teacher/professor": "professor prof lecturer",
    "teacher/coach": "coach trainer",
    "principal": "principal headteacher headmaster headmistress",
    "student": "student pupil",
    "doctor": "doctor doc physician",
    "doctor/gp": "gp",
    "doctor/paediatrician": "paediatrician pediatrician",
    "doctor/surgeon": "surgeon",
    "doctor/cardiologist": "cardiologist",
    "doctor/dermatologist": "dermatologist",
    "doctor/allergist": "allergist",
    "dentist": "dentist",
    "dentist/orthodontist": "orthodontist",
    "therapist": "therapist",
    "therapist/counsellor": "counsellor counselor psychologist",
    "therapist/physio": "physio physiotherapist",
    "vet": "vet veterinarian",
    "carer": "carer caregiver",
    "carer/sitter": "sitter babysitter nanny childminder aupair",
    "cleaner": "cleaner housekeeper maid",
    "lawyer": "lawyer attorney solicitor",
    "hairdresser": "hairdresser stylist barber",
    "clergy": "priest pastor vicar minister",
    "estate agent": "realtor",
    **{
        word: word
        for word in _table(
            "nurse midwife plumber electrician mechanic gardener accountant contractor builder driver mentor "
            "guest rabbi imam pharmacist"
        )
    },
}

TERMS: dict[str, Term] = {
    **{
        word: Term(paths, gender)
        for paths, spellings in _RELATIVES.items()
        for gender, spelt in zip((None, "female", "male"), spellings, strict=True)
        for word in spelt.split()
    },
    **{word: Term(((kind,),)) for kind, spelt in _ROLES.items() for word in spelt.split()},
    "twin": Term(((CHILD,), (SIBLING,))),
    "triplet": Term(((CHILD,), (SIBLING,))),
    "firstborn": Term(((CHILD,),), order="older"),
}

ALSO_NAMES = _table(
    "tia tita tito zia nana nan nanna lola nani dadi dada didi ima oma amma baba abba mami teta masi son "
    "ma guy buddy pal da pa mil fil doc"
)

# One family's mother is another's uncle. Such a word is no reason to doubt a name.
AMBIGUOUS = _table("mama mami nana nanny dada baba papa pop pops poppa amma teta bro mate")

# What a prefix makes of a parent, a child, a sibling or a partner.
PREFIXED: dict[str, dict[str, tuple[tuple[str, ...], ...]]] = {
    "grand": {PARENT: _GRANDPARENT, CHILD: ((CHILD, CHILD),)},
    "step": {PARENT: ((PARENT, PARTNER),), CHILD: ((PARTNER, CHILD),), SIBLING: ((PARENT, PARTNER, CHILD),)},
    "inlaw": {
        PARENT: ((PARTNER, PARENT),),
        CHILD: ((CHILD, PARTNER),),
        SIBLING: ((SIBLING, PARTNER), (PARTNER, SIBLING), (PARTNER, SIBLING, PARTNER)),
    },
    "half": {SIBLING: (("sibling/half",),)},
    "god": {PARENT: (("godparent",),), CHILD: (("godchild",),)},
    "foster": {PARENT: (("parent/foster",),), CHILD: (("child/foster",),), SIBLING: (("sibling/foster",),)},
}
FORMER = _table("ex former previous")
ORIGINS = _table("birth biological adoptive adopted")  # how a tie came about

# Two steps that lead where one does: my daughter's brother is my son.
SHORTCUTS = {(CHILD, SIBLING): CHILD, (SIBLING, SIBLING): SIBLING, (SIBLING, PARENT): PARENT}

# What I am to my boss. Of any other kind that is not MUTUAL, ftest knows no word for the other end.
_OPPOSITES = {
    PARENT: CHILD,
    BOSS: "colleague/employee",
    "parent/foster": "child/foster",
    "godparent": "godchild",
    "landlord": "tenant",
    "teacher": "student",
}
OPPOSITE = {**_OPPOSITES, **{other: one for one, other in _OPPOSITES.items()}}
MUTUAL = frozenset((
    SIBLING, PARTNER, RELATIVE, FRIEND, "acquaintance", "neighbour", "housemate", "classmate", "teammate",
    "business partner", "colleague",
))  # fmt: skip

KINDS = frozenset(
    kind
    for paths in (
        *(term.paths for term in TERMS.values()),
        *(p for by in PREFIXED.values() for p in by.values()),
    )
    for path in paths
    for kind in path
)

ORDER = {
    **dict.fromkeys(_table("older oldest elder eldest big bigger biggest"), "older"),
    **dict.fromkeys(_table("younger youngest little littlest baby kid small smaller smallest"), "younger"),
    "middle": "middle",
}
ORDINALS = {"first": "1", "1st": "1", "second": "2", "2nd": "2", "third": "3", "3rd": "3"}
SIDE = {"maternal": "female", "paternal": "male"}
NUMBERS = {
    word: str(number)
    for number, word in enumerate(
        "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "  # noqa: SIM905
        "seventeen eighteen nineteen twenty".split(),
        start=1,
    )
}

TITLES = {
    **dict.fromkeys(_table("mr mister sir herr monsieur senor senhor signor"), "male"),
    **dict.fromkeys(
        _table("mrs ms miss madam frau madame mme mlle senora sra senorita senhora signora"), "female"
    ),
    **dict.fromkeys(_table("dr mx rev reverend prof rabbi imam")),
}

SUFFIXES = _table("jr junior sr senior ii iii filho neto")
NAMED_AFTER = _table("abu umm bin ibn bint binti")  # the next word is a child's name, or a father's
ANOTHER = _table("other another different second new")

# Words for a person that tell at most a gender.
SOMEONE = {
    **dict.fromkeys(_table("he him himself man men guy boy lad gentleman dude male"), "male"),
    **dict.fromkeys(_table("she her herself woman women lady girl gal lass female"), "female"),
    **dict.fromkeys(_table("they them themself themselves it we us you one someone somebody person people")),
}
YOUNG = _table("boy girl lad lass")

SPEAKER = _table("i me myself my user speaker self narrator you")
MINE = _table("my our mine ours your me")
THEIRS = _table("his her their its")
ARTICLES = _table("the a an this that these those some another both each")
CLAUSE = _table("who whose which that from in at with on for to next named called")
NO_NAME = _table(
    "unknown unnamed unspecified none null nil na n placeholder tbd name no not given provided mentioned "
    "known anonymous nobody undefined missing"
)
FILLER = ARTICLES | MINE | THEIRS | CLAUSE | _table(
    "of and is s dear lovely sweet beloved darling wonderful amazing good great own new current usual "
    "regular special extra weekly local"
)  # fmt: skip

# Words for a thing that do not tell it from another: piano lessons are not swimming lessons.
GENERIC = _table(
    "class lesson practice session training rehearsal club team group meeting appointment game activity "
    "event course program programme inc ltd llc co corp company monday tuesday wednesday thursday friday "
    "saturday sunday"
)
