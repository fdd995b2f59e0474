"""The verdict on follow-ups, once it is known who is who."""

from collections.abc import Iterator, Mapping

from ftest.core.records.grade import Mark
from ftest.core.scoring.people import not_paired
from ftest.core.scoring.sides import ExtractedSide, GoldSide


def followup_marks(
    gold: GoldSide, extracted: ExtractedSide, pairing: Mapping[str, str], partial: bool
) -> Iterator[Mark]:
    wanted = {}
    for (handle, topic), priority in gold.gaps.items():
        own, position = pairing.get(handle), gold.gap_positions[handle, topic]
        wanted[own, topic] = priority
        if own and extracted.handles(own, topic, priority):
            yield Mark(priority, "found", topic, gold.who(handle), gold_index=position)
            continue
        given = extracted.gaps.get((own or "", topic))
        why = (
            ("wrong priority", f"extracted as {given}")
            if given
            else ("absent", "not asked")
            if own
            else not_paired(handle, gold, extracted, pairing)
        )
        yield Mark(priority, "missed", topic, gold.who(handle), *why, gold_index=position)
    for gap, priority in extracted.gaps.items():
        in_gold = wanted.get(gap)
        if priority == "immediate" and (in_gold == "banked" or not (in_gold or partial)):
            why = ("wrong priority", "gold banks it") if in_gold else ("absent from gold", "")
            yield Mark("immediate", "extra", gap[1], extracted.who(gap[0]), *why)
