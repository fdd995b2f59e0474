MATCH (n {conversation: "choir"}) WHERE n.household IS NULL AND NOT (label(n) + " " + n.k) IN ["Group choir/e1", "Activity choir/e2", "Person choir/user", "Statement choir/s:1f6389905510", "Statement choir/s:4bb1f20cbbd8", "Statement choir/s:03f3a96a5b76"] DETACH DELETE n;
MATCH (n {conversations: ["choir"]}) WHERE n.shared IS NOT NULL AND NOT exists((n)-[]-()) DELETE n;
MERGE (n:`Group` {k: "choir/e1"}) SET n = {k: "choir/e1", conversation: "choir", handle: "e1", type: "Group", mention: "the choir", resolution: "nil_placeholder", attrs: {}, questions: [{`topic`: "name", `priority`: "banked", `question`: "Which choir do you sing in?"}]};
MERGE (n:`Activity` {k: "choir/e2"}) SET n = {k: "choir/e2", conversation: "choir", handle: "e2", type: "Activity", mention: "a special choir rehearsal", resolution: "nil_placeholder", attrs: {}};
MERGE (n:`Person` {k: "choir/user"}) SET n = {k: "choir/user", conversation: "choir", handle: "user", type: "Person", mention: "me", resolution: "resolved", speaker: true, attrs: {}};
MERGE (n:`Statement` {k: "choir/s:1f6389905510"}) SET n = {k: "choir/s:1f6389905510", conversation: "choir", predicate: "starts_at", value: "19:30", source_span: "at 7:30pm", turn: 1, said_on: "2026-10-14", current: true};
MERGE (n:`Statement` {k: "choir/s:4bb1f20cbbd8"}) SET n = {k: "choir/s:4bb1f20cbbd8", conversation: "choir", predicate: "has_activity", valid_until: "2026-12-25", recurrence: "FREQ=WEEKLY;BYDAY=MO", source_span: "every Monday at 7:30pm from now until Christmas", turn: 1, said_on: "2026-10-14", current: true};
MERGE (n:`Statement` {k: "choir/s:03f3a96a5b76"}) SET n = {k: "choir/s:03f3a96a5b76", conversation: "choir", predicate: "member_of", source_span: "I've got a special choir rehearsal", turn: 1, said_on: "2026-10-14", current: true};
MATCH (a:`Activity` {k: "choir/e2"}), (b:`Statement` {k: "choir/s:1f6389905510"}) MERGE (a)-[:SUBJECT_OF]->(b);
MATCH (a:`Person` {k: "choir/user"}), (b:`Statement` {k: "choir/s:4bb1f20cbbd8"}) MERGE (a)-[:SUBJECT_OF]->(b);
MATCH (a:`Statement` {k: "choir/s:4bb1f20cbbd8"}), (b:`Activity` {k: "choir/e2"}) MERGE (a)-[:ABOUT]->(b);
MATCH (a:`Person` {k: "choir/user"}), (b:`Statement` {k: "choir/s:03f3a96a5b76"}) MERGE (a)-[:SUBJECT_OF]->(b);
MATCH (a:`Statement` {k: "choir/s:03f3a96a5b76"}), (b:`Group` {k: "choir/e1"}) MERGE (a)-[:ABOUT]->(b);
// 1. banked e1.name (the choir, 1 fact): Which choir do you sing in?
