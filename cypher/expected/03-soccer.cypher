MATCH (n {conversation: "soccer"}) WHERE n.household IS NULL AND NOT (label(n) + " " + n.k) IN ["Person soccer/e1", "Activity soccer/e2", "Person soccer/e3", "Person soccer/e4", "Person soccer/user", "Statement soccer/s:5518c4a5d6b5", "Statement soccer/s:62f8e5f893e0", "Statement soccer/s:37cc3f678ce4", "Statement soccer/s:1bd97a44c25b", "Statement soccer/s:b3435e40a0ab", "Statement soccer/s:222fd0de5549", "Statement soccer/s:2c2a34efc1b6", "Statement soccer/s:f5909c12bd1e"] DETACH DELETE n;
MATCH (n {conversations: ["soccer"]}) WHERE n.shared IS NOT NULL AND NOT exists((n)-[]-()) DELETE n;
MERGE (n:`Person` {k: "soccer/e1"}) SET n = {k: "soccer/e1", conversation: "soccer", handle: "e1", type: "Person", mention: "my older kid", resolution: "nil_placeholder", attrs: {`rel`: "child_of:user"}, questions: [{`topic`: "name", `priority`: "immediate", `question`: "What is your older kid's name?"}]};
MERGE (n:`Activity` {k: "soccer/e2"}) SET n = {k: "soccer/e2", conversation: "soccer", handle: "e2", type: "Activity", mention: "soccer", resolution: "nil_placeholder", attrs: {}, questions: [{`topic`: "starts_at", `priority`: "banked", `question`: "When does soccer start?"}]};
MERGE (n:`Person` {k: "soccer/e3"}) SET n = {k: "soccer/e3", conversation: "soccer", handle: "e3", type: "Person", mention: "my older kid's teammate", resolution: "resolved", name: "Erin", attrs: {}};
MERGE (n:`Person` {k: "soccer/e4"}) SET n = {k: "soccer/e4", conversation: "soccer", handle: "e4", type: "Person", mention: "Erin's mother", resolution: "nil_placeholder", attrs: {}, questions: [{`topic`: "name", `priority`: "immediate", `question`: "What is Erin's mother's name?"}]};
MERGE (n:`Person` {k: "soccer/user"}) SET n = {k: "soccer/user", conversation: "soccer", handle: "user", type: "Person", mention: "me", resolution: "resolved", speaker: true, attrs: {}};
MERGE (n:`Statement` {k: "soccer/s:5518c4a5d6b5"}) SET n = {k: "soccer/s:5518c4a5d6b5", conversation: "soccer", predicate: "prefers_pronoun", value: "they", source_span: "they prefer \"them\"", turn: 1, said_on: "2026-10-19", current: true};
MERGE (n:`Statement` {k: "soccer/s:62f8e5f893e0"}) SET n = {k: "soccer/s:62f8e5f893e0", conversation: "soccer", predicate: "has_activity", recurrence: "FREQ=WEEKLY;BYDAY=TU,TH", source_span: "Soccer, on Tuesdays and Thursdays", turn: 2, said_on: "2026-10-19", current: true};
MERGE (n:`Statement` {k: "soccer/s:37cc3f678ce4"}) SET n = {k: "soccer/s:37cc3f678ce4", conversation: "soccer", predicate: "note", value: "tell them beforehand if pickup is after 5", source_span: "or else I have to tell them beforehand", turn: 2, said_on: "2026-10-19", current: true};
MERGE (n:`Statement` {k: "soccer/s:1bd97a44c25b"}) SET n = {k: "soccer/s:1bd97a44c25b", conversation: "soccer", predicate: "ends_at", value: "16:30", source_span: "until 4:30 in the afternoon", turn: 2, said_on: "2026-10-19", current: true};
MERGE (n:`Statement` {k: "soccer/s:b3435e40a0ab"}) SET n = {k: "soccer/s:b3435e40a0ab", conversation: "soccer", predicate: "pickup_by", value: "17:00", source_span: "Pickup is by 5", turn: 2, said_on: "2026-10-19", current: true};
MERGE (n:`Statement` {k: "soccer/s:222fd0de5549"}) SET n = {k: "soccer/s:222fd0de5549", conversation: "soccer", predicate: "has_activity", source_span: "Erin plays too", turn: 3, said_on: "2026-10-19", current: true};
MERGE (n:`Statement` {k: "soccer/s:2c2a34efc1b6"}) SET n = {k: "soccer/s:2c2a34efc1b6", conversation: "soccer", predicate: "parent_of", source_span: "Erin's mother", turn: 3, said_on: "2026-10-19", current: true};
MERGE (n:`Statement` {k: "soccer/s:f5909c12bd1e"}) SET n = {k: "soccer/s:f5909c12bd1e", conversation: "soccer", predicate: "coordinates_with", source_span: "I coordinate with Erin's mother", turn: 3, said_on: "2026-10-19", current: true};
MATCH (a:`Person` {k: "soccer/e1"}), (b:`Statement` {k: "soccer/s:5518c4a5d6b5"}) MERGE (a)-[:SUBJECT_OF]->(b);
MATCH (a:`Person` {k: "soccer/e1"}), (b:`Statement` {k: "soccer/s:62f8e5f893e0"}) MERGE (a)-[:SUBJECT_OF]->(b);
MATCH (a:`Statement` {k: "soccer/s:62f8e5f893e0"}), (b:`Activity` {k: "soccer/e2"}) MERGE (a)-[:ABOUT]->(b);
MATCH (a:`Person` {k: "soccer/e1"}), (b:`Statement` {k: "soccer/s:37cc3f678ce4"}) MERGE (a)-[:SUBJECT_OF]->(b);
MATCH (a:`Activity` {k: "soccer/e2"}), (b:`Statement` {k: "soccer/s:1bd97a44c25b"}) MERGE (a)-[:SUBJECT_OF]->(b);
MATCH (a:`Activity` {k: "soccer/e2"}), (b:`Statement` {k: "soccer/s:b3435e40a0ab"}) MERGE (a)-[:SUBJECT_OF]->(b);
MATCH (a:`Person` {k: "soccer/e3"}), (b:`Statement` {k: "soccer/s:222fd0de5549"}) MERGE (a)-[:SUBJECT_OF]->(b);
MATCH (a:`Statement` {k: "soccer/s:222fd0de5549"}), (b:`Activity` {k: "soccer/e2"}) MERGE (a)-[:ABOUT]->(b);
MATCH (a:`Person` {k: "soccer/e4"}), (b:`Statement` {k: "soccer/s:2c2a34efc1b6"}) MERGE (a)-[:SUBJECT_OF]->(b);
MATCH (a:`Statement` {k: "soccer/s:2c2a34efc1b6"}), (b:`Person` {k: "soccer/e3"}) MERGE (a)-[:ABOUT]->(b);
MATCH (a:`Person` {k: "soccer/user"}), (b:`Statement` {k: "soccer/s:f5909c12bd1e"}) MERGE (a)-[:SUBJECT_OF]->(b);
MATCH (a:`Statement` {k: "soccer/s:f5909c12bd1e"}), (b:`Person` {k: "soccer/e4"}) MERGE (a)-[:ABOUT]->(b);
// 1. immediate e1.name (my older kid, 6 facts): What is your older kid's name?
// 2. immediate e4.name (Erin's mother, 2 facts): What is Erin's mother's name?
// 3. banked e2.starts_at (soccer, 4 facts): When does soccer start?
