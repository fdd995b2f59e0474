-- Creates whatever ftest's graph still lacks: the extension, the graph, its labels and their indexes.
-- `ftest load` and `ftest cypher -sql` run this file. By hand:
--
--     psql "$DSN" -1 -c "SET LOCAL ftest.graph = 'family'" -f cypher/schema.sql
--
-- ftest.graph defaults to facts. ftest.labels may add entity labels, separated by commas.
-- Its lock and its settings end with the transaction: behind a pooler, the session goes on to other clients.

DO $schema$
DECLARE
    graph_name text := coalesce(nullif(current_setting('ftest.graph', true), ''), 'facts');
    node_labels text[] := ARRAY['Statement', 'Person', 'Organization', 'Place', 'Group', 'Event', 'Activity']
        || string_to_array(current_setting('ftest.labels', true), ',');
    edge_types text[] := ARRAY['SUBJECT_OF', 'ABOUT', 'SUPERSEDES'];
    graph_owner regrole;
    label_name text;
    indexed text;
BEGIN
    SET LOCAL search_path = ag_catalog, "$user", public;
    PERFORM pg_advisory_xact_lock(hashtext('ftest'), hashtext(graph_name));
    IF NOT EXISTS (SELECT FROM pg_extension WHERE extname = 'age') THEN
        BEGIN
            CREATE EXTENSION age;
        EXCEPTION WHEN insufficient_privilege THEN
            RAISE 'a superuser must first run this in database %: CREATE EXTENSION age', current_database();
        END;
    END IF;
    IF NOT has_schema_privilege('ag_catalog', 'USAGE') THEN
        RAISE 'permission denied; this role needs: GRANT USAGE ON SCHEMA ag_catalog TO %', quote_ident(current_user);
    END IF;
    -- Only a superuser may LOAD 'age', but anyone's first use of one of its types loads the library too.
    EXECUTE 'SELECT ''null''::agtype';

    SELECT relowner INTO graph_owner FROM pg_class JOIN pg_namespace schema ON schema.oid = relnamespace
        WHERE nspname = graph_name AND relname = '_ag_label_vertex';
    IF graph_owner IS NULL THEN
        IF NOT has_database_privilege(current_database(), 'CREATE') THEN
            RAISE 'permission denied; this role needs: GRANT CREATE ON DATABASE % TO %',
                quote_ident(current_database()), quote_ident(current_user);
        END IF;
        EXECUTE format('SELECT create_graph(%L)', graph_name);
    ELSIF pg_has_role(graph_owner, 'USAGE') THEN
        -- A label that anyone else made would be closed to the graph's owner.
        EXECUTE format('SET LOCAL ROLE %s', graph_owner);
    ELSIF NOT has_schema_privilege(graph_name, 'USAGE') THEN
        RAISE 'permission denied: graph % belongs to role %; load as that role or a member of it, or use another graph',
            graph_name, graph_owner;
    END IF;

    FOREACH label_name IN ARRAY node_labels || edge_types LOOP
        IF to_regclass(format('%I.%I', graph_name, label_name)) IS NULL THEN
            EXECUTE format('SELECT ag_catalog.%s(%L, %L)',
                CASE WHEN label_name = ANY (edge_types) THEN 'create_elabel' ELSE 'create_vlabel' END,
                graph_name, label_name);
        END IF;

        -- Newer versions of AGE index the ids themselves. GIN serves patterns such as {k: "..."}.
        FOREACH indexed IN ARRAY
            CASE WHEN label_name = ANY (edge_types) THEN '{start_id,end_id}' ELSE '{id,properties}' END::text[]
        LOOP
            CONTINUE WHEN EXISTS (
                SELECT FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[0]
                WHERE indrelid = to_regclass(format('%I.%I', graph_name, label_name)) AND attname = indexed);
            EXECUTE format('CREATE INDEX %I ON %I.%I %s', label_name || ' ' || indexed, graph_name, label_name,
                CASE indexed WHEN 'properties' THEN 'USING gin (properties) WITH (gin_pending_list_limit = 128)'
                ELSE format('(%I)', indexed) END);
        END LOOP;
    END LOOP;

    -- Where `ftest load` found each conversation. No label can have a space in its name.
    IF to_regclass(format('%I."ftest sources"', graph_name)) IS NULL THEN
        EXECUTE format('CREATE TABLE %I."ftest sources" (conversation text NOT NULL, file text NOT NULL, '
            'fixture text NOT NULL, digest text NOT NULL)', graph_name);
        EXECUTE format('CREATE INDEX "ftest sources by name" ON %I."ftest sources" USING hash (conversation)',
            graph_name);
    END IF;
    -- Which file each household was synced from, and at which of its revisions.
    IF to_regclass(format('%I."ftest households"', graph_name)) IS NULL THEN
        EXECUTE format('CREATE TABLE %I."ftest households" (household text NOT NULL, file text NOT NULL, '
            'revision bigint NOT NULL, stamp text)', graph_name);
    END IF;
END
$schema$;
