// Which households does the graph hold? "" stands for the conversations that have none.
MATCH (s:Statement {current: true})
WITH coalesce(s.household, "") AS household, count(s) AS facts
RETURN {household: household, facts: facts}
ORDER BY household
