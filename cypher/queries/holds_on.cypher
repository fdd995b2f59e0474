// What holds on a date? Both ends of a fact's validity count.
// An end that is no ISO date ("after the holidays") rules nothing out, and is shown as written.
// Name the household; "" is for conversations that have none.
WITH "" AS household, "2026-10-15" AS day, "^[0-9]{4}-[0-9]{2}-[0-9]{2}$" AS iso
MATCH (e)-[:SUBJECT_OF]->(s:Statement {current: true})
WHERE coalesce(e.household, "") = household
  AND (s.valid_from IS NULL OR NOT s.valid_from =~ iso OR s.valid_from <= day)
  AND (s.valid_until IS NULL OR NOT s.valid_until =~ iso OR s.valid_until >= day)
OPTIONAL MATCH (s)-[:ABOUT]->(o)
WITH s, coalesce(e.name, e.mention) AS who, coalesce(o.name, o.mention) AS other
WITH s, who, CASE WHEN s.predicate = "related_to" AND other IS NOT NULL THEN s.value + " of " + other
             ELSE coalesce(s.value, other) END AS what
RETURN {who: who, predicate: s.predicate, what: what,
        recurrence: s.recurrence, valid_from: s.valid_from, valid_until: s.valid_until}
ORDER BY who, s.predicate, what, s.recurrence
