// Whose birthday is next? Soonest first, from today's month and day and on into next year.
// Name the household; "" is for conversations that have none.
WITH "" AS household, "10-15" AS today
MATCH (p)-[:SUBJECT_OF]->(s:Statement {predicate: "birthday", current: true})
WHERE coalesce(p.household, "") = household AND s.value =~ "^([0-9]{4}-)?[0-9]{2}-[0-9]{2}$"
WITH today, coalesce(p.name, p.mention) AS who, right(s.value, 5) AS birthday, s.year AS born
WITH who, birthday, born, CASE WHEN birthday >= today THEN 0 ELSE 1 END AS years_ahead
RETURN {who: who, birthday: birthday, born: born}
ORDER BY years_ahead, birthday, who
