// The history of a fact: each value that someone has had for a predicate, and what became of it.
// A value with an ended_turn but no replaced_by was withdrawn.
// Name the household; "" is for conversations that have none.
WITH "" AS household, "my husband" AS who, "birthday" AS predicate
MATCH (e)-[:SUBJECT_OF]->(s:Statement)
WHERE coalesce(e.household, "") = household AND (e.name = who OR e.mention = who) AND s.predicate = predicate
OPTIONAL MATCH (s)-[:ABOUT]->(o)
OPTIONAL MATCH (successor:Statement)-[:SUPERSEDES]->(s)
OPTIONAL MATCH (successor)-[:ABOUT]->(p)
RETURN {value: coalesce(s.value, o.name, o.mention), said: s.source_span,
        said_on: s.said_on, conversation: s.conversation, turn: s.turn, ended_turn: s.ended_turn,
        replaced_by: coalesce(successor.value, p.name, p.mention)}
ORDER BY s.current, s.said_on, s.conversation, s.turn
