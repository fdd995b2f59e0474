// How is this person related to me? Give a name, a nickname or a description.
// In each row, `who` is the `tie` (such as grandmother) of `whom`. My own relationships come first;
// the others place someone like my sister's husband.
// Name the household; "" is for conversations that have none.
WITH "" AS household, "Nana" AS wanted
MATCH (p)
WHERE coalesce(p.household, "") = household AND p.handle IS NOT NULL
OPTIONAL MATCH (p)-[:SUBJECT_OF]->(alias:Statement {predicate: "nickname", current: true})
WITH p, wanted, collect(toLower(alias.value)) AS nicknames
WHERE toLower(p.name) = toLower(wanted) OR toLower(p.mention) = toLower(wanted) OR toLower(wanted) IN nicknames
MATCH (a)-[:SUBJECT_OF]->(s:Statement {current: true})-[:ABOUT]->(b)
WHERE (a.k = p.k OR b.k = p.k)
  AND s.predicate IN ["related_to", "spouse_of", "parent_of", "sibling_of", "friend_of", "reports_to"]
WITH a, s, b, a.speaker IS NOT NULL OR b.speaker IS NOT NULL AS mine
RETURN {who: CASE WHEN a.speaker IS NOT NULL THEN "me" ELSE coalesce(a.name, a.mention) END,
        tie: CASE s.predicate WHEN "related_to" THEN s.value WHEN "reports_to" THEN "report"
             ELSE replace(s.predicate, "_of", "") END,
        whom: CASE WHEN b.speaker IS NOT NULL THEN "me" ELSE coalesce(b.name, b.mention) END,
        until: s.valid_until}
ORDER BY mine DESC, s.said_on, s.conversation, s.turn
