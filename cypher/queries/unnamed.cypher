// Who is still unnamed, and how many current facts are waiting for the name?
// Name the household; "" is for conversations that have none.
WITH "" AS household
MATCH (p:Person)
WHERE coalesce(p.household, "") = household AND p.name IS NULL AND p.speaker IS NULL
OPTIONAL MATCH (p)-[]-(s:Statement {current: true})
WITH p.k AS k, p.mention AS who, count(DISTINCT s.k) AS facts
RETURN {who: who, facts: facts, k: k}
ORDER BY facts DESC, k
