MATCH (n {conversation: "in-time"}) WHERE n.household IS NULL AND NOT (label(n) + " " + n.k) IN ["Person in-time/p", "Statement in-time/s:4381793928eb"] DETACH DELETE n;
MATCH (n {conversations: ["in-time"]}) WHERE n.shared IS NOT NULL AND NOT exists((n)-[]-()) DELETE n;
MERGE (n:`Person` {k: "in-time/p"}) SET n = {k: "in-time/p", conversation: "in-time", handle: "p", type: "Person", mention: "my aunt", resolution: "nil_placeholder", attrs: {}, questions: [{`topic`: "name", `priority`: "immediate", `question`: "What's your aunt's name?"}]};
MERGE (n:`Statement` {k: "in-time/s:4381793928eb"}) SET n = {k: "in-time/s:4381793928eb", conversation: "in-time", predicate: "likes", value: "opera", turn: 1, said_on: "2026-03-10", current: true};
MATCH (a:`Person` {k: "in-time/p"}), (b:`Statement` {k: "in-time/s:4381793928eb"}) MERGE (a)-[:SUBJECT_OF]->(b);
// 1. immediate p.name (my aunt, 1 fact): What's your aunt's name?
MATCH (n {conversation: "in-time-second-turn"}) WHERE n.household IS NULL AND NOT (label(n) + " " + n.k) IN ["Person in-time-second-turn/p", "Statement in-time-second-turn/s:705d85cd150a"] DETACH DELETE n;
MATCH (n {conversations: ["in-time-second-turn"]}) WHERE n.shared IS NOT NULL AND NOT exists((n)-[]-()) DELETE n;
MERGE (n:`Person` {k: "in-time-second-turn/p"}) SET n = {k: "in-time-second-turn/p", conversation: "in-time-second-turn", handle: "p", type: "Person", mention: "my aunt", resolution: "nil_placeholder", attrs: {}, questions: [{`topic`: "name", `priority`: "immediate", `question`: "What's your aunt's name?"}]};
MERGE (n:`Statement` {k: "in-time-second-turn/s:705d85cd150a"}) SET n = {k: "in-time-second-turn/s:705d85cd150a", conversation: "in-time-second-turn", predicate: "likes", value: "opera", turn: 2, said_on: "2026-03-10", current: true};
MATCH (a:`Person` {k: "in-time-second-turn/p"}), (b:`Statement` {k: "in-time-second-turn/s:705d85cd150a"}) MERGE (a)-[:SUBJECT_OF]->(b);
// 1. immediate p.name (my aunt, 1 fact): What's your aunt's name?
MATCH (n {conversation: "late"}) WHERE n.household IS NULL AND NOT (label(n) + " " + n.k) IN ["Person late/p", "Statement late/s:99192a887551"] DETACH DELETE n;
MATCH (n {conversations: ["late"]}) WHERE n.shared IS NOT NULL AND NOT exists((n)-[]-()) DELETE n;
MERGE (n:`Person` {k: "late/p"}) SET n = {k: "late/p", conversation: "late", handle: "p", type: "Person", mention: "my aunt", resolution: "nil_placeholder", attrs: {}, questions: [{`topic`: "name", `priority`: "immediate", `question`: "What's your aunt's name?"}]};
MERGE (n:`Statement` {k: "late/s:99192a887551"}) SET n = {k: "late/s:99192a887551", conversation: "late", predicate: "likes", value: "opera", turn: 1, said_on: "2026-03-10", current: true};
MATCH (a:`Person` {k: "late/p"}), (b:`Statement` {k: "late/s:99192a887551"}) MERGE (a)-[:SUBJECT_OF]->(b);
// 1. immediate p.name (my aunt, 1 fact): What's your aunt's name?
MATCH (n {conversation: "banked-then-late"}) WHERE n.household IS NULL AND NOT (label(n) + " " + n.k) IN ["Person banked-then-late/p", "Statement banked-then-late/s:534363958d8c"] DETACH DELETE n;
MATCH (n {conversations: ["banked-then-late"]}) WHERE n.shared IS NOT NULL AND NOT exists((n)-[]-()) DELETE n;
MERGE (n:`Person` {k: "banked-then-late/p"}) SET n = {k: "banked-then-late/p", conversation: "banked-then-late", handle: "p", type: "Person", mention: "my aunt", resolution: "nil_placeholder", attrs: {}, questions: [{`topic`: "name", `priority`: "immediate", `question`: "What's your aunt's name?"}]};
MERGE (n:`Statement` {k: "banked-then-late/s:534363958d8c"}) SET n = {k: "banked-then-late/s:534363958d8c", conversation: "banked-then-late", predicate: "likes", value: "opera", turn: 1, said_on: "2026-03-10", current: true};
MATCH (a:`Person` {k: "banked-then-late/p"}), (b:`Statement` {k: "banked-then-late/s:534363958d8c"}) MERGE (a)-[:SUBJECT_OF]->(b);
// 1. immediate p.name (my aunt, 1 fact): What's your aunt's name?
MATCH (n {conversation: "noticed-late"}) WHERE n.household IS NULL AND NOT (label(n) + " " + n.k) IN ["Person noticed-late/p", "Statement noticed-late/s:8635b74a9501"] DETACH DELETE n;
MATCH (n {conversations: ["noticed-late"]}) WHERE n.shared IS NOT NULL AND NOT exists((n)-[]-()) DELETE n;
MERGE (n:`Person` {k: "noticed-late/p"}) SET n = {k: "noticed-late/p", conversation: "noticed-late", handle: "p", type: "Person", mention: "my aunt", resolution: "nil_placeholder", attrs: {}, questions: [{`topic`: "name", `priority`: "immediate", `question`: "What's your aunt's name?"}]};
MERGE (n:`Statement` {k: "noticed-late/s:8635b74a9501"}) SET n = {k: "noticed-late/s:8635b74a9501", conversation: "noticed-late", predicate: "likes", value: "opera", turn: 2, said_on: "2026-03-10", current: true};
MATCH (a:`Person` {k: "noticed-late/p"}), (b:`Statement` {k: "noticed-late/s:8635b74a9501"}) MERGE (a)-[:SUBJECT_OF]->(b);
// 1. immediate p.name (my aunt, 1 fact): What's your aunt's name?
MATCH (n {conversation: "gold-gives-the-turn"}) WHERE n.household IS NULL AND NOT (label(n) + " " + n.k) IN ["Person gold-gives-the-turn/p", "Statement gold-gives-the-turn/s:2d9372963660"] DETACH DELETE n;
MATCH (n {conversations: ["gold-gives-the-turn"]}) WHERE n.shared IS NOT NULL AND NOT exists((n)-[]-()) DELETE n;
MERGE (n:`Person` {k: "gold-gives-the-turn/p"}) SET n = {k: "gold-gives-the-turn/p", conversation: "gold-gives-the-turn", handle: "p", type: "Person", mention: "my aunt", resolution: "nil_placeholder", attrs: {}, questions: [{`topic`: "name", `priority`: "immediate", `question`: "What's your aunt's name?"}]};
MERGE (n:`Statement` {k: "gold-gives-the-turn/s:2d9372963660"}) SET n = {k: "gold-gives-the-turn/s:2d9372963660", conversation: "gold-gives-the-turn", predicate: "likes", value: "opera", turn: 1, said_on: "2026-03-10", current: true};
MATCH (a:`Person` {k: "gold-gives-the-turn/p"}), (b:`Statement` {k: "gold-gives-the-turn/s:2d9372963660"}) MERGE (a)-[:SUBJECT_OF]->(b);
// 1. immediate p.name (my aunt, 1 fact): What's your aunt's name?
MATCH (n {conversation: "after-the-answer"}) WHERE n.household IS NULL AND NOT (label(n) + " " + n.k) IN ["Person after-the-answer/p", "Statement after-the-answer/s:8b12ef178ea3"] DETACH DELETE n;
MATCH (n {conversations: ["after-the-answer"]}) WHERE n.shared IS NOT NULL AND NOT exists((n)-[]-()) DELETE n;
MERGE (n:`Person` {k: "after-the-answer/p"}) SET n = {k: "after-the-answer/p", conversation: "after-the-answer", handle: "p", type: "Person", mention: "my aunt", resolution: "resolved", name: "Rosalind", attrs: {}};
MERGE (n:`Statement` {k: "after-the-answer/s:8b12ef178ea3"}) SET n = {k: "after-the-answer/s:8b12ef178ea3", conversation: "after-the-answer", predicate: "likes", value: "opera", turn: 1, said_on: "2026-03-10", current: true};
MATCH (a:`Person` {k: "after-the-answer/p"}), (b:`Statement` {k: "after-the-answer/s:8b12ef178ea3"}) MERGE (a)-[:SUBJECT_OF]->(b);
MATCH (n {conversation: "asked-again"}) WHERE n.household IS NULL AND NOT (label(n) + " " + n.k) IN ["Person asked-again/p", "Statement asked-again/s:700b9447f550"] DETACH DELETE n;
MATCH (n {conversations: ["asked-again"]}) WHERE n.shared IS NOT NULL AND NOT exists((n)-[]-()) DELETE n;
MERGE (n:`Person` {k: "asked-again/p"}) SET n = {k: "asked-again/p", conversation: "asked-again", handle: "p", type: "Person", mention: "my aunt", resolution: "nil_placeholder", attrs: {}, questions: [{`topic`: "name", `priority`: "immediate", `question`: "What's your aunt's name?"}]};
MERGE (n:`Statement` {k: "asked-again/s:700b9447f550"}) SET n = {k: "asked-again/s:700b9447f550", conversation: "asked-again", predicate: "likes", value: "opera", turn: 1, said_on: "2026-03-10", current: true};
MATCH (a:`Person` {k: "asked-again/p"}), (b:`Statement` {k: "asked-again/s:700b9447f550"}) MERGE (a)-[:SUBJECT_OF]->(b);
// 1. immediate p.name (my aunt, 1 fact): What's your aunt's name?
MATCH (n {conversation: "asked-told-asked"}) WHERE n.household IS NULL AND NOT (label(n) + " " + n.k) IN ["Person asked-told-asked/p", "Statement asked-told-asked/s:cf0ee20796e4"] DETACH DELETE n;
MATCH (n {conversations: ["asked-told-asked"]}) WHERE n.shared IS NOT NULL AND NOT exists((n)-[]-()) DELETE n;
MERGE (n:`Person` {k: "asked-told-asked/p"}) SET n = {k: "asked-told-asked/p", conversation: "asked-told-asked", handle: "p", type: "Person", mention: "my aunt", resolution: "resolved", name: "Rosalind", attrs: {}};
MERGE (n:`Statement` {k: "asked-told-asked/s:cf0ee20796e4"}) SET n = {k: "asked-told-asked/s:cf0ee20796e4", conversation: "asked-told-asked", predicate: "likes", value: "opera", turn: 1, said_on: "2026-03-10", current: true};
MATCH (a:`Person` {k: "asked-told-asked/p"}), (b:`Statement` {k: "asked-told-asked/s:cf0ee20796e4"}) MERGE (a)-[:SUBJECT_OF]->(b);
MATCH (n {conversation: "banks-what-it-knows"}) WHERE n.household IS NULL AND NOT (label(n) + " " + n.k) IN ["Person banks-what-it-knows/p", "Statement banks-what-it-knows/s:7201194b741e"] DETACH DELETE n;
MATCH (n {conversations: ["banks-what-it-knows"]}) WHERE n.shared IS NOT NULL AND NOT exists((n)-[]-()) DELETE n;
MERGE (n:`Person` {k: "banks-what-it-knows/p"}) SET n = {k: "banks-what-it-knows/p", conversation: "banks-what-it-knows", handle: "p", type: "Person", mention: "my aunt", resolution: "resolved", name: "Rosalind", attrs: {}};
MERGE (n:`Statement` {k: "banks-what-it-knows/s:7201194b741e"}) SET n = {k: "banks-what-it-knows/s:7201194b741e", conversation: "banks-what-it-knows", predicate: "birthday", value: "05-06", turn: 1, said_on: "2026-03-10", current: true};
MATCH (a:`Person` {k: "banks-what-it-knows/p"}), (b:`Statement` {k: "banks-what-it-knows/s:7201194b741e"}) MERGE (a)-[:SUBJECT_OF]->(b);
MATCH (n {conversation: "shows-the-handle"}) WHERE n.household IS NULL AND NOT (label(n) + " " + n.k) IN ["Person shows-the-handle/p", "Statement shows-the-handle/s:ee5edf83d470"] DETACH DELETE n;
MATCH (n {conversations: ["shows-the-handle"]}) WHERE n.shared IS NOT NULL AND NOT exists((n)-[]-()) DELETE n;
MERGE (n:`Person` {k: "shows-the-handle/p"}) SET n = {k: "shows-the-handle/p", conversation: "shows-the-handle", handle: "p", type: "Person", mention: "my aunt", resolution: "nil_placeholder", attrs: {}, questions: [{`topic`: "name", `priority`: "immediate", `question`: "PROVIDE p.name"}]};
MERGE (n:`Statement` {k: "shows-the-handle/s:ee5edf83d470"}) SET n = {k: "shows-the-handle/s:ee5edf83d470", conversation: "shows-the-handle", predicate: "likes", value: "opera", turn: 1, said_on: "2026-03-10", current: true};
MATCH (a:`Person` {k: "shows-the-handle/p"}), (b:`Statement` {k: "shows-the-handle/s:ee5edf83d470"}) MERGE (a)-[:SUBJECT_OF]->(b);
// 1. immediate p.name (my aunt, 1 fact): PROVIDE p.name
MATCH (n {conversation: "asks-something-else"}) WHERE n.household IS NULL AND NOT (label(n) + " " + n.k) IN ["Person asks-something-else/p", "Statement asks-something-else/s:6885523b804d"] DETACH DELETE n;
MATCH (n {conversations: ["asks-something-else"]}) WHERE n.shared IS NOT NULL AND NOT exists((n)-[]-()) DELETE n;
MERGE (n:`Person` {k: "asks-something-else/p"}) SET n = {k: "asks-something-else/p", conversation: "asks-something-else", handle: "p", type: "Person", mention: "my aunt", resolution: "nil_placeholder", attrs: {}, questions: [{`topic`: "name", `priority`: "immediate", `question`: "Which opera is the favourite?"}]};
MERGE (n:`Statement` {k: "asks-something-else/s:6885523b804d"}) SET n = {k: "asks-something-else/s:6885523b804d", conversation: "asks-something-else", predicate: "likes", value: "opera", turn: 1, said_on: "2026-03-10", current: true};
MATCH (a:`Person` {k: "asks-something-else/p"}), (b:`Statement` {k: "asks-something-else/s:6885523b804d"}) MERGE (a)-[:SUBJECT_OF]->(b);
// 1. immediate p.name (my aunt, 1 fact): Which opera is the favourite?
