MATCH (n {conversation: "birthdays"}) WHERE n.household IS NULL AND NOT (label(n) + " " + n.k) IN ["Person birthdays/e1", "Person birthdays/e2", "Person birthdays/e3", "Statement birthdays/s:11a3487c1271", "Statement birthdays/s:c605ca5ad764", "Statement birthdays/s:5f2661a9382a", "Statement birthdays/s:925221a2c6c1", "Statement birthdays/s:2e49e2a82382", "Statement birthdays/s:e91a3fd290de"] DETACH DELETE n;
MATCH (n {conversations: ["birthdays"]}) WHERE n.shared IS NOT NULL AND NOT exists((n)-[]-()) DELETE n;
MERGE (n:`Person` {k: "birthdays/e1"}) SET n = {k: "birthdays/e1", conversation: "birthdays", handle: "e1", type: "Person", mention: "my husband", resolution: "nil_placeholder", attrs: {`rel`: "spouse_of:user"}, questions: [{`topic`: "name", `priority`: "immediate", `question`: "What is your husband's name?"}]};
MERGE (n:`Person` {k: "birthdays/e2"}) SET n = {k: "birthdays/e2", conversation: "birthdays", handle: "e2", type: "Person", mention: "our older kid", resolution: "nil_placeholder", attrs: {`rel`: "child_of:user"}, questions: [{`topic`: "name", `priority`: "immediate", `question`: "What is your older kid's name?"}]};
MERGE (n:`Person` {k: "birthdays/e3"}) SET n = {k: "birthdays/e3", conversation: "birthdays", handle: "e3", type: "Person", mention: "our younger kid", resolution: "nil_placeholder", attrs: {`rel`: "child_of:user"}, questions: [{`topic`: "name", `priority`: "immediate", `question`: "What is your younger kid's name?"}]};
MERGE (n:`Statement` {k: "birthdays/s:11a3487c1271"}) SET n = {k: "birthdays/s:11a3487c1271", conversation: "birthdays", predicate: "birthday", value: "08-08", source_span: "My husband's is August 8", turn: 1, said_on: "2026-07-20", current: true};
MERGE (n:`Statement` {k: "birthdays/s:c605ca5ad764"}) SET n = {k: "birthdays/s:c605ca5ad764", conversation: "birthdays", predicate: "parent_of", turn: 1, said_on: "2026-07-20", current: true};
MERGE (n:`Statement` {k: "birthdays/s:5f2661a9382a"}) SET n = {k: "birthdays/s:5f2661a9382a", conversation: "birthdays", predicate: "parent_of", turn: 1, said_on: "2026-07-20", current: true};
MERGE (n:`Statement` {k: "birthdays/s:925221a2c6c1"}) SET n = {k: "birthdays/s:925221a2c6c1", conversation: "birthdays", predicate: "birthday", value: "09-22", source_span: "September 22", turn: 1, said_on: "2026-07-20", current: true};
MERGE (n:`Statement` {k: "birthdays/s:2e49e2a82382"}) SET n = {k: "birthdays/s:2e49e2a82382", conversation: "birthdays", predicate: "sibling_of", turn: 1, said_on: "2026-07-20", current: true};
MERGE (n:`Statement` {k: "birthdays/s:e91a3fd290de"}) SET n = {k: "birthdays/s:e91a3fd290de", conversation: "birthdays", predicate: "birthday", value: "01-11", source_span: "January 11", turn: 1, said_on: "2026-07-20", current: true};
MATCH (a:`Person` {k: "birthdays/e1"}), (b:`Statement` {k: "birthdays/s:11a3487c1271"}) MERGE (a)-[:SUBJECT_OF]->(b);
MATCH (a:`Person` {k: "birthdays/e1"}), (b:`Statement` {k: "birthdays/s:c605ca5ad764"}) MERGE (a)-[:SUBJECT_OF]->(b);
MATCH (a:`Statement` {k: "birthdays/s:c605ca5ad764"}), (b:`Person` {k: "birthdays/e2"}) MERGE (a)-[:ABOUT]->(b);
MATCH (a:`Person` {k: "birthdays/e1"}), (b:`Statement` {k: "birthdays/s:5f2661a9382a"}) MERGE (a)-[:SUBJECT_OF]->(b);
MATCH (a:`Statement` {k: "birthdays/s:5f2661a9382a"}), (b:`Person` {k: "birthdays/e3"}) MERGE (a)-[:ABOUT]->(b);
MATCH (a:`Person` {k: "birthdays/e2"}), (b:`Statement` {k: "birthdays/s:925221a2c6c1"}) MERGE (a)-[:SUBJECT_OF]->(b);
MATCH (a:`Person` {k: "birthdays/e2"}), (b:`Statement` {k: "birthdays/s:2e49e2a82382"}) MERGE (a)-[:SUBJECT_OF]->(b);
MATCH (a:`Statement` {k: "birthdays/s:2e49e2a82382"}), (b:`Person` {k: "birthdays/e3"}) MERGE (a)-[:ABOUT]->(b);
MATCH (a:`Person` {k: "birthdays/e3"}), (b:`Statement` {k: "birthdays/s:e91a3fd290de"}) MERGE (a)-[:SUBJECT_OF]->(b);
// 1. immediate e1.name (my husband, 3 facts): What is your husband's name?
// 2. immediate e2.name (our older kid, 3 facts): What is your older kid's name?
// 3. immediate e3.name (our younger kid, 3 facts): What is your younger kid's name?
