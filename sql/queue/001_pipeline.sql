-- JSON that must stay exactly as it arrived is kept as text: jsonb would reorder keys and refuse NUL.
-- In both tables `version` grows with every change, and `job_id` is the pg-boss job that has the row's next step.

create table fanpost.events (
  id uuid primary key,
  received_at timestamptz(3) not null,
  platform text not null,
  brand text not null,
  source text,
  status text not null check (status in ('accepted', 'duplicate', 'rejected')),
  reason text,
  message text,
  original_id uuid,
  type text,
  schema_version text,
  method text not null,
  query text not null,
  ip text not null,
  headers text not null,
  payload text not null,
  body bytea, -- null when it is the payload's text, byte for byte
  settings_at timestamptz(3) not null, -- when the settings that judged it were applied
  decisions json,
  finished_at timestamptz(3), -- null while an accepted event waits to be routed
  version integer not null default 1,
  job_id uuid,
  archived_version integer not null default 0,
  archived_at timestamptz(3) -- set once the finished row has been copied
) with (fillfactor = 45, autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_cost_delay = 1);

create index events_unarchived on fanpost.events (id) where archived_at is null;

create table fanpost.postbacks (
  id uuid primary key,
  event_id uuid not null, -- no foreign key: an event and its postbacks are cleaned up separately
  received_at timestamptz(3) not null, -- the event's
  brand text not null,
  source text not null,
  watcher text not null,
  rule text not null,
  request text not null,
  terms text, -- JSON: its delay, expiry, key, address and rates; null when its Rule has none
  key text, -- a digest of the Watcher and the key in `terms`
  expires_at timestamptz(3), -- as in `terms`
  provider_id text, -- what the recipient's reply called it
  replay_of uuid,
  status text not null default 'pending'
    check (status in ('pending', 'sending', 'delivered', 'failed', 'cancelled', 'expired', 'superseded')),
  reason text,
  attempts jsonb not null default '[]',
  created_at timestamptz(3) not null default now(),
  due_at timestamptz(3) default now(),
  lease_token uuid,
  lease_until timestamptz(3),
  finished_at timestamptz(3),
  version integer not null default 1,
  job_id uuid,
  archived_version integer not null default 0,
  archived_at timestamptz(3)
) with (fillfactor = 50, autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_cost_delay = 1);

-- Claiming and recording change no indexed column but `provider_id`, so those updates stay inside their page (HOT).
create index postbacks_by_event on fanpost.postbacks (event_id);
create index postbacks_unarchived on fanpost.postbacks (id) where archived_at is null;
create index postbacks_by_key on fanpost.postbacks (key) where key is not null and archived_at is null;
create index postbacks_by_expiry on fanpost.postbacks (expires_at) where expires_at is not null and archived_at is null;
create index postbacks_by_provider_id on fanpost.postbacks (provider_id) where provider_id is not null;

-- Apart from the events, because a window outlives its event's cleanup.
create table fanpost.duplicate_keys (
  key uuid primary key, -- 128 bits of the SHA-256 of the source and the key's parts
  event_id uuid not null,
  accepted_at timestamptz(3) not null,
  expires_at timestamptz(3) not null
);

create index duplicate_keys_by_expiry on fanpost.duplicate_keys (expires_at);

create table fanpost.counters (
  key text collate "C" primary key, -- sorted by bytes, the counters of one limit and period lie side by side
  used numeric not null default 0,
  expires_at timestamptz(3)
) with (fillfactor = 70);

create index counters_by_expiry on fanpost.counters (expires_at) where expires_at is not null;

-- Apart from the events, because a source's silence outlasts their cleanup.
create table fanpost.source_activity (
  source text primary key,
  last_accepted_at timestamptz(3) not null -- to within a second
) with (fillfactor = 50);

-- One row: the mark that this database left in its archive.
create table fanpost.archive_binding (
  only_row boolean primary key default true check (only_row),
  mark uuid not null,
  adopted_at timestamptz(3) -- when it last moved to an archive without its earlier history
);

-- The rows as the archive keeps them. History reads both stores in this one shape.
create view fanpost.event_records as
select id, version, received_at, platform, brand, source, status, reason, message, original_id, type, schema_version,
       method, query, ip, headers, payload, translate(encode(body, 'base64'), e'\n', '') as body_base64,
       coalesce(decisions::text, '[]') as decisions, finished_at
from fanpost.events;

create view fanpost.postback_records as
select id, version, event_id, received_at, brand, source, watcher, rule, request, terms, provider_id, replay_of,
       status, reason, attempts::text as attempts, created_at, due_at, finished_at
from fanpost.postbacks;

-- For reading in psql.
create view fanpost.decisions as
select events.id as event_id, decision.*
from fanpost.events,
     json_to_recordset(decisions)
       as decision(watcher text, rule text, outcome text, reason text, message text, postback uuid);

create view fanpost.attempts as
select postbacks.id as postback_id, watcher, number::integer, attempt.*
from fanpost.postbacks,
     jsonb_array_elements(attempts) with ordinality as element(stored, number),
     jsonb_to_record(stored) as attempt(
       started_at timestamptz, outcome text, status_code integer,
       response text, error text, message text, duration_ms integer);

-- What holds a Watcher's postbacks back. It is state, not settings: applying settings never changes it.
create table fanpost.watcher_states (
  watcher text primary key,
  paused_at timestamptz(3),
  pause_cause text,
  held_until timestamptz, -- the recipient's Retry-After
  failures integer not null default 0, -- temporary ones, in a row
  breaker_opened_at timestamptz,
  next_probe_at timestamptz,
  rate_free_at timestamptz -- when the sends made so far will have been paid for at the Watcher's rate
) with (fillfactor = 50);
