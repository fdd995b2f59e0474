"""Gaps: `HANDLE.name`, `HANDLE.relation` or `HANDLE.PREDICATE`."""

import re
from functools import lru_cache
from typing import NamedTuple

_NAME = ("name", "first_name", "firstname", "given_name", "full_name", "fullname", "identity", "called")
_RELATION = ("relation", "rel", "relationship", "relations", "related", "kinship", "family_relation")
_VARIANTS = {
    **dict.fromkeys(_NAME, "name"),
    **dict.fromkeys(_RELATION, "relation"),
    **dict.fromkeys(("pronoun", "pronouns"), "prefers_pronoun"),
    **dict.fromkeys(("birthdate", "birth_date", "date_of_birth", "dob"), "birthday"),
    "phone_number": "phone",
    "email_address": "email",
}


class Gaps(NamedTuple):
    """The gaps that have been flagged so far, oldest first: `e1.name`."""

    open: tuple[str, ...] = ()
    answered: tuple[str, ...] = ()


@lru_cache(maxsize=4096)
def split_gap(gap: str) -> tuple[str, str]:
    """The handle and the topic in its plain spelling. The topic is empty if the gap has none."""
    plain = gap.strip().replace(".attrs.", ".")
    handle, _, topic = plain.rpartition(".") if "." in plain else (plain, "", "")
    return handle.strip(), topic_of(topic)


@lru_cache(maxsize=1024)
def topic_of(name: str) -> str:
    """The one spelling of a gap's topic, and of the predicate that answers it: `phone_number` is `phone`."""
    topic = re.sub(r"[\s-]+", "_", name.strip().lower())
    topic = re.sub(r"_(to|with)_(the_)?(user|speaker|me)$", "", topic)
    return _VARIANTS.get(topic, topic)
