SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE SCHEMA fanpost;


CREATE SCHEMA fanpost_admin;


CREATE SCHEMA pgboss;


CREATE TYPE pgboss.job_state AS ENUM (
    'created',
    'retry',
    'active',
    'completed',
    'cancelled',
    'failed'
);


CREATE FUNCTION fanpost.find_stranded_rows() RETURNS TABLE(kind text, id uuid, job_id uuid, watcher text, finished_at timestamp with time zone, not_before timestamp with time zone)
    LANGUAGE sql STABLE
    SET enable_nestloop TO 'off'
    SET max_parallel_workers_per_gather TO '0'
    AS $$
select unfinished.*
from (
  select 'events' as kind, id, job_id, null as watcher, finished_at, null as not_before
  from fanpost.events
  where archived_at is null
  union all
  select 'postbacks', id, job_id, watcher, finished_at, greatest(due_at, lease_until)
  from fanpost.postbacks
  where archived_at is null
  union all
  select 'receipts', id, job_id, null, finished_at, null
  from fanpost.receipts
  where archived_at is null
) as unfinished
where not exists (select from pgboss.job where job.id = unfinished.job_id and job.state <= 'active')
$$;


CREATE FUNCTION pgboss.create_queue(queue_name text, options jsonb) RETURNS void
    LANGUAGE plpgsql
    AS $_$
    DECLARE
      tablename varchar := CASE WHEN options->>'partition' = 'true'
                            THEN 'j' || encode(sha224(queue_name::bytea), 'hex')
                            ELSE 'job_common'
                            END;
      queue_created_on timestamptz;
    BEGIN

      WITH q as (
        INSERT INTO pgboss.queue (
          name,
          policy,
          retry_limit,
          retry_delay,
          retry_backoff,
          retry_delay_max,
          expire_seconds,
          retention_seconds,
          deletion_seconds,
          warning_queued,
          dead_letter,
          partition,
          table_name,
          heartbeat_seconds,
          notify,
          created_on,
          updated_on
        )
        VALUES (
          queue_name,
          options->>'policy',
          COALESCE((options->>'retryLimit')::int, 2),
          COALESCE((options->>'retryDelay')::int, 0),
          COALESCE((options->>'retryBackoff')::bool, false),
          (options->>'retryDelayMax')::int,
          COALESCE((options->>'expireInSeconds')::int, 900),
          COALESCE((options->>'retentionSeconds')::int, 1209600),
          COALESCE((options->>'deleteAfterSeconds')::int, 604800),
          COALESCE((options->>'warningQueueSize')::int, 0),
          options->>'deadLetter',
          COALESCE((options->>'partition')::bool, false),
          tablename,
          (options->>'heartbeatSeconds')::int,
          COALESCE((options->>'notify')::bool, false),
          pgboss.job_now(),
          pgboss.job_now()
        )
        ON CONFLICT DO NOTHING
        RETURNING created_on
      )
      SELECT created_on into queue_created_on from q;

      IF queue_created_on IS NULL OR options->>'partition' IS DISTINCT FROM 'true' THEN
        RETURN;
      END IF;

      EXECUTE format('CREATE TABLE pgboss.%I (LIKE pgboss.job INCLUDING DEFAULTS)', tablename);

      EXECUTE pgboss.job_table_format($cmd$ALTER TABLE pgboss.job ADD PRIMARY KEY (name, id)$cmd$, tablename);
      EXECUTE pgboss.job_table_format($cmd$ALTER TABLE pgboss.job ADD CONSTRAINT q_fkey FOREIGN KEY (name) REFERENCES pgboss.queue (name) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED$cmd$, tablename);
      EXECUTE pgboss.job_table_format($cmd$ALTER TABLE pgboss.job ADD CONSTRAINT dlq_fkey FOREIGN KEY (dead_letter) REFERENCES pgboss.queue (name) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED$cmd$, tablename);

      EXECUTE pgboss.job_table_format($cmd$CREATE INDEX job_i11 ON pgboss.job (name, priority DESC, created_on, start_after) WHERE state < 'active' AND NOT blocked$cmd$, tablename);
      EXECUTE pgboss.job_table_format($cmd$CREATE UNIQUE INDEX job_i4 ON pgboss.job (name, singleton_on, COALESCE(singleton_key, '')) WHERE state <> 'cancelled' AND singleton_on IS NOT NULL$cmd$, tablename);
      EXECUTE pgboss.job_table_format($cmd$CREATE INDEX job_i7 ON pgboss.job (name, group_id) WHERE state = 'active' AND group_id IS NOT NULL$cmd$, tablename);
      EXECUTE pgboss.job_table_format($cmd$CREATE INDEX job_i9 ON pgboss.job (name, id) WHERE blocking AND state = 'completed'$cmd$, tablename);
      EXECUTE pgboss.job_table_format($cmd$CREATE INDEX job_i12 ON pgboss.job (source_root_id) WHERE source_root_id IS NOT NULL$cmd$, tablename);
      EXECUTE pgboss.job_table_format($cmd$CREATE UNIQUE INDEX job_i13 ON pgboss.job (name, singleton_key) WHERE state = 'created' AND upsert_by_key$cmd$, tablename);
      EXECUTE pgboss.job_table_format($cmd$CREATE INDEX job_i14 ON pgboss.job (name, state, blocked, start_after) WHERE state IN ('created', 'retry', 'active', 'failed')$cmd$, tablename);
      EXECUTE pgboss.job_table_format($cmd$CREATE INDEX job_i15 ON pgboss.job (name, created_on)$cmd$, tablename);
      EXECUTE pgboss.job_table_format($cmd$CREATE INDEX job_i16 ON pgboss.job (name, completed_on) WHERE completed_on IS NOT NULL$cmd$, tablename);
      EXECUTE pgboss.job_table_format($cmd$CREATE INDEX job_i17 ON pgboss.job (name, singleton_key, created_on) WHERE state < 'active' AND singleton_key IS NOT NULL$cmd$, tablename);

      IF options->>'policy' = 'short' THEN
        EXECUTE pgboss.job_table_format($cmd$CREATE UNIQUE INDEX job_i1 ON pgboss.job (name, COALESCE(singleton_key, '')) WHERE state = 'created' AND policy = 'short'$cmd$, tablename);
      ELSIF options->>'policy' = 'singleton' THEN
        EXECUTE pgboss.job_table_format($cmd$CREATE UNIQUE INDEX job_i2 ON pgboss.job (name, COALESCE(singleton_key, '')) WHERE state = 'active' AND policy = 'singleton'$cmd$, tablename);
      ELSIF options->>'policy' = 'stately' THEN
        EXECUTE pgboss.job_table_format($cmd$CREATE UNIQUE INDEX job_i3 ON pgboss.job (name, state, COALESCE(singleton_key, '')) WHERE state <= 'active' AND policy = 'stately'$cmd$, tablename);
      ELSIF options->>'policy' = 'exclusive' THEN
        EXECUTE pgboss.job_table_format($cmd$CREATE UNIQUE INDEX job_i6 ON pgboss.job (name, COALESCE(singleton_key, '')) WHERE state <= 'active' AND policy = 'exclusive'$cmd$, tablename);
      ELSIF options->>'policy' = 'key_strict_fifo' THEN
        EXECUTE pgboss.job_table_format($cmd$CREATE UNIQUE INDEX job_i8 ON pgboss.job (name, singleton_key) WHERE state IN ('active', 'retry', 'failed') AND policy = 'key_strict_fifo'$cmd$, tablename);
        EXECUTE pgboss.job_table_format($cmd$CREATE INDEX job_i10 ON pgboss.job (name, singleton_key, state DESC, created_on, id) INCLUDE (start_after) WHERE state < 'active' AND NOT blocked AND policy = 'key_strict_fifo'$cmd$, tablename);
        EXECUTE pgboss.job_table_format($cmd$ALTER TABLE pgboss.job ADD CONSTRAINT job_key_strict_fifo_singleton_key_check CHECK (NOT (policy = 'key_strict_fifo' AND singleton_key IS NULL))$cmd$, tablename);
      END IF;

      EXECUTE format('ALTER TABLE pgboss.%I ADD CONSTRAINT cjc CHECK (name=%L)', tablename, queue_name);
      EXECUTE format('ALTER TABLE pgboss.job ATTACH PARTITION pgboss.%I FOR VALUES IN (%L)', tablename, queue_name);
    END;
    $_$;


CREATE FUNCTION pgboss.delete_queue(queue_name text) RETURNS void
    LANGUAGE plpgsql
    AS $$
    DECLARE
      v_table varchar;
      v_partition bool;
    BEGIN
      
      SELECT table_name, partition
      FROM pgboss.queue
      WHERE name = queue_name
      INTO v_table, v_partition;

      IF v_partition THEN
        EXECUTE format('DROP TABLE IF EXISTS pgboss.%I', v_table);
      ELSE
        EXECUTE format('DELETE FROM pgboss.%I WHERE name = %L', v_table, queue_name);
      END IF;
    
      DELETE FROM pgboss.queue WHERE name = queue_name;
    END;
    $$;


CREATE FUNCTION pgboss.job_now() RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    AS $$
      SELECT pg_catalog.now();
    $$;


CREATE FUNCTION pgboss.job_table_format(command text, table_name text) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $_$
      SELECT format(
        regexp_replace(
          regexp_replace(command, '\.job\y', '.%1$I', 'g'),
          '\yjob_i(\d+)', '%1$s_i\1', 'g'
        ),
        table_name
      );
    $_$;


CREATE FUNCTION pgboss.job_table_run(command text, tbl_name text DEFAULT NULL::text, queue_name text DEFAULT NULL::text) RETURNS void
    LANGUAGE plpgsql
    AS $$
    DECLARE
      tbl RECORD;
    BEGIN
      IF queue_name IS NOT NULL THEN
        SELECT table_name INTO tbl_name FROM pgboss.queue WHERE name = queue_name;
      END IF;

      IF tbl_name IS NOT NULL THEN
        EXECUTE pgboss.job_table_format(command, tbl_name);
        RETURN;
      END IF;

      EXECUTE pgboss.job_table_format(command, 'job_common');

      FOR tbl IN SELECT table_name FROM pgboss.queue WHERE partition = true
      LOOP
        EXECUTE pgboss.job_table_format(command, tbl.table_name);
      END LOOP;
    END;
    $$;


CREATE FUNCTION pgboss.job_table_run_async(command_name text, version integer, command text, tbl_name text DEFAULT NULL::text, queue_name text DEFAULT NULL::text) RETURNS void
    LANGUAGE plpgsql
    AS $$
    BEGIN
      IF queue_name IS NOT NULL THEN
        SELECT table_name INTO tbl_name FROM pgboss.queue WHERE name = queue_name;
      END IF;

      IF tbl_name IS NOT NULL THEN
        INSERT INTO pgboss.bam (name, version, status, queue, table_name, command)
        VALUES (
          command_name,
          version,
          'pending',
          queue_name,
          tbl_name,
          pgboss.job_table_format(command, tbl_name)
        );
        RETURN;
      END IF;

      INSERT INTO pgboss.bam (name, version, status, queue, table_name, command)
      SELECT
        command_name,
        version,
        'pending',
        NULL,
        'job_common',
        pgboss.job_table_format(command, 'job_common')
      UNION ALL
      SELECT
        command_name,
        version,
        'pending',
        queue.name,
        queue.table_name,
        pgboss.job_table_format(command, queue.table_name)
      FROM pgboss.queue
      WHERE partition = true;
    END;
    $$;


SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE fanpost.archive_binding (
    only_row boolean DEFAULT true NOT NULL,
    mark uuid NOT NULL,
    adopted_at timestamp(3) with time zone,
    CONSTRAINT archive_binding_only_row_check CHECK (only_row)
);


CREATE TABLE fanpost.postbacks (
    id uuid NOT NULL,
    event_id uuid NOT NULL,
    received_at timestamp(3) with time zone NOT NULL,
    brand text NOT NULL,
    source text NOT NULL,
    watcher text NOT NULL,
    rule text NOT NULL,
    request text NOT NULL,
    terms text,
    key text,
    expires_at timestamp(3) with time zone,
    provider_id text,
    replay_of uuid,
    status text DEFAULT 'pending'::text NOT NULL,
    reason text,
    attempts jsonb DEFAULT '[]'::jsonb NOT NULL,
    created_at timestamp(3) with time zone DEFAULT now() NOT NULL,
    due_at timestamp(3) with time zone DEFAULT now(),
    lease_token uuid,
    lease_until timestamp(3) with time zone,
    finished_at timestamp(3) with time zone,
    version integer DEFAULT 1 NOT NULL,
    job_id uuid,
    archived_version integer DEFAULT 0 NOT NULL,
    archived_at timestamp(3) with time zone,
    CONSTRAINT postbacks_status_check CHECK ((status = ANY (ARRAY['pending'::text, 'sending'::text, 'delivered'::text, 'failed'::text, 'cancelled'::text, 'expired'::text, 'superseded'::text])))
)
WITH (fillfactor='50', autovacuum_vacuum_scale_factor='0.05', autovacuum_vacuum_cost_delay='1');


CREATE VIEW fanpost.attempts AS
 SELECT postbacks.id AS postback_id,
    postbacks.watcher,
    (element.number)::integer AS number,
    attempt.started_at,
    attempt.outcome,
    attempt.status_code,
    attempt.response,
    attempt.error,
    attempt.message,
    attempt.duration_ms
   FROM fanpost.postbacks,
    LATERAL jsonb_array_elements(postbacks.attempts) WITH ORDINALITY element(stored, number),
    LATERAL jsonb_to_record(element.stored) attempt(started_at timestamp with time zone, outcome text, status_code integer, response text, error text, message text, duration_ms integer);


CREATE TABLE fanpost.counters (
    key text NOT NULL COLLATE pg_catalog."C",
    used numeric DEFAULT 0 NOT NULL,
    expires_at timestamp(3) with time zone
)
WITH (fillfactor='70');


CREATE TABLE fanpost.events (
    id uuid NOT NULL,
    received_at timestamp(3) with time zone NOT NULL,
    platform text NOT NULL,
    brand text NOT NULL,
    source text,
    status text NOT NULL,
    reason text,
    message text,
    original_id uuid,
    type text,
    schema_version text,
    method text NOT NULL,
    query text NOT NULL,
    ip text NOT NULL,
    headers text NOT NULL,
    payload text NOT NULL,
    body bytea,
    settings_at timestamp(3) with time zone NOT NULL,
    decisions json,
    finished_at timestamp(3) with time zone,
    version integer DEFAULT 1 NOT NULL,
    job_id uuid,
    archived_version integer DEFAULT 0 NOT NULL,
    archived_at timestamp(3) with time zone,
    CONSTRAINT events_status_check CHECK ((status = ANY (ARRAY['accepted'::text, 'duplicate'::text, 'rejected'::text])))
)
WITH (fillfactor='45', autovacuum_vacuum_scale_factor='0.05', autovacuum_vacuum_cost_delay='1');


CREATE VIEW fanpost.decisions AS
 SELECT events.id AS event_id,
    decision.watcher,
    decision.rule,
    decision.outcome,
    decision.reason,
    decision.message,
    decision.postback
   FROM fanpost.events,
    LATERAL json_to_recordset(events.decisions) decision(watcher text, rule text, outcome text, reason text, message text, postback uuid);


CREATE TABLE fanpost.duplicate_keys (
    key uuid NOT NULL,
    event_id uuid NOT NULL,
    accepted_at timestamp(3) with time zone NOT NULL,
    expires_at timestamp(3) with time zone NOT NULL
);


CREATE VIEW fanpost.event_records AS
 SELECT events.id,
    events.version,
    events.received_at,
    events.platform,
    events.brand,
    events.source,
    events.status,
    events.reason,
    events.message,
    events.original_id,
    events.type,
    events.schema_version,
    events.method,
    events.query,
    events.ip,
    events.headers,
    events.payload,
    translate(encode(events.body, 'base64'::text), '
'::text, ''::text) AS body_base64,
    COALESCE((events.decisions)::text, '[]'::text) AS decisions,
    events.finished_at
   FROM fanpost.events;


CREATE TABLE fanpost.key_sends (
    key text NOT NULL,
    postback_id uuid NOT NULL,
    event_id uuid NOT NULL,
    rule text NOT NULL,
    revived boolean NOT NULL,
    expires_at timestamp(3) with time zone NOT NULL
);


CREATE TABLE fanpost.key_states (
    key text NOT NULL,
    state jsonb DEFAULT '{"rules": []}'::jsonb NOT NULL,
    expires_at timestamp(3) with time zone NOT NULL
)
WITH (fillfactor='70');


CREATE TABLE fanpost.migrations (
    name text NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE fanpost.operations (
    id uuid NOT NULL,
    kind text NOT NULL,
    selection jsonb NOT NULL,
    caller text NOT NULL,
    idempotency_key text,
    status text DEFAULT 'running'::text NOT NULL,
    found integer NOT NULL,
    count integer NOT NULL,
    done integer DEFAULT 0 NOT NULL,
    skipped jsonb DEFAULT '{}'::jsonb NOT NULL,
    cursor uuid,
    error text,
    job_id uuid,
    created_at timestamp(3) with time zone NOT NULL,
    finished_at timestamp(3) with time zone,
    CONSTRAINT operations_kind_check CHECK ((kind = ANY (ARRAY['replay'::text, 'cancel'::text, 'reroute'::text]))),
    CONSTRAINT operations_status_check CHECK ((status = ANY (ARRAY['running'::text, 'done'::text, 'cancelled'::text])))
);


CREATE VIEW fanpost.postback_records AS
 SELECT postbacks.id,
    postbacks.version,
    postbacks.event_id,
    postbacks.received_at,
    postbacks.brand,
    postbacks.source,
    postbacks.watcher,
    postbacks.rule,
    postbacks.request,
    postbacks.terms,
    postbacks.provider_id,
    postbacks.replay_of,
    postbacks.status,
    postbacks.reason,
    (postbacks.attempts)::text AS attempts,
    postbacks.created_at,
    postbacks.due_at,
    postbacks.finished_at
   FROM fanpost.postbacks;


CREATE TABLE fanpost.rate_windows (
    key text NOT NULL,
    state jsonb DEFAULT '{"sends": []}'::jsonb NOT NULL,
    expires_at timestamp(3) with time zone NOT NULL
)
WITH (fillfactor='70');


CREATE TABLE fanpost.receipt_facts (
    key text NOT NULL,
    expires_at timestamp(3) with time zone NOT NULL
);


CREATE TABLE fanpost.receipts (
    id uuid NOT NULL,
    reported_at timestamp(3) with time zone NOT NULL,
    status text NOT NULL,
    permanent boolean NOT NULL,
    named_postback uuid,
    named_provider_id text,
    watchers text[],
    result text,
    postback_id uuid,
    event_id uuid,
    received_at timestamp(3) with time zone NOT NULL,
    brand text,
    source text,
    watcher text,
    finished_at timestamp(3) with time zone,
    version integer DEFAULT 1 NOT NULL,
    job_id uuid,
    archived_version integer DEFAULT 0 NOT NULL,
    archived_at timestamp(3) with time zone,
    CONSTRAINT receipts_result_check CHECK ((result = ANY (ARRAY['matched'::text, 'repeated'::text, 'unmatched'::text]))),
    CONSTRAINT receipts_status_check CHECK ((status = ANY (ARRAY['received'::text, 'bounced'::text, 'complained'::text])))
)
WITH (fillfactor='50');


CREATE VIEW fanpost.receipt_records AS
 SELECT receipts.id,
    receipts.version,
    receipts.reported_at,
    receipts.status,
    receipts.permanent,
    receipts.named_postback,
    receipts.named_provider_id,
    receipts.result,
    receipts.postback_id,
    receipts.event_id,
    receipts.received_at,
    receipts.brand,
    receipts.source,
    receipts.watcher,
    receipts.finished_at
   FROM fanpost.receipts;


CREATE TABLE fanpost.replays (
    original_id uuid NOT NULL,
    replay_id uuid NOT NULL,
    operation_id uuid NOT NULL,
    replayed_at timestamp(3) with time zone DEFAULT now() NOT NULL,
    watcher text NOT NULL,
    status text NOT NULL,
    cause text,
    created_at timestamp(3) with time zone NOT NULL,
    received_at timestamp(3) with time zone NOT NULL
);


CREATE TABLE fanpost.reroutes (
    event_id uuid NOT NULL,
    version integer NOT NULL,
    received_at timestamp(3) with time zone NOT NULL
);


CREATE TABLE fanpost.sessions (
    digest text NOT NULL,
    token_hash text,
    expires_at timestamp with time zone NOT NULL
);


CREATE TABLE fanpost.source_activity (
    source text NOT NULL,
    last_accepted_at timestamp(3) with time zone NOT NULL
)
WITH (fillfactor='50');


CREATE TABLE fanpost.source_readers (
    source text NOT NULL,
    checked_at timestamp(3) with time zone NOT NULL,
    error text,
    oldest_row_seconds double precision,
    slot_lag_bytes double precision
)
WITH (fillfactor='50');


CREATE VIEW fanpost.stranded_rows AS
 SELECT find_stranded_rows.kind,
    find_stranded_rows.id,
    find_stranded_rows.job_id,
    find_stranded_rows.watcher,
    find_stranded_rows.finished_at,
    find_stranded_rows.not_before
   FROM fanpost.find_stranded_rows() find_stranded_rows(kind, id, job_id, watcher, finished_at, not_before);


CREATE TABLE fanpost.watcher_states (
    watcher text NOT NULL,
    paused_at timestamp(3) with time zone,
    pause_cause text,
    held_until timestamp with time zone,
    failures integer DEFAULT 0 NOT NULL,
    breaker_opened_at timestamp with time zone,
    next_probe_at timestamp with time zone,
    rate_free_at timestamp with time zone
)
WITH (fillfactor='50');


CREATE TABLE pgboss.job (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    priority integer DEFAULT 0 NOT NULL,
    data jsonb,
    state pgboss.job_state DEFAULT 'created'::pgboss.job_state NOT NULL,
    retry_limit integer DEFAULT 2 NOT NULL,
    retry_count integer DEFAULT 0 NOT NULL,
    retry_delay integer DEFAULT 0 NOT NULL,
    retry_backoff boolean DEFAULT false NOT NULL,
    retry_delay_max integer,
    expire_seconds integer DEFAULT 900 NOT NULL,
    deletion_seconds integer DEFAULT 604800 NOT NULL,
    singleton_key text,
    singleton_on timestamp without time zone,
    group_id text,
    group_tier text,
    start_after timestamp with time zone DEFAULT now() NOT NULL,
    created_on timestamp with time zone DEFAULT now() NOT NULL,
    started_on timestamp with time zone,
    completed_on timestamp with time zone,
    keep_until timestamp with time zone DEFAULT (now() + '336:00:00'::interval) NOT NULL,
    output jsonb,
    dead_letter text,
    policy text,
    heartbeat_on timestamp with time zone,
    heartbeat_seconds integer,
    blocked boolean DEFAULT false NOT NULL,
    blocking boolean DEFAULT false NOT NULL,
    pending_dependencies integer DEFAULT 0 NOT NULL,
    source_name text,
    source_id uuid,
    source_created_on timestamp with time zone,
    source_retry_count integer,
    source_output jsonb,
    source_root_id uuid,
    trace_context jsonb,
    upsert_by_key boolean
)
PARTITION BY LIST (name);


CREATE VIEW fanpost.stuck_jobs AS
 SELECT job.name AS queue,
    job.id AS job_id,
    job.state,
    job.retry_count,
    job.created_on,
    job.start_after,
    (job.output ->> 'message'::text) AS error,
    COALESCE(events.id, postbacks.event_id) AS event_id,
    postbacks.id AS postback_id,
    postbacks.watcher,
    COALESCE(events.status, postbacks.status) AS status,
    watcher_states.pause_cause
   FROM ((((pgboss.job
     LEFT JOIN LATERAL jsonb_path_query(job.data, 'strict $.**?(@ like_regex "^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$")'::jsonpath) member(id) ON (true))
     LEFT JOIN fanpost.events ON ((events.id = ((member.id #>> '{}'::text[]))::uuid)))
     LEFT JOIN fanpost.postbacks ON ((postbacks.id = ((member.id #>> '{}'::text[]))::uuid)))
     LEFT JOIN fanpost.watcher_states ON ((watcher_states.watcher = postbacks.watcher)))
  WHERE (((job.name = ANY (ARRAY['fanout'::text, 'delivery'::text, 'archive'::text])) OR starts_with(job.name, 'delivery/'::text)) AND (job.state <> 'completed'::pgboss.job_state) AND ((job.state = ANY (ARRAY['retry'::pgboss.job_state, 'failed'::pgboss.job_state, 'cancelled'::pgboss.job_state])) OR (job.retry_count > 0) OR (job.start_after < (now() - '00:01:00'::interval))));


CREATE TABLE fanpost.suppressions (
    address text NOT NULL,
    id uuid NOT NULL,
    cause text NOT NULL,
    watcher text NOT NULL,
    event_id uuid NOT NULL,
    created_at timestamp(3) with time zone DEFAULT now() NOT NULL,
    CONSTRAINT suppressions_cause_check CHECK ((cause = ANY (ARRAY['bounced'::text, 'complained'::text])))
);


CREATE TABLE fanpost.upkeep_runs (
    task text NOT NULL,
    ran_at timestamp(3) with time zone NOT NULL,
    report jsonb DEFAULT '{}'::jsonb NOT NULL,
    discrepancy_at timestamp(3) with time zone
);


CREATE TABLE fanpost_admin.activity (
    id uuid NOT NULL,
    at timestamp with time zone NOT NULL,
    caller text NOT NULL,
    address text NOT NULL,
    area text NOT NULL,
    summary text NOT NULL
);


CREATE TABLE fanpost_admin.generated_keys (
    id uuid NOT NULL,
    hash text NOT NULL,
    created_at timestamp(3) with time zone DEFAULT now() NOT NULL,
    created_by text NOT NULL
);


CREATE TABLE fanpost_admin.migrations (
    name text NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE fanpost_admin.revisions (
    number integer NOT NULL,
    applied_at timestamp with time zone NOT NULL,
    author text NOT NULL,
    document text NOT NULL,
    changes text NOT NULL,
    restores integer
);


CREATE TABLE fanpost_admin.secrets (
    owner text NOT NULL,
    name text NOT NULL,
    sealed text NOT NULL
);


CREATE TABLE fanpost_admin.source_keys (
    owner text NOT NULL,
    hash text NOT NULL
);


CREATE TABLE fanpost_admin.start_file (
    only_row boolean DEFAULT true NOT NULL,
    digest text NOT NULL,
    CONSTRAINT start_file_only_row_check CHECK (only_row)
);


CREATE TABLE fanpost_admin.tokens (
    name text NOT NULL,
    access text NOT NULL,
    hash text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    created_by text NOT NULL,
    last_used_at timestamp with time zone,
    CONSTRAINT tokens_access_check CHECK ((access = ANY (ARRAY['read'::text, 'full'::text])))
);


CREATE TABLE pgboss.bam (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    version integer NOT NULL,
    status text DEFAULT 'pending'::text NOT NULL,
    queue text,
    table_name text NOT NULL,
    command text NOT NULL,
    error text,
    created_on timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    started_on timestamp with time zone,
    completed_on timestamp with time zone
);


CREATE TABLE pgboss.instance (
    id uuid NOT NULL,
    name text,
    host text NOT NULL,
    pid integer NOT NULL,
    version text NOT NULL,
    node_version text NOT NULL,
    application_name text,
    heartbeat_seconds integer NOT NULL,
    supervise boolean NOT NULL,
    schedule boolean NOT NULL,
    migrate boolean NOT NULL,
    persist_queue_stats boolean NOT NULL,
    persist_warnings boolean NOT NULL,
    pool_max integer,
    pool_total integer,
    pool_idle integer,
    pool_waiting integer,
    workers jsonb DEFAULT '[]'::jsonb NOT NULL,
    metrics jsonb,
    config jsonb DEFAULT '{}'::jsonb NOT NULL,
    crash_restarts integer DEFAULT 0 NOT NULL,
    crash_restarts_since timestamp with time zone,
    started_on timestamp with time zone DEFAULT now() NOT NULL,
    heartbeat_on timestamp with time zone DEFAULT now() NOT NULL,
    stopped_on timestamp with time zone
);


CREATE TABLE pgboss.job_common (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    priority integer DEFAULT 0 NOT NULL,
    data jsonb,
    state pgboss.job_state DEFAULT 'created'::pgboss.job_state NOT NULL,
    retry_limit integer DEFAULT 2 NOT NULL,
    retry_count integer DEFAULT 0 NOT NULL,
    retry_delay integer DEFAULT 0 NOT NULL,
    retry_backoff boolean DEFAULT false NOT NULL,
    retry_delay_max integer,
    expire_seconds integer DEFAULT 900 NOT NULL,
    deletion_seconds integer DEFAULT 604800 NOT NULL,
    singleton_key text,
    singleton_on timestamp without time zone,
    group_id text,
    group_tier text,
    start_after timestamp with time zone DEFAULT now() NOT NULL,
    created_on timestamp with time zone DEFAULT now() NOT NULL,
    started_on timestamp with time zone,
    completed_on timestamp with time zone,
    keep_until timestamp with time zone DEFAULT (now() + '336:00:00'::interval) NOT NULL,
    output jsonb,
    dead_letter text,
    policy text,
    heartbeat_on timestamp with time zone,
    heartbeat_seconds integer,
    blocked boolean DEFAULT false NOT NULL,
    blocking boolean DEFAULT false NOT NULL,
    pending_dependencies integer DEFAULT 0 NOT NULL,
    source_name text,
    source_id uuid,
    source_created_on timestamp with time zone,
    source_retry_count integer,
    source_output jsonb,
    source_root_id uuid,
    trace_context jsonb,
    upsert_by_key boolean,
    CONSTRAINT job_key_strict_fifo_singleton_key_check CHECK ((NOT ((policy = 'key_strict_fifo'::text) AND (singleton_key IS NULL))))
);


CREATE TABLE pgboss.job_dependency (
    child_name text NOT NULL,
    child_id uuid NOT NULL,
    parent_name text NOT NULL,
    parent_id uuid NOT NULL
);


CREATE TABLE pgboss.queue (
    name text NOT NULL,
    policy text NOT NULL,
    retry_limit integer NOT NULL,
    retry_delay integer NOT NULL,
    retry_backoff boolean NOT NULL,
    retry_delay_max integer,
    expire_seconds integer NOT NULL,
    retention_seconds integer NOT NULL,
    deletion_seconds integer NOT NULL,
    dead_letter text,
    partition boolean NOT NULL,
    table_name text NOT NULL,
    deferred_count integer DEFAULT 0 NOT NULL,
    blocked_count integer DEFAULT 0 NOT NULL,
    queued_count integer DEFAULT 0 NOT NULL,
    ready_count integer DEFAULT 0 NOT NULL,
    warning_queued integer DEFAULT 0 NOT NULL,
    active_count integer DEFAULT 0 NOT NULL,
    failed_count integer DEFAULT 0 NOT NULL,
    total_count integer DEFAULT 0 NOT NULL,
    retained_count integer,
    retained_on timestamp with time zone,
    created_delta integer DEFAULT 0 NOT NULL,
    completed_delta integer DEFAULT 0 NOT NULL,
    failed_delta integer DEFAULT 0 NOT NULL,
    delta_on timestamp with time zone,
    delta_seconds integer,
    wait_bins integer[],
    run_bins integer[],
    ready_oldest_seconds integer,
    ready_history integer[] DEFAULT '{}'::integer[] NOT NULL,
    heartbeat_seconds integer,
    notify boolean DEFAULT false NOT NULL,
    paused_on timestamp with time zone,
    singletons_active text[],
    monitor_claim_on timestamp with time zone,
    monitor_on timestamp with time zone,
    maintain_on timestamp with time zone,
    created_on timestamp with time zone DEFAULT now() NOT NULL,
    updated_on timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT queue_check CHECK ((dead_letter IS DISTINCT FROM name))
);


CREATE TABLE pgboss.queue_stats (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    deferred_count integer DEFAULT 0 NOT NULL,
    queued_count integer DEFAULT 0 NOT NULL,
    ready_count integer DEFAULT 0 NOT NULL,
    active_count integer DEFAULT 0 NOT NULL,
    failed_count integer DEFAULT 0 NOT NULL,
    total_count integer DEFAULT 0 NOT NULL,
    created_delta integer,
    completed_delta integer,
    failed_delta integer,
    delta_seconds integer,
    delta_on timestamp with time zone,
    wait_bins integer[],
    run_bins integer[],
    ready_oldest_seconds integer,
    captured_on timestamp with time zone DEFAULT now() NOT NULL
)
PARTITION BY RANGE (captured_on);


CREATE TABLE pgboss.queue_stats_20261226 (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    deferred_count integer DEFAULT 0 NOT NULL,
    queued_count integer DEFAULT 0 NOT NULL,
    ready_count integer DEFAULT 0 NOT NULL,
    active_count integer DEFAULT 0 NOT NULL,
    failed_count integer DEFAULT 0 NOT NULL,
    total_count integer DEFAULT 0 NOT NULL,
    created_delta integer,
    completed_delta integer,
    failed_delta integer,
    delta_seconds integer,
    delta_on timestamp with time zone,
    wait_bins integer[],
    run_bins integer[],
    ready_oldest_seconds integer,
    captured_on timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE pgboss.queue_stats_20261227 (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    deferred_count integer DEFAULT 0 NOT NULL,
    queued_count integer DEFAULT 0 NOT NULL,
    ready_count integer DEFAULT 0 NOT NULL,
    active_count integer DEFAULT 0 NOT NULL,
    failed_count integer DEFAULT 0 NOT NULL,
    total_count integer DEFAULT 0 NOT NULL,
    created_delta integer,
    completed_delta integer,
    failed_delta integer,
    delta_seconds integer,
    delta_on timestamp with time zone,
    wait_bins integer[],
    run_bins integer[],
    ready_oldest_seconds integer,
    captured_on timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE pgboss.schedule (
    name text NOT NULL,
    key text DEFAULT ''::text NOT NULL,
    kind text DEFAULT 'cron'::text NOT NULL,
    cron text NOT NULL,
    timezone text DEFAULT 'UTC'::text,
    data jsonb,
    options jsonb,
    created_on timestamp with time zone DEFAULT now() NOT NULL,
    updated_on timestamp with time zone DEFAULT now() NOT NULL,
    last_job_id uuid,
    sent_on timestamp with time zone,
    CONSTRAINT schedule_kind_check CHECK ((kind = ANY (ARRAY['cron'::text, 'rrule'::text])))
);


CREATE TABLE pgboss.subscription (
    event text NOT NULL,
    name text NOT NULL,
    created_on timestamp with time zone DEFAULT now() NOT NULL,
    updated_on timestamp with time zone DEFAULT now() NOT NULL
);


CREATE TABLE pgboss.version (
    version integer NOT NULL,
    cron_on timestamp with time zone,
    bam_on timestamp with time zone,
    flow_on timestamp with time zone,
    reindex_on timestamp with time zone,
    monitor_backoff_on timestamp with time zone
);


CREATE TABLE pgboss.warning (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    type text NOT NULL,
    message text NOT NULL,
    data jsonb,
    created_on timestamp with time zone DEFAULT now() NOT NULL
);


ALTER TABLE ONLY pgboss.job ATTACH PARTITION pgboss.job_common DEFAULT;


ALTER TABLE ONLY pgboss.queue_stats ATTACH PARTITION pgboss.queue_stats_20261226 FOR VALUES FROM ('2026-12-26 00:00:00+00') TO ('2026-12-27 00:00:00+00');


ALTER TABLE ONLY pgboss.queue_stats ATTACH PARTITION pgboss.queue_stats_20261227 FOR VALUES FROM ('2026-12-27 00:00:00+00') TO ('2026-12-28 00:00:00+00');


INSERT INTO fanpost.archive_binding VALUES (true, '697d5975-ce35-44a6-8d2a-83457196609e', NULL);


INSERT INTO fanpost.counters VALUES ('once:tracker/all:z7mwgCkUzX5SPvEjtQmspFD5l_KS3T0E0EcUjKhJ79E', 1, NULL);
INSERT INTO fanpost.counters VALUES ('once:tracker/all:mChVQ6taiji_wTMEGg2t98ZUxIIL0BIppo8YH3ZTrbg', 1, NULL);


INSERT INTO fanpost.duplicate_keys VALUES ('5822195e-bf46-6681-258f-22ba83a3af72', '01a2b227-c1d7-7000-89d2-500a814f1cb2', '2026-12-26 11:41:19.703+00', '2026-12-27 11:41:19.703+00');
INSERT INTO fanpost.duplicate_keys VALUES ('abb526e9-12ba-72c6-aae8-193e9634dec9', '01a2b227-c1ef-7000-9123-be975ba6cc50', '2026-12-26 11:41:19.727+00', '2026-12-27 11:41:19.727+00');
INSERT INTO fanpost.duplicate_keys VALUES ('7c8b5db8-82a8-066b-7d19-15011e546bee', '01a2b227-c204-7000-8ee3-886ddd8260db', '2026-12-26 11:41:19.748+00', '2026-12-27 11:41:19.748+00');
INSERT INTO fanpost.duplicate_keys VALUES ('cbf31037-7ba6-30e5-7c15-c97120866902', '01a2b227-c6af-7000-ad95-4dd92785076d', '2026-12-26 11:41:20.943+00', '2026-12-27 11:41:20.943+00');
INSERT INTO fanpost.duplicate_keys VALUES ('e33b16a2-bd82-7c57-b5e7-80b8cf0392fa', '01a2b227-c74d-7000-abc4-92a6d9607212', '2026-12-26 11:41:21.102+00', '2026-12-27 11:41:21.102+00');
INSERT INTO fanpost.duplicate_keys VALUES ('294f9113-3bd7-5ca1-5336-7a5cdd544e0b', '01a2b227-c755-7000-9aa2-ea1cdb48252d', '2026-12-26 11:41:21.109+00', '2026-12-27 11:41:21.109+00');
INSERT INTO fanpost.duplicate_keys VALUES ('cacbe931-85c1-5c25-9860-d293cdc3bcbb', '01a2b227-c760-7000-b108-9b2165c22fd5', '2026-12-26 11:41:21.12+00', '2026-12-27 11:41:21.12+00');
INSERT INTO fanpost.duplicate_keys VALUES ('371ed366-ebe3-7cc4-4003-a22d5ae15f7d', '01a2b227-c76e-7000-beb2-4a2b034812bc', '2026-12-26 11:41:21.134+00', '2026-12-27 11:41:21.134+00');
INSERT INTO fanpost.duplicate_keys VALUES ('716a37e5-4949-2dc9-6af9-739a3b5c96d5', '01a2b227-c780-7000-96ad-34df3e4a305e', '2026-12-26 11:41:21.152+00', '2026-12-27 11:41:21.152+00');
INSERT INTO fanpost.duplicate_keys VALUES ('71699650-9d76-dde5-6adf-5a91e5e626e6', '01a2b227-c7d5-7000-b886-84b2f9cf9dae', '2026-12-26 11:41:21.237+00', '2026-12-27 11:41:21.237+00');


INSERT INTO fanpost.events VALUES ('01a2b227-c6af-7000-ad95-4dd92785076d', '2026-12-26 11:41:20.943+00', 'shop', 'acme', 'shop-acme', 'accepted', NULL, NULL, NULL, NULL, NULL, 'POST', '', '127.0.0.1', '{"host":"127.0.0.1:32941","connection":"keep-alive","content-type":"application/json","accept":"*/*","accept-language":"*","sec-fetch-mode":"cors","user-agent":"node","accept-encoding":"gzip, deflate","content-length":"84"}', '{"click_id":"tracker-2","to":"tracker","sum":12.50,"n":9007199254740993,"user":"u2"}', NULL, '2026-12-26 11:41:19.473+00', '[{"watcher":"tracker","rule":"all","outcome":"matched","reason":"matched","postback":"01a2b227-c6c4-7000-9e3b-889402e57097"}]', '2026-12-26 11:41:20.976+00', 2, '01a2b227-c6d3-7000-bb3d-68aa7ca14fd3', 0, NULL);
INSERT INTO fanpost.events VALUES ('01a2b227-c74d-7000-abc4-92a6d9607212', '2026-12-26 11:41:21.102+00', 'shop', 'acme', 'shop-acme', 'accepted', NULL, NULL, NULL, NULL, NULL, 'POST', '', '127.0.0.1', '{"host":"127.0.0.1:32941","connection":"keep-alive","content-type":"application/json","accept":"*/*","accept-language":"*","sec-fetch-mode":"cors","user-agent":"node","accept-encoding":"gzip, deflate","content-length":"68"}', '{"click_id":"paused","to":"paused","sum":12.50,"n":9007199254740993}', NULL, '2026-12-26 11:41:19.473+00', '[{"watcher":"paused","rule":"all","outcome":"matched","reason":"matched","postback":"01a2b227-c759-7000-a79e-dc1aac541e68"}]', '2026-12-26 11:41:21.114+00', 2, '01a2b227-c75e-7000-8543-468f16ac6d03', 0, NULL);
INSERT INTO fanpost.events VALUES ('01a2b227-c755-7000-9aa2-ea1cdb48252d', '2026-12-26 11:41:21.109+00', 'shop', 'acme', 'shop-acme', 'accepted', NULL, NULL, NULL, NULL, NULL, 'POST', '', '127.0.0.1', '{"host":"127.0.0.1:32941","connection":"keep-alive","content-type":"application/json","accept":"*/*","accept-language":"*","sec-fetch-mode":"cors","user-agent":"node","accept-encoding":"gzip, deflate","content-length":"64"}', '{"click_id":"mail","to":"mail","sum":12.50,"n":9007199254740993}', NULL, '2026-12-26 11:41:19.473+00', '[{"watcher":"mail","rule":"all","outcome":"matched","reason":"matched","postback":"01a2b227-c767-7000-a9fd-9844e9902f7b"}]', '2026-12-26 11:41:21.128+00', 2, '01a2b227-c76c-7000-815d-c15dccf93545', 0, NULL);
INSERT INTO fanpost.events VALUES ('01a2b227-c760-7000-b108-9b2165c22fd5', '2026-12-26 11:41:21.12+00', 'shop', 'acme', 'shop-acme', 'accepted', NULL, NULL, NULL, NULL, NULL, 'POST', '', '127.0.0.1', '{"host":"127.0.0.1:32941","connection":"keep-alive","content-type":"application/json","accept":"*/*","accept-language":"*","sec-fetch-mode":"cors","user-agent":"node","accept-encoding":"gzip, deflate","content-length":"70"}', '{"click_id":"delayed","to":"delayed","sum":12.50,"n":9007199254740993}', NULL, '2026-12-26 11:41:19.473+00', '[{"watcher":"delayed","rule":"all","outcome":"matched","reason":"matched","postback":"01a2b227-c776-7000-ab45-855461d46927"}]', '2026-12-26 11:41:21.157+00', 2, '01a2b227-c786-7002-b5b7-7c3859fdc28a', 0, NULL);
INSERT INTO fanpost.events VALUES ('01a2b227-c76e-7000-beb2-4a2b034812bc', '2026-12-26 11:41:21.134+00', 'shop', 'acme', 'shop-acme', 'accepted', NULL, NULL, NULL, NULL, NULL, 'POST', '', '127.0.0.1', '{"host":"127.0.0.1:32941","connection":"keep-alive","content-type":"application/json","accept":"*/*","accept-language":"*","sec-fetch-mode":"cors","user-agent":"node","accept-encoding":"gzip, deflate","content-length":"70"}', '{"click_id":"failing","to":"failing","sum":12.50,"n":9007199254740993}', NULL, '2026-12-26 11:41:19.473+00', '[{"watcher":"failing","rule":"all","outcome":"matched","reason":"matched","postback":"01a2b227-c794-7000-aa4f-207856a50c0d"}]', '2026-12-26 11:41:21.173+00', 2, '01a2b227-c797-7000-9249-4d6d1647267b', 0, NULL);
INSERT INTO fanpost.events VALUES ('01a2b227-c780-7000-96ad-34df3e4a305e', '2026-12-26 11:41:21.152+00', 'shop', 'acme', 'shop-acme', 'accepted', NULL, NULL, NULL, NULL, NULL, 'POST', '', '127.0.0.1', '{"host":"127.0.0.1:32941","connection":"keep-alive","content-type":"application/json","accept":"*/*","accept-language":"*","sec-fetch-mode":"cors","user-agent":"node","accept-encoding":"gzip, deflate","content-length":"70"}', '{"click_id":"hanging","to":"hanging","sum":12.50,"n":9007199254740993}', NULL, '2026-12-26 11:41:19.473+00', '[{"watcher":"hanging","rule":"all","outcome":"matched","reason":"matched","postback":"01a2b227-c794-7001-9a44-088cf9f4a38c"}]', '2026-12-26 11:41:21.173+00', 2, '01a2b227-c797-7000-9249-4d6d1647267b', 0, NULL);
INSERT INTO fanpost.events VALUES ('01a2b227-c7d5-7000-b886-84b2f9cf9dae', '2026-12-26 11:41:21.237+00', 'shop', 'acme', 'shop-acme', 'accepted', NULL, NULL, NULL, NULL, NULL, 'POST', '', '127.0.0.1', '{"host":"127.0.0.1:32941","connection":"keep-alive","content-type":"application/json","accept":"*/*","accept-language":"*","sec-fetch-mode":"cors","user-agent":"node","accept-encoding":"gzip, deflate","content-length":"84"}', '{"click_id":"tracker-3","to":"tracker","sum":12.50,"n":9007199254740993,"user":"u3"}', NULL, '2026-12-26 11:41:19.473+00', NULL, NULL, 1, '01a2b227-c7d6-7000-a725-33f32c824e48', 0, NULL);


INSERT INTO fanpost.key_sends VALUES ('cBW39Ybzc0RFfwBAIltiH5', '01a2b227-c22f-7001-96d8-ce116f1b5199', '01a2b227-c204-7000-8ee3-886ddd8260db', 'all', false, '2027-01-25 11:41:19.903+00');


INSERT INTO fanpost.key_states VALUES ('cBW39Ybzc0RFfwBAIltiH5', '{"rules": [], "version": "2"}', '2027-01-25 11:41:19.8+00');


INSERT INTO fanpost.migrations VALUES ('001_pipeline.sql', '2026-12-26 11:41:19.10061+00');
INSERT INTO fanpost.migrations VALUES ('002_notifications.sql', '2026-12-26 11:41:19.10061+00');
INSERT INTO fanpost.migrations VALUES ('003_upkeep.sql', '2026-12-26 11:41:19.10061+00');
INSERT INTO fanpost.migrations VALUES ('004_operations.sql', '2026-12-26 11:41:19.10061+00');
INSERT INTO fanpost.migrations VALUES ('005_sessions.sql', '2026-12-26 11:41:19.10061+00');


INSERT INTO fanpost.postbacks VALUES ('01a2b227-c6c4-7000-9e3b-889402e57097', '01a2b227-c6af-7000-ad95-4dd92785076d', '2026-12-26 11:41:20.943+00', 'acme', 'shop-acme', 'tracker', 'all', '{"v":1,"method":"POST","url":[{"secret":"url","escape":"none"},"/tracker"],"headers":{"authorization":["Bearer ",{"secret":"token","escape":"header"}],"content-type":"application/json"},"body":"{\"sum\":12.50,\"n\":9007199254740993}"}', '{"address":"u2@example.com"}', NULL, NULL, NULL, NULL, 'delivered', NULL, '[{"outcome": "delivered", "response": "status 200", "started_at": "2026-12-26T11:41:20.99+00:00", "duration_ms": 4, "status_code": 200}]', '2026-12-26 11:41:20.976+00', NULL, NULL, NULL, '2026-12-26 11:41:20.996+00', 3, '01a2b227-c6e4-7000-a4f6-6aa73ea9b208', 0, NULL);
INSERT INTO fanpost.postbacks VALUES ('01a2b227-c759-7000-a79e-dc1aac541e68', '01a2b227-c74d-7000-abc4-92a6d9607212', '2026-12-26 11:41:21.102+00', 'acme', 'shop-acme', 'paused', 'all', '{"v":1,"method":"POST","url":[{"secret":"url","escape":"none"},"/paused"],"headers":{"authorization":["Bearer ",{"secret":"token","escape":"header"}],"content-type":"application/json"},"body":"{\"sum\":12.50,\"n\":9007199254740993}"}', '{"rates":[{"name":"paused/all","group":""}]}', NULL, NULL, NULL, NULL, 'pending', NULL, '[]', '2026-12-26 11:41:21.114+00', '2026-12-26 11:41:21.16+00', NULL, NULL, NULL, 2, '01a2b227-c788-7000-812f-8bbf4ec7047f', 0, NULL);
INSERT INTO fanpost.postbacks VALUES ('01a2b227-c776-7000-ab45-855461d46927', '01a2b227-c760-7000-b108-9b2165c22fd5', '2026-12-26 11:41:21.12+00', 'acme', 'shop-acme', 'delayed', 'all', '{"v":1,"method":"POST","url":[{"secret":"url","escape":"none"},"/delayed"],"headers":{"authorization":["Bearer ",{"secret":"token","escape":"header"}],"content-type":"application/json"},"body":"{\"sum\":12.50,\"n\":9007199254740993}"}', '{"not_before":"2026-12-26T11:41:36.120Z"}', NULL, NULL, NULL, NULL, 'pending', 'delay', '[]', '2026-12-26 11:41:21.157+00', '2026-12-26 11:41:36.157+00', NULL, NULL, NULL, 1, '01a2b227-c787-7000-98c0-ca48360c6531', 0, NULL);
INSERT INTO fanpost.postbacks VALUES ('01a2b227-c794-7001-9a44-088cf9f4a38c', '01a2b227-c780-7000-96ad-34df3e4a305e', '2026-12-26 11:41:21.152+00', 'acme', 'shop-acme', 'hanging', 'all', '{"v":1,"method":"POST","url":[{"secret":"url","escape":"none"},"/hanging"],"headers":{"authorization":["Bearer ",{"secret":"token","escape":"header"}],"content-type":"application/json"},"body":"{\"sum\":12.50,\"n\":9007199254740993}"}', NULL, NULL, NULL, NULL, NULL, 'sending', NULL, '[{"outcome": "unknown", "started_at": "2026-12-26T11:41:21.179+00:00"}]', '2026-12-26 11:41:21.173+00', '2026-12-26 11:41:21.173+00', '01910ee1-87c6-495c-a4c8-59a926b2e3e2', '2026-12-26 11:41:46.18+00', NULL, 2, '01a2b227-c797-7001-a772-5314b336ea6e', 0, NULL);
INSERT INTO fanpost.postbacks VALUES ('01a2b227-c794-7000-aa4f-207856a50c0d', '01a2b227-c76e-7000-beb2-4a2b034812bc', '2026-12-26 11:41:21.134+00', 'acme', 'shop-acme', 'failing', 'all', '{"v":1,"method":"POST","url":[{"secret":"url","escape":"none"},"/failing"],"headers":{"authorization":["Bearer ",{"secret":"token","escape":"header"}],"content-type":"application/json"},"body":"{\"sum\":12.50,\"n\":9007199254740993}"}', NULL, NULL, NULL, NULL, NULL, 'pending', NULL, '[{"outcome": "retry", "response": "status 503", "started_at": "2026-12-26T11:41:21.179+00:00", "duration_ms": 5, "status_code": 503}]', '2026-12-26 11:41:21.173+00', '2026-12-26 11:41:34.713+00', NULL, NULL, NULL, 3, '01a2b227-c7b7-7001-85f6-62fbcf44f67d', 0, NULL);
INSERT INTO fanpost.postbacks VALUES ('01a2b227-c767-7000-a9fd-9844e9902f7b', '01a2b227-c755-7000-9aa2-ea1cdb48252d', '2026-12-26 11:41:21.109+00', 'acme', 'shop-acme', 'mail', 'all', '{"v":1,"channel":"email","method":"MAIL","url":"mailto:ada@example.com","headers":{"from":"shop@example.com","to":"ada@example.com","subject":"Paid 12.50"},"html":"<p>Thank you</p>"}', '{"address":"ada@example.com"}', NULL, NULL, NULL, NULL, 'pending', NULL, '[]', '2026-12-26 11:41:21.128+00', '2026-12-26 11:41:21.208+00', NULL, NULL, NULL, 2, '01a2b227-c7b7-7000-98eb-0b579b27f7d9', 0, NULL);


INSERT INTO fanpost.receipt_facts VALUES ('01a2b227-c1f9-7000-9455-8c3d70e90175 complained true', '2027-03-26 11:41:19.996+00');


INSERT INTO fanpost.source_activity VALUES ('reports', '2026-12-26 11:41:19.93+00');
INSERT INTO fanpost.source_activity VALUES ('shop-acme', '2026-12-26 11:41:20.944+00');


INSERT INTO fanpost.suppressions VALUES ('u1@example.com', '01a2b227-c2b9-7000-aa14-977d8e080c92', 'complained', 'tracker', '01a2b227-c1d7-7000-89d2-500a814f1cb2', '2026-12-26 11:41:19.996+00');


INSERT INTO fanpost.upkeep_runs VALUES ('sweep', '2026-12-26 11:41:19.477+00', '{"requeued": 0}', NULL);
INSERT INTO fanpost.upkeep_runs VALUES ('cleanup', '2026-12-26 11:41:20.914+00', '{"deleted": 10, "verified": 10, "rearchived": 0}', NULL);


INSERT INTO fanpost.watcher_states VALUES ('paused', '2026-12-26 11:41:21.084+00', 'an operator paused it', NULL, 0, NULL, NULL, NULL);
INSERT INTO fanpost.watcher_states VALUES ('mail', '2026-12-26 11:41:21.095+00', 'an operator paused it', NULL, 0, NULL, NULL, NULL);
INSERT INTO fanpost.watcher_states VALUES ('failing', NULL, NULL, NULL, 1, NULL, NULL, NULL);


INSERT INTO fanpost_admin.activity VALUES ('01a2b227-c0f7-7000-b199-f2bbb9d85692', '2026-12-26 11:41:19.479+00', 'admin', '127.0.0.1', 'Settings', 'added Platform shop, added Platform provider, added Brand acme, added Source shop-acme, added Source reports and 8 more (revision 1)');
INSERT INTO fanpost_admin.activity VALUES ('01a2b227-c1cd-7000-af79-0668ebe16d66', '2026-12-26 11:41:19.693+00', 'admin', '127.0.0.1', 'Access', 'created the read-only token "support"');
INSERT INTO fanpost_admin.activity VALUES ('01a2b227-c692-7000-83b6-b1fb117f5a9b', '2026-12-26 11:41:20.914+00', 'admin', '127.0.0.1', 'Upkeep', 'cleaned up: 10 deleted, 0 archived again');
INSERT INTO fanpost_admin.activity VALUES ('01a2b227-c73f-7000-ab1e-32c0e64adb44', '2026-12-26 11:41:21.087+00', 'admin', '127.0.0.1', 'Watchers', 'paused paused');
INSERT INTO fanpost_admin.activity VALUES ('01a2b227-c749-7000-b3d3-58de71da0e45', '2026-12-26 11:41:21.097+00', 'admin', '127.0.0.1', 'Watchers', 'paused mail');


INSERT INTO fanpost_admin.migrations VALUES ('001_settings.sql', '2026-12-26 11:41:18.979892+00');
INSERT INTO fanpost_admin.migrations VALUES ('002_access.sql', '2026-12-26 11:41:18.979892+00');
INSERT INTO fanpost_admin.migrations VALUES ('003_generated_keys.sql', '2026-12-26 11:41:18.979892+00');


INSERT INTO fanpost_admin.revisions VALUES (1, '2026-12-26 11:41:19.473+00', 'admin', '{"platforms":[{"id":"shop"},{"id":"provider"}],"brands":[{"id":"acme"}],"sources":[{"id":"shop-acme","platform":"shop","brand":"acme","keys":[{"keep":true}],"dedupe":{"key":["payload.click_id"]}},{"id":"reports","platform":"provider","brand":"acme","keys":[{"keep":true}],"dedupe":"off","receipts":{}}],"macros":[],"presets":[],"watchers":[{"id":"tracker","brands":["acme"],"select":{"payload.to":"tracker"},"secrets":{"url":{"keep":true},"token":{"keep":true}},"rules":[{"id":"all","request":{"url":"{{ secrets.url }}/tracker","headers":{"authorization":"Bearer {{ secrets.token }}"},"json":{"sum":"{{ payload.sum }}","n":"{{ payload.n }}"}},"once":["payload.user"],"address":"{{ payload.user }}@example.com"}]},{"id":"refusing","brands":["acme"],"select":{"payload.to":"refusing"},"secrets":{"url":{"keep":true},"token":{"keep":true}},"rules":[{"id":"all","request":{"url":"{{ secrets.url }}/refusing","headers":{"authorization":"Bearer {{ secrets.token }}"},"json":{"sum":"{{ payload.sum }}","n":"{{ payload.n }}"}}}]},{"id":"state","brands":["acme"],"select":{"payload.to":"state"},"secrets":{"url":{"keep":true},"token":{"keep":true}},"rules":[{"id":"all","request":{"url":"{{ secrets.url }}/state","headers":{"authorization":"Bearer {{ secrets.token }}"},"json":{"sum":"{{ payload.sum }}","n":"{{ payload.n }}"}},"key":["payload.to"],"version":"payload.version"}]},{"id":"paused","brands":["acme"],"select":{"payload.to":"paused"},"secrets":{"url":{"keep":true},"token":{"keep":true}},"rules":[{"id":"all","request":{"url":"{{ secrets.url }}/paused","headers":{"authorization":"Bearer {{ secrets.token }}"},"json":{"sum":"{{ payload.sum }}","n":"{{ payload.n }}"}},"rates":[{"count":5,"per":"1s"}]}]},{"id":"delayed","brands":["acme"],"select":{"payload.to":"delayed"},"secrets":{"url":{"keep":true},"token":{"keep":true}},"rules":[{"id":"all","request":{"url":"{{ secrets.url }}/delayed","headers":{"authorization":"Bearer {{ secrets.token }}"},"json":{"sum":"{{ payload.sum }}","n":"{{ payload.n }}"}},"delay":"15s"}]},{"id":"failing","brands":["acme"],"select":{"payload.to":"failing"},"secrets":{"url":{"keep":true},"token":{"keep":true}},"rules":[{"id":"all","request":{"url":"{{ secrets.url }}/failing","headers":{"authorization":"Bearer {{ secrets.token }}"},"json":{"sum":"{{ payload.sum }}","n":"{{ payload.n }}"}}}],"delivery":{"retry":{"first":"15s"}}},{"id":"hanging","brands":["acme"],"select":{"payload.to":"hanging"},"secrets":{"url":{"keep":true},"token":{"keep":true}},"rules":[{"id":"all","request":{"url":"{{ secrets.url }}/hanging","headers":{"authorization":"Bearer {{ secrets.token }}"},"json":{"sum":"{{ payload.sum }}","n":"{{ payload.n }}"}}}]},{"id":"mail","brands":["acme"],"select":{"payload.to":"mail"},"secrets":{"smtp":{"keep":true}},"rules":[{"id":"all","email":{"to":"ada@example.com","subject":"Paid {{ payload.sum }}","html":"<p>Thank you</p>"}}],"smtp":{"url":"{{ secrets.smtp }}","from":"shop@example.com"}}]}', '[{"action":"added","collection":"platforms","id":"shop"},{"action":"added","collection":"platforms","id":"provider"},{"action":"added","collection":"brands","id":"acme"},{"action":"added","collection":"sources","id":"shop-acme"},{"action":"added","collection":"sources","id":"reports"},{"action":"added","collection":"watchers","id":"tracker"},{"action":"added","collection":"watchers","id":"refusing"},{"action":"added","collection":"watchers","id":"state"},{"action":"added","collection":"watchers","id":"paused"},{"action":"added","collection":"watchers","id":"delayed"},{"action":"added","collection":"watchers","id":"failing"},{"action":"added","collection":"watchers","id":"hanging"},{"action":"added","collection":"watchers","id":"mail"}]', NULL);


INSERT INTO fanpost_admin.secrets VALUES ('watchers/tracker', 'url', 'v1.O5Ns98jJI47rNu7P.ckz6euP0UBaLO9+RpHoP4w==.ldARS8DtZOeWXzb0SMQHngDqJCTDew==');
INSERT INTO fanpost_admin.secrets VALUES ('watchers/tracker', 'token', 'v1.xney4dR8UTCYAsE8.Gum6OevmbNeX2ybRAZettQ==.2oXRFzNhdPF0shJ7q5E52Q==');
INSERT INTO fanpost_admin.secrets VALUES ('watchers/refusing', 'url', 'v1.3nQtx9Jp/HfO4EOG.VZdtA38FH5nx+2C7CbUuCA==.hQ3GuO0zEoYK1edBnWDA0CFux6nRpw==');
INSERT INTO fanpost_admin.secrets VALUES ('watchers/refusing', 'token', 'v1.Ub1DA0dq1QrbLXLX.mXXR/qvT2Z0PnukmVnqKWQ==.aLDDK9MxP1CFbnTqYuVwWQ==');
INSERT INTO fanpost_admin.secrets VALUES ('watchers/state', 'url', 'v1.DNgv0XBmIvr0XYeA.kmWOJkkert3lZnoW2V764w==.Q2Z23ctwC+b25VEl84G8XUDY7LhZHA==');
INSERT INTO fanpost_admin.secrets VALUES ('watchers/state', 'token', 'v1.49CdGWj5Zq0HXW4B.nbC5h6q/5cwffnMLjc+Efg==.82HbflpyuDYPTxfdKh09Ag==');
INSERT INTO fanpost_admin.secrets VALUES ('watchers/paused', 'url', 'v1.1VWaWIw8iso2Q3OX.l1AdUNYACKj9oXkkk1GKzA==.IJe6H4EooZLP4bobVEZ+U6h4qSOvPQ==');
INSERT INTO fanpost_admin.secrets VALUES ('watchers/paused', 'token', 'v1.tG46Fz/PWmv0iB7D.aXqYhs+krUhMUxvL47NAZA==.ZMTTIg2Lc+TdA83bCFMi+w==');
INSERT INTO fanpost_admin.secrets VALUES ('watchers/delayed', 'url', 'v1.WPT6705cqNBoFrsE.tHR9nkpkLHWUxtkeCe1URA==.51KpEzO3cP0tVR6eyKEHe9nb5l32hA==');
INSERT INTO fanpost_admin.secrets VALUES ('watchers/delayed', 'token', 'v1.iMMjPn8wwkoBlvbf.ttHiFkCI4UkFmr+y2y1zQw==.D5C8mPzNT0gI0nrQuYrKzg==');
INSERT INTO fanpost_admin.secrets VALUES ('watchers/failing', 'url', 'v1.BttZsPe2QLsc7XrA.yVm4bVHjB2iolEneIgCRfQ==.I3vj5DxxUQXrk9ME0dtrzaBte9VAdQ==');
INSERT INTO fanpost_admin.secrets VALUES ('watchers/failing', 'token', 'v1.Y7PjMEM6SprjP2ol.u/ijjlp/rADus3zz+Y1oPg==.RDYdJ8ZuO1+lgOUxdjxHcw==');
INSERT INTO fanpost_admin.secrets VALUES ('watchers/hanging', 'url', 'v1.quc/quNxsQ8Ilblo.qSXGOmATjhw4tISzLSZYKA==.PPjPMN196pIRELLGwgqhCudrEJGvhQ==');
INSERT INTO fanpost_admin.secrets VALUES ('watchers/hanging', 'token', 'v1.prS/GqoCSLPWascE.k7RPrC2zaSs+aTPMFDNSfQ==.zG2do3GBQfoH5uCik59/Iw==');
INSERT INTO fanpost_admin.secrets VALUES ('watchers/mail', 'smtp', 'v1.8gKwxLORzw8XYz0N.ws3Vs0yXu1OeefqFy/B4xA==.Qhbr/Gr0Hrev01/mR89IogyopURXXw==');


INSERT INTO fanpost_admin.source_keys VALUES ('sources/shop-acme', '786fcf5841defda2ed3cef70c4a01523fd338f21159b5779887f676e44cc27a1');
INSERT INTO fanpost_admin.source_keys VALUES ('sources/reports', '786fcf5841defda2ed3cef70c4a01523fd338f21159b5779887f676e44cc27a1');


INSERT INTO fanpost_admin.tokens VALUES ('support', 'read', 'ff82ea26a7a38d3bcef1cb4ded10fd876e327d312e606422ce0d193469d34e01', '2026-12-26 11:41:19.691025+00', 'admin', NULL);


INSERT INTO pgboss.instance VALUES ('382c5816-4821-40b8-809e-f1b28ec559b6', NULL, 'vm', 7689, '12.40.0', 'v20.20.2', 'fanpost', 30, false, false, true, false, false, NULL, NULL, NULL, NULL, '[]', '{"cpu": null, "rss": 147398656, "cgroup": 1, "cpuLimit": 2, "heapUsed": 55080376, "heapLimit": 4345298944, "loopDelay": null, "memoryUsed": null, "memoryLimit": 25273536512, "cpuThrottled": null, "loopDelayMax": null, "loopUtilization": null}', '{"adapter": "custom", "backend": "postgres", "migrate": true, "reindex": true, "schedule": false, "supervise": false, "createSchema": true, "useListenNotify": false, "bamIntervalSeconds": 60, "flowIntervalSeconds": 3600, "warningRetentionDays": 365, "monitorIntervalSeconds": 5, "queueStatRetentionDays": 7, "reindexIntervalSeconds": 86400, "instanceHeartbeatSeconds": 30, "superviseIntervalSeconds": 5, "queueCacheIntervalSeconds": 60, "cronMonitorIntervalSeconds": 30, "maintenanceIntervalSeconds": 86400, "clockMonitorIntervalSeconds": 600}', 0, NULL, '2026-12-26 11:41:19.063455+00', '2026-12-26 11:41:19.063455+00', '2026-12-26 11:41:19.099552+00');
INSERT INTO pgboss.instance VALUES ('4ddd47af-c6a8-4dd0-aa74-d420477a668e', NULL, 'vm', 7689, '12.40.0', 'v20.20.2', 'fanpost', 30, true, true, true, false, false, NULL, NULL, NULL, NULL, '[]', '{"cpu": null, "rss": 149626880, "cgroup": 1, "cpuLimit": 2, "heapUsed": 59404632, "heapLimit": 4345298944, "loopDelay": null, "memoryUsed": null, "memoryLimit": 25273536512, "cpuThrottled": null, "loopDelayMax": null, "loopUtilization": null}', '{"adapter": "custom", "backend": "postgres", "migrate": true, "reindex": true, "schedule": true, "supervise": true, "createSchema": true, "useListenNotify": false, "bamIntervalSeconds": 60, "flowIntervalSeconds": 3600, "warningRetentionDays": 365, "monitorIntervalSeconds": 5, "queueStatRetentionDays": 7, "reindexIntervalSeconds": 86400, "instanceHeartbeatSeconds": 30, "superviseIntervalSeconds": 5, "queueCacheIntervalSeconds": 60, "cronMonitorIntervalSeconds": 30, "maintenanceIntervalSeconds": 86400, "clockMonitorIntervalSeconds": 600}', 0, NULL, '2026-12-26 11:41:19.360909+00', '2026-12-26 11:41:19.360909+00', NULL);
INSERT INTO pgboss.instance VALUES ('b4916a60-6a18-43ca-b9ab-58606fa7ab80', NULL, 'vm', 7689, '12.40.0', 'v20.20.2', 'fanpost', 30, true, true, true, false, false, NULL, NULL, NULL, NULL, '[]', '{"cpu": null, "rss": 175697920, "cgroup": 1, "cpuLimit": 2, "heapUsed": 63603744, "heapLimit": 4345298944, "loopDelay": null, "memoryUsed": null, "memoryLimit": 25273536512, "cpuThrottled": null, "loopDelayMax": null, "loopUtilization": null}', '{"adapter": "custom", "backend": "postgres", "migrate": true, "reindex": true, "schedule": true, "supervise": true, "createSchema": true, "useListenNotify": false, "bamIntervalSeconds": 60, "flowIntervalSeconds": 3600, "warningRetentionDays": 365, "monitorIntervalSeconds": 5, "queueStatRetentionDays": 7, "reindexIntervalSeconds": 86400, "instanceHeartbeatSeconds": 30, "superviseIntervalSeconds": 5, "queueCacheIntervalSeconds": 60, "cronMonitorIntervalSeconds": 30, "maintenanceIntervalSeconds": 86400, "clockMonitorIntervalSeconds": 600}', 0, NULL, '2026-12-26 11:41:19.655644+00', '2026-12-26 11:41:19.655644+00', '2026-12-26 11:41:20.919442+00');
INSERT INTO pgboss.instance VALUES ('0c7b2963-88d3-4d63-887b-3d5640fafd5b', NULL, 'vm', 7689, '12.40.0', 'v20.20.2', 'fanpost', 30, true, true, true, false, false, NULL, NULL, NULL, NULL, '[]', '{"cpu": null, "rss": 165736448, "cgroup": 1, "cpuLimit": 2, "heapUsed": 61209080, "heapLimit": 4345298944, "loopDelay": null, "memoryUsed": null, "memoryLimit": 25273536512, "cpuThrottled": null, "loopDelayMax": null, "loopUtilization": null}', '{"adapter": "custom", "backend": "postgres", "migrate": true, "reindex": true, "schedule": true, "supervise": true, "createSchema": true, "useListenNotify": false, "bamIntervalSeconds": 60, "flowIntervalSeconds": 3600, "warningRetentionDays": 365, "monitorIntervalSeconds": 5, "queueStatRetentionDays": 7, "reindexIntervalSeconds": 86400, "instanceHeartbeatSeconds": 30, "superviseIntervalSeconds": 5, "queueCacheIntervalSeconds": 60, "cronMonitorIntervalSeconds": 30, "maintenanceIntervalSeconds": 86400, "clockMonitorIntervalSeconds": 600}', 0, NULL, '2026-12-26 11:41:19.570332+00', '2026-12-26 11:41:19.570332+00', '2026-12-26 11:41:21.223019+00');


INSERT INTO pgboss.job_common VALUES ('01a2b227-c6b1-7001-88ac-257715378b24', 'archive', 0, '{"v": 1, "events": ["01a2b227-c6af-7000-ad95-4dd92785076d"]}', 'created', 1000000000, 0, 1, false, NULL, 3600, 604800, NULL, NULL, NULL, NULL, '2026-12-26 11:41:20.944367+00', '2026-12-26 11:41:20.944367+00', NULL, NULL, '2046-12-21 11:41:20.944367+00', NULL, NULL, 'standard', NULL, 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('01a2b227-c6d3-7000-bb3d-68aa7ca14fd3', 'archive', 0, '{"v": 1, "events": ["01a2b227-c6af-7000-ad95-4dd92785076d"]}', 'created', 1000000000, 0, 1, false, NULL, 3600, 604800, NULL, NULL, NULL, NULL, '2026-12-26 11:41:20.976275+00', '2026-12-26 11:41:20.976275+00', NULL, NULL, '2046-12-21 11:41:20.976275+00', NULL, NULL, 'standard', NULL, 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('01a2b227-c6e4-7000-a4f6-6aa73ea9b208', 'archive', 0, '{"v": 1, "postbacks": ["01a2b227-c6c4-7000-9e3b-889402e57097"]}', 'created', 1000000000, 0, 1, false, NULL, 3600, 604800, NULL, NULL, NULL, NULL, '2026-12-26 11:41:20.996178+00', '2026-12-26 11:41:20.996178+00', NULL, NULL, '2046-12-21 11:41:20.996178+00', NULL, NULL, 'standard', NULL, 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('01a2b227-c74f-7001-aa33-3e9bc1c468d4', 'archive', 0, '{"v": 1, "events": ["01a2b227-c74d-7000-abc4-92a6d9607212"]}', 'created', 1000000000, 0, 1, false, NULL, 3600, 604800, NULL, NULL, NULL, NULL, '2026-12-26 11:41:21.102585+00', '2026-12-26 11:41:21.102585+00', NULL, NULL, '2046-12-21 11:41:21.102585+00', NULL, NULL, 'standard', NULL, 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('01a2b227-c757-7001-9686-fe5527bb5cd1', 'archive', 0, '{"v": 1, "events": ["01a2b227-c755-7000-9aa2-ea1cdb48252d"]}', 'created', 1000000000, 0, 1, false, NULL, 3600, 604800, NULL, NULL, NULL, NULL, '2026-12-26 11:41:21.110397+00', '2026-12-26 11:41:21.110397+00', NULL, NULL, '2046-12-21 11:41:21.110397+00', NULL, NULL, 'standard', NULL, 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('01a2b227-c75e-7000-8543-468f16ac6d03', 'archive', 0, '{"v": 1, "events": ["01a2b227-c74d-7000-abc4-92a6d9607212"]}', 'created', 1000000000, 0, 1, false, NULL, 3600, 604800, NULL, NULL, NULL, NULL, '2026-12-26 11:41:21.114242+00', '2026-12-26 11:41:21.114242+00', NULL, NULL, '2046-12-21 11:41:21.114242+00', NULL, NULL, 'standard', NULL, 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('01a2b227-c763-7001-8183-9afab01a757f', 'archive', 0, '{"v": 1, "events": ["01a2b227-c760-7000-b108-9b2165c22fd5"]}', 'created', 1000000000, 0, 1, false, NULL, 3600, 604800, NULL, NULL, NULL, NULL, '2026-12-26 11:41:21.121211+00', '2026-12-26 11:41:21.121211+00', NULL, NULL, '2046-12-21 11:41:21.121211+00', NULL, NULL, 'standard', NULL, 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('01a2b227-c76c-7000-815d-c15dccf93545', 'archive', 0, '{"v": 1, "events": ["01a2b227-c755-7000-9aa2-ea1cdb48252d"]}', 'created', 1000000000, 0, 1, false, NULL, 3600, 604800, NULL, NULL, NULL, NULL, '2026-12-26 11:41:21.128295+00', '2026-12-26 11:41:21.128295+00', NULL, NULL, '2046-12-21 11:41:21.128295+00', NULL, NULL, 'standard', NULL, 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('01a2b227-c771-7001-858a-efa315023c4a', 'archive', 0, '{"v": 1, "events": ["01a2b227-c76e-7000-beb2-4a2b034812bc"]}', 'created', 1000000000, 0, 1, false, NULL, 3600, 604800, NULL, NULL, NULL, NULL, '2026-12-26 11:41:21.135272+00', '2026-12-26 11:41:21.135272+00', NULL, NULL, '2046-12-21 11:41:21.135272+00', NULL, NULL, 'standard', NULL, 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('01a2b227-c787-7000-98c0-ca48360c6531', 'delivery/delayed', 0, '{"v": 1, "sends": [{"watcher": "delayed", "postbacks": ["01a2b227-c776-7000-ab45-855461d46927"]}], "settings_at": "2026-12-26T11:41:19.473Z"}', 'created', 1000000000, 0, 0, false, NULL, 3600, 604800, NULL, NULL, NULL, NULL, '2026-12-26 11:41:36.156757+00', '2026-12-26 11:41:21.156757+00', NULL, NULL, '2046-12-21 11:41:36.156757+00', NULL, NULL, 'standard', NULL, 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('01a2b227-c786-7002-b5b7-7c3859fdc28a', 'archive', 0, '{"v": 1, "events": ["01a2b227-c760-7000-b108-9b2165c22fd5"]}', 'created', 1000000000, 0, 1, false, NULL, 3600, 604800, NULL, NULL, NULL, NULL, '2026-12-26 11:41:21.156757+00', '2026-12-26 11:41:21.156757+00', NULL, NULL, '2046-12-21 11:41:21.156757+00', NULL, NULL, 'standard', NULL, 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('01a2b227-c786-7001-bb79-ec6b53aa041a', 'archive', 0, '{"v": 1, "events": ["01a2b227-c780-7000-96ad-34df3e4a305e"]}', 'created', 1000000000, 0, 1, false, NULL, 3600, 604800, NULL, NULL, NULL, NULL, '2026-12-26 11:41:21.153531+00', '2026-12-26 11:41:21.153531+00', NULL, NULL, '2046-12-21 11:41:21.153531+00', NULL, NULL, 'standard', NULL, 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('01a2b227-c788-7000-812f-8bbf4ec7047f', 'delivery/paused', 0, '{"v": 1, "sends": [{"watcher": "paused", "postbacks": ["01a2b227-c759-7000-a79e-dc1aac541e68"]}]}', 'created', 1000000000, 0, 0, false, NULL, 3600, 604800, NULL, NULL, NULL, NULL, '2026-12-26 11:41:21.160229+00', '2026-12-26 11:41:21.160229+00', NULL, NULL, '2046-12-21 11:41:21.160229+00', NULL, NULL, 'standard', NULL, 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('01a2b227-c797-7000-9249-4d6d1647267b', 'archive', 0, '{"v": 1, "events": ["01a2b227-c76e-7000-beb2-4a2b034812bc", "01a2b227-c780-7000-96ad-34df3e4a305e"]}', 'created', 1000000000, 0, 1, false, NULL, 3600, 604800, NULL, NULL, NULL, NULL, '2026-12-26 11:41:21.173039+00', '2026-12-26 11:41:21.173039+00', NULL, NULL, '2046-12-21 11:41:21.173039+00', NULL, NULL, 'standard', NULL, 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('01a2b227-c797-7001-a772-5314b336ea6e', 'delivery', 0, '{"v": 1, "sends": [{"watcher": "failing", "postbacks": ["01a2b227-c794-7000-aa4f-207856a50c0d"]}, {"watcher": "hanging", "postbacks": ["01a2b227-c794-7001-9a44-088cf9f4a38c"]}], "settings_at": "2026-12-26T11:41:19.473Z"}', 'active', 1000000000, 0, 0, false, NULL, 3600, 604800, NULL, NULL, NULL, NULL, '2026-12-26 11:41:21.173039+00', '2026-12-26 11:41:21.173039+00', '2026-12-26 11:41:21.178749+00', NULL, '2046-12-21 11:41:21.173039+00', NULL, NULL, 'standard', '2026-12-26 11:41:21.178749+00', 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('01a2b227-c7b7-7000-98eb-0b579b27f7d9', 'delivery/mail', 0, '{"v": 1, "sends": [{"watcher": "mail", "postbacks": ["01a2b227-c767-7000-a9fd-9844e9902f7b"]}]}', 'created', 1000000000, 0, 0, false, NULL, 3600, 604800, NULL, NULL, NULL, NULL, '2026-12-26 11:41:21.207708+00', '2026-12-26 11:41:21.207708+00', NULL, NULL, '2046-12-21 11:41:21.207708+00', NULL, NULL, 'standard', NULL, 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('01a2b227-c7b7-7001-85f6-62fbcf44f67d', 'delivery/failing', 0, '{"v": 1, "sends": [{"watcher": "failing", "postbacks": ["01a2b227-c794-7000-aa4f-207856a50c0d"]}]}', 'created', 1000000000, 0, 0, false, NULL, 3600, 604800, NULL, NULL, NULL, NULL, '2026-12-26 11:41:34.712708+00', '2026-12-26 11:41:21.207708+00', NULL, NULL, '2046-12-21 11:41:34.712708+00', NULL, NULL, 'standard', NULL, 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('01a2b227-c7d6-7000-a725-33f32c824e48', 'fanout', 0, '{"v": 1, "events": ["01a2b227-c7d5-7000-b886-84b2f9cf9dae"]}', 'created', 1000000000, 0, 1, false, NULL, 3600, 604800, NULL, NULL, NULL, NULL, '2026-12-26 11:41:21.237495+00', '2026-12-26 11:41:21.237495+00', NULL, NULL, '2046-12-21 11:41:21.237495+00', NULL, NULL, 'standard', NULL, 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO pgboss.job_common VALUES ('01a2b227-c7d6-7001-9b2c-ba6f17b94893', 'archive', 0, '{"v": 1, "events": ["01a2b227-c7d5-7000-b886-84b2f9cf9dae"]}', 'created', 1000000000, 0, 1, false, NULL, 3600, 604800, NULL, NULL, NULL, NULL, '2026-12-26 11:41:21.237495+00', '2026-12-26 11:41:21.237495+00', NULL, NULL, '2046-12-21 11:41:21.237495+00', NULL, NULL, 'standard', NULL, 10, false, false, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);


INSERT INTO pgboss.queue VALUES ('fanout', 'standard', 1000000000, 1, false, NULL, 3600, 630720000, 604800, NULL, false, 'job_common', 0, 0, 0, 0, 1000000000, 0, 0, 0, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{}', 10, false, NULL, NULL, NULL, NULL, NULL, '2026-12-26 11:41:19.070734+00', '2026-12-26 11:41:19.073821+00');
INSERT INTO pgboss.queue VALUES ('delivery', 'standard', 1000000000, 0, false, NULL, 3600, 630720000, 604800, NULL, false, 'job_common', 0, 0, 0, 0, 1000000000, 0, 0, 0, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{}', 10, false, NULL, NULL, NULL, NULL, NULL, '2026-12-26 11:41:19.075984+00', '2026-12-26 11:41:19.077641+00');
INSERT INTO pgboss.queue VALUES ('archive', 'standard', 1000000000, 1, false, NULL, 3600, 630720000, 604800, NULL, false, 'job_common', 0, 0, 0, 0, 1000000000, 0, 0, 0, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{}', 10, false, NULL, NULL, NULL, NULL, NULL, '2026-12-26 11:41:19.07957+00', '2026-12-26 11:41:19.081039+00');
INSERT INTO pgboss.queue VALUES ('receipts', 'standard', 1000000000, 1, false, NULL, 3600, 630720000, 604800, NULL, false, 'job_common', 0, 0, 0, 0, 1000000000, 0, 0, 0, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{}', 10, false, NULL, NULL, NULL, NULL, NULL, '2026-12-26 11:41:19.082238+00', '2026-12-26 11:41:19.084683+00');
INSERT INTO pgboss.queue VALUES ('operations', 'standard', 1000000000, 1, false, NULL, 3600, 630720000, 604800, NULL, false, 'job_common', 0, 0, 0, 0, 1000000000, 0, 0, 0, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{}', 10, false, NULL, NULL, NULL, NULL, NULL, '2026-12-26 11:41:19.088306+00', '2026-12-26 11:41:19.093787+00');
INSERT INTO pgboss.queue VALUES ('cleanup', 'stately', 0, 0, false, NULL, 900, 1209600, 86400, NULL, false, 'job_common', 0, 0, 0, 0, 0, 0, 0, 0, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{}', 10, false, NULL, NULL, NULL, NULL, NULL, '2026-12-26 11:41:19.096262+00', '2026-12-26 11:41:19.096262+00');
INSERT INTO pgboss.queue VALUES ('__pgboss__send-it', 'standard', 2, 0, false, NULL, 900, 1209600, 604800, NULL, false, 'job_common', 0, 0, 0, 0, 0, 0, 0, 0, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{}', NULL, false, NULL, NULL, NULL, NULL, NULL, '2026-12-26 11:41:19.349192+00', '2026-12-26 11:41:19.349192+00');
INSERT INTO pgboss.queue VALUES ('delivery/delayed', 'standard', 1000000000, 0, false, NULL, 3600, 630720000, 604800, NULL, false, 'job_common', 0, 0, 0, 0, 1000000000, 0, 0, 0, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{}', 10, false, NULL, NULL, NULL, NULL, NULL, '2026-12-26 11:41:21.146573+00', '2026-12-26 11:41:21.153983+00');
INSERT INTO pgboss.queue VALUES ('delivery/paused', 'standard', 1000000000, 0, false, NULL, 3600, 630720000, 604800, NULL, false, 'job_common', 0, 0, 0, 0, 1000000000, 0, 0, 0, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{}', 10, false, NULL, NULL, NULL, NULL, NULL, '2026-12-26 11:41:21.151251+00', '2026-12-26 11:41:21.157243+00');
INSERT INTO pgboss.queue VALUES ('delivery/mail', 'standard', 1000000000, 0, false, NULL, 3600, 630720000, 604800, NULL, false, 'job_common', 0, 0, 0, 0, 1000000000, 0, 0, 0, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{}', 10, false, NULL, NULL, NULL, NULL, NULL, '2026-12-26 11:41:21.201082+00', '2026-12-26 11:41:21.203188+00');
INSERT INTO pgboss.queue VALUES ('delivery/failing', 'standard', 1000000000, 0, false, NULL, 3600, 630720000, 604800, NULL, false, 'job_common', 0, 0, 0, 0, 1000000000, 0, 0, 0, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, '{}', 10, false, NULL, NULL, NULL, NULL, NULL, '2026-12-26 11:41:21.205015+00', '2026-12-26 11:41:21.206441+00');


INSERT INTO pgboss.version VALUES (48, '2026-12-26 11:41:19.354079+00', '2026-12-26 11:41:19.055828+00', '2026-12-26 11:41:19.348302+00', NULL, NULL);


ALTER TABLE ONLY fanpost.archive_binding
    ADD CONSTRAINT archive_binding_pkey PRIMARY KEY (only_row);


ALTER TABLE ONLY fanpost.counters
    ADD CONSTRAINT counters_pkey PRIMARY KEY (key);


ALTER TABLE ONLY fanpost.duplicate_keys
    ADD CONSTRAINT duplicate_keys_pkey PRIMARY KEY (key);


ALTER TABLE ONLY fanpost.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (id);


ALTER TABLE ONLY fanpost.key_sends
    ADD CONSTRAINT key_sends_pkey PRIMARY KEY (key, postback_id);


ALTER TABLE ONLY fanpost.key_states
    ADD CONSTRAINT key_states_pkey PRIMARY KEY (key);


ALTER TABLE ONLY fanpost.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (name);


ALTER TABLE ONLY fanpost.operations
    ADD CONSTRAINT operations_idempotency_key_key UNIQUE (idempotency_key);


ALTER TABLE ONLY fanpost.operations
    ADD CONSTRAINT operations_pkey PRIMARY KEY (id);


ALTER TABLE ONLY fanpost.postbacks
    ADD CONSTRAINT postbacks_pkey PRIMARY KEY (id);


ALTER TABLE ONLY fanpost.rate_windows
    ADD CONSTRAINT rate_windows_pkey PRIMARY KEY (key);


ALTER TABLE ONLY fanpost.receipt_facts
    ADD CONSTRAINT receipt_facts_pkey PRIMARY KEY (key);


ALTER TABLE ONLY fanpost.receipts
    ADD CONSTRAINT receipts_pkey PRIMARY KEY (id);


ALTER TABLE ONLY fanpost.replays
    ADD CONSTRAINT replays_pkey PRIMARY KEY (original_id);


ALTER TABLE ONLY fanpost.reroutes
    ADD CONSTRAINT reroutes_pkey PRIMARY KEY (event_id);


ALTER TABLE ONLY fanpost.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (digest);


ALTER TABLE ONLY fanpost.source_activity
    ADD CONSTRAINT source_activity_pkey PRIMARY KEY (source);


ALTER TABLE ONLY fanpost.source_readers
    ADD CONSTRAINT source_readers_pkey PRIMARY KEY (source);


ALTER TABLE ONLY fanpost.suppressions
    ADD CONSTRAINT suppressions_id_key UNIQUE (id);


ALTER TABLE ONLY fanpost.suppressions
    ADD CONSTRAINT suppressions_pkey PRIMARY KEY (address);


ALTER TABLE ONLY fanpost.upkeep_runs
    ADD CONSTRAINT upkeep_runs_pkey PRIMARY KEY (task);


ALTER TABLE ONLY fanpost.watcher_states
    ADD CONSTRAINT watcher_states_pkey PRIMARY KEY (watcher);


ALTER TABLE ONLY fanpost_admin.activity
    ADD CONSTRAINT activity_pkey PRIMARY KEY (id);


ALTER TABLE ONLY fanpost_admin.generated_keys
    ADD CONSTRAINT generated_keys_hash_key UNIQUE (hash);


ALTER TABLE ONLY fanpost_admin.generated_keys
    ADD CONSTRAINT generated_keys_pkey PRIMARY KEY (id);


ALTER TABLE ONLY fanpost_admin.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (name);


ALTER TABLE ONLY fanpost_admin.revisions
    ADD CONSTRAINT revisions_pkey PRIMARY KEY (number);


ALTER TABLE ONLY fanpost_admin.secrets
    ADD CONSTRAINT secrets_pkey PRIMARY KEY (owner, name);


ALTER TABLE ONLY fanpost_admin.source_keys
    ADD CONSTRAINT source_keys_pkey PRIMARY KEY (owner, hash);


ALTER TABLE ONLY fanpost_admin.start_file
    ADD CONSTRAINT start_file_pkey PRIMARY KEY (only_row);


ALTER TABLE ONLY fanpost_admin.tokens
    ADD CONSTRAINT tokens_hash_key UNIQUE (hash);


ALTER TABLE ONLY fanpost_admin.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (name);


ALTER TABLE ONLY pgboss.bam
    ADD CONSTRAINT bam_pkey PRIMARY KEY (id);


ALTER TABLE ONLY pgboss.instance
    ADD CONSTRAINT instance_pkey PRIMARY KEY (id);


ALTER TABLE ONLY pgboss.job
    ADD CONSTRAINT job_pkey PRIMARY KEY (name, id);


ALTER TABLE ONLY pgboss.job_common
    ADD CONSTRAINT job_common_pkey PRIMARY KEY (name, id);


ALTER TABLE ONLY pgboss.job_dependency
    ADD CONSTRAINT job_dependency_pkey PRIMARY KEY (child_name, child_id, parent_name, parent_id);


ALTER TABLE ONLY pgboss.queue
    ADD CONSTRAINT queue_pkey PRIMARY KEY (name);


ALTER TABLE ONLY pgboss.queue_stats
    ADD CONSTRAINT queue_stats_pkey PRIMARY KEY (id, captured_on);


ALTER TABLE ONLY pgboss.queue_stats_20261226
    ADD CONSTRAINT queue_stats_20261226_pkey PRIMARY KEY (id, captured_on);


ALTER TABLE ONLY pgboss.queue_stats_20261227
    ADD CONSTRAINT queue_stats_20261227_pkey PRIMARY KEY (id, captured_on);


ALTER TABLE ONLY pgboss.schedule
    ADD CONSTRAINT schedule_pkey PRIMARY KEY (name, key);


ALTER TABLE ONLY pgboss.subscription
    ADD CONSTRAINT subscription_pkey PRIMARY KEY (event, name);


ALTER TABLE ONLY pgboss.version
    ADD CONSTRAINT version_pkey PRIMARY KEY (version);


ALTER TABLE ONLY pgboss.warning
    ADD CONSTRAINT warning_pkey PRIMARY KEY (id);


CREATE INDEX counters_by_expiry ON fanpost.counters USING btree (expires_at) WHERE (expires_at IS NOT NULL);


CREATE INDEX duplicate_keys_by_expiry ON fanpost.duplicate_keys USING btree (expires_at);


CREATE INDEX events_unarchived ON fanpost.events USING btree (id) WHERE (archived_at IS NULL);


CREATE INDEX key_sends_by_expiry ON fanpost.key_sends USING btree (expires_at);


CREATE INDEX key_states_by_expiry ON fanpost.key_states USING btree (expires_at);


CREATE INDEX operations_running ON fanpost.operations USING btree (id) WHERE (finished_at IS NULL);


CREATE INDEX postbacks_by_event ON fanpost.postbacks USING btree (event_id);


CREATE INDEX postbacks_by_expiry ON fanpost.postbacks USING btree (expires_at) WHERE ((expires_at IS NOT NULL) AND (archived_at IS NULL));


CREATE INDEX postbacks_by_key ON fanpost.postbacks USING btree (key) WHERE ((key IS NOT NULL) AND (archived_at IS NULL));


CREATE INDEX postbacks_by_provider_id ON fanpost.postbacks USING btree (provider_id) WHERE (provider_id IS NOT NULL);


CREATE INDEX postbacks_unarchived ON fanpost.postbacks USING btree (id) WHERE (archived_at IS NULL);


CREATE INDEX rate_windows_by_expiry ON fanpost.rate_windows USING btree (expires_at);


CREATE INDEX receipt_facts_by_expiry ON fanpost.receipt_facts USING btree (expires_at);


CREATE INDEX receipts_by_event ON fanpost.receipts USING btree (event_id) WHERE (event_id IS NOT NULL);


CREATE INDEX receipts_unarchived ON fanpost.receipts USING btree (id) WHERE (archived_at IS NULL);


CREATE INDEX activity_area_id_idx ON fanpost_admin.activity USING btree (area, id);


CREATE INDEX activity_caller_id_idx ON fanpost_admin.activity USING btree (caller, id);


CREATE UNIQUE INDEX job_common_i1 ON pgboss.job_common USING btree (name, COALESCE(singleton_key, ''::text)) WHERE ((state = 'created'::pgboss.job_state) AND (policy = 'short'::text));


CREATE INDEX job_common_i10 ON pgboss.job_common USING btree (name, singleton_key, state DESC, created_on, id) INCLUDE (start_after) WHERE ((state < 'active'::pgboss.job_state) AND (NOT blocked) AND (policy = 'key_strict_fifo'::text));


CREATE INDEX job_common_i11 ON pgboss.job_common USING btree (name, priority DESC, created_on, start_after) WHERE ((state < 'active'::pgboss.job_state) AND (NOT blocked));


CREATE INDEX job_common_i12 ON pgboss.job_common USING btree (source_root_id) WHERE (source_root_id IS NOT NULL);


CREATE UNIQUE INDEX job_common_i13 ON pgboss.job_common USING btree (name, singleton_key) WHERE ((state = 'created'::pgboss.job_state) AND upsert_by_key);


CREATE INDEX job_common_i14 ON pgboss.job_common USING btree (name, state, blocked, start_after) WHERE (state = ANY (ARRAY['created'::pgboss.job_state, 'retry'::pgboss.job_state, 'active'::pgboss.job_state, 'failed'::pgboss.job_state]));


CREATE INDEX job_common_i15 ON pgboss.job_common USING btree (name, created_on);


CREATE INDEX job_common_i16 ON pgboss.job_common USING btree (name, completed_on) WHERE (completed_on IS NOT NULL);


CREATE INDEX job_common_i17 ON pgboss.job_common USING btree (name, singleton_key, created_on) WHERE ((state < 'active'::pgboss.job_state) AND (singleton_key IS NOT NULL));


CREATE UNIQUE INDEX job_common_i2 ON pgboss.job_common USING btree (name, COALESCE(singleton_key, ''::text)) WHERE ((state = 'active'::pgboss.job_state) AND (policy = 'singleton'::text));


CREATE UNIQUE INDEX job_common_i3 ON pgboss.job_common USING btree (name, state, COALESCE(singleton_key, ''::text)) WHERE ((state <= 'active'::pgboss.job_state) AND (policy = 'stately'::text));


CREATE UNIQUE INDEX job_common_i4 ON pgboss.job_common USING btree (name, singleton_on, COALESCE(singleton_key, ''::text)) WHERE ((state <> 'cancelled'::pgboss.job_state) AND (singleton_on IS NOT NULL));


CREATE UNIQUE INDEX job_common_i6 ON pgboss.job_common USING btree (name, COALESCE(singleton_key, ''::text)) WHERE ((state <= 'active'::pgboss.job_state) AND (policy = 'exclusive'::text));


CREATE INDEX job_common_i7 ON pgboss.job_common USING btree (name, group_id) WHERE ((state = 'active'::pgboss.job_state) AND (group_id IS NOT NULL));


CREATE UNIQUE INDEX job_common_i8 ON pgboss.job_common USING btree (name, singleton_key) WHERE ((state = ANY (ARRAY['active'::pgboss.job_state, 'retry'::pgboss.job_state, 'failed'::pgboss.job_state])) AND (policy = 'key_strict_fifo'::text));


CREATE INDEX job_common_i9 ON pgboss.job_common USING btree (name, id) WHERE (blocking AND (state = 'completed'::pgboss.job_state));


CREATE INDEX job_dep_parent_idx ON pgboss.job_dependency USING btree (parent_name, parent_id);


CREATE INDEX queue_stats_i1 ON ONLY pgboss.queue_stats USING btree (name, captured_on DESC) INCLUDE (deferred_count, queued_count, ready_count, active_count, failed_count, total_count);


CREATE INDEX queue_stats_20261226_name_captured_on_deferred_count_queued_idx ON pgboss.queue_stats_20261226 USING btree (name, captured_on DESC) INCLUDE (deferred_count, queued_count, ready_count, active_count, failed_count, total_count);


CREATE INDEX queue_stats_20261227_name_captured_on_deferred_count_queued_idx ON pgboss.queue_stats_20261227 USING btree (name, captured_on DESC) INCLUDE (deferred_count, queued_count, ready_count, active_count, failed_count, total_count);


CREATE INDEX warning_i1 ON pgboss.warning USING btree (created_on DESC);


ALTER INDEX pgboss.job_pkey ATTACH PARTITION pgboss.job_common_pkey;


ALTER INDEX pgboss.queue_stats_i1 ATTACH PARTITION pgboss.queue_stats_20261226_name_captured_on_deferred_count_queued_idx;


ALTER INDEX pgboss.queue_stats_pkey ATTACH PARTITION pgboss.queue_stats_20261226_pkey;


ALTER INDEX pgboss.queue_stats_i1 ATTACH PARTITION pgboss.queue_stats_20261227_name_captured_on_deferred_count_queued_idx;


ALTER INDEX pgboss.queue_stats_pkey ATTACH PARTITION pgboss.queue_stats_20261227_pkey;


ALTER TABLE ONLY pgboss.job_common
    ADD CONSTRAINT dlq_fkey FOREIGN KEY (dead_letter) REFERENCES pgboss.queue(name) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED;


ALTER TABLE ONLY pgboss.job_common
    ADD CONSTRAINT q_fkey FOREIGN KEY (name) REFERENCES pgboss.queue(name) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED;


ALTER TABLE ONLY pgboss.queue
    ADD CONSTRAINT queue_dead_letter_fkey FOREIGN KEY (dead_letter) REFERENCES pgboss.queue(name);


ALTER TABLE ONLY pgboss.schedule
    ADD CONSTRAINT schedule_name_fkey FOREIGN KEY (name) REFERENCES pgboss.queue(name) ON DELETE CASCADE;


ALTER TABLE ONLY pgboss.subscription
    ADD CONSTRAINT subscription_name_fkey FOREIGN KEY (name) REFERENCES pgboss.queue(name) ON DELETE CASCADE;


