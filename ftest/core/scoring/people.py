"""The verdict on placeholders, once it is known who is who."""

from collections.abc import Iterator, Mapping

from ftest.core.identity.verdict import compare_names
from ftest.core.records.grade import ABSENT, Mark
from ftest.core.scoring.sides import ExtractedSide, GoldSide


def not_paired(
    handle: str, gold: GoldSide, extracted: ExtractedSide, pairing: Mapping[str, str]
) -> tuple[str, str]:
    """The `why` and `detail` of a miss about a gold entity that has no extracted one."""
    wanted, paired = gold.profiles.get(handle), set(pairing.values())
    others = [own for own, one in extracted.profiles.items() if wanted and one.person == wanted.person]
    alike = (own for own in others if wanted and compare_names(wanted, extracted.profiles[own]) == "same")
    if namesake := next(alike, None):
        return ABSENT, f"the extracted {extracted.who(namesake)} was not taken for {gold.who(handle)}"
    if paired.issuperset(others):
        return ABSENT, f"{gold.who(handle)} was not extracted"
    return ABSENT, f"nothing extracted was recognised as {gold.who(handle)}"


def placeholder_marks(gold: GoldSide, extracted: ExtractedSide, pairing: Mapping[str, str]) -> Iterator[Mark]:
    for handle, position in gold.placeholders.items():
        own = pairing.get(handle)
        if own and extracted.left_unnamed(own):
            yield Mark("placeholders", "found", "placeholder", gold.who(handle), gold_index=position)
        else:
            why = (
                ("named", f"extracted as {extracted.entities[own].name}")
                if own
                else not_paired(handle, gold, extracted, pairing)
            )
            yield Mark("placeholders", "missed", "placeholder", gold.who(handle), *why, gold_index=position)
    for entity in extracted.invented:
        yield Mark(
            "placeholders", "invented", entity.label, entity.mention, "said nowhere in the conversation"
        )
