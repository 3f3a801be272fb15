-- What outboxes and replication slots were last seen to be, so that any process can report on them.
create table fanpost.source_readers (
  source text primary key,
  checked_at timestamptz(3) not null,
  error text,
  oldest_row_seconds float8, -- of an outbox
  slot_lag_bytes float8
) with (fillfactor = 50);

-- What is known of each key. Apart from the postbacks, because a late event must meet it after their cleanup.
create table fanpost.key_states (
  key text primary key,
  state jsonb not null default '{"rules": []}',
  expires_at timestamptz(3) not null
) with (fillfactor = 70);

create index key_states_by_expiry on fanpost.key_states (expires_at);

-- The postbacks with a key that reached their recipient, or may have: for these a cancellation is too late.
create table fanpost.key_sends (
  key text not null,
  postback_id uuid not null,
  event_id uuid not null,
  rule text not null,
  revived boolean not null, -- a replay that overruled a cancellation
  expires_at timestamptz(3) not null,
  primary key (key, postback_id)
);

create index key_sends_by_expiry on fanpost.key_sends (expires_at);

-- One row for each of a Rule's rates, and with `by` for each of its groups.
create table fanpost.rate_windows (
  key text primary key,
  state jsonb not null default '{"sends": []}',
  expires_at timestamptz(3) not null
) with (fillfactor = 70);

create index rate_windows_by_expiry on fanpost.rate_windows (expires_at);

-- Appended as they come, and matched with their postbacks by a job. Archived and cleaned up like events.
create table fanpost.receipts (
  id uuid primary key, -- of the event that carried it
  reported_at timestamptz(3) not null,
  status text not null check (status in ('received', 'bounced', 'complained')),
  permanent boolean not null,
  named_postback uuid,
  named_provider_id text,
  watchers text[], -- those whose postbacks it may be about; null for all
  result text check (result in ('matched', 'repeated', 'unmatched')),
  -- The postback's, once it is found. Until then `received_at` is the receipt's own.
  postback_id uuid,
  event_id uuid,
  received_at timestamptz(3) not null,
  brand text,
  source text,
  watcher text,
  finished_at timestamptz(3),
  version integer not null default 1,
  job_id uuid,
  archived_version integer not null default 0,
  archived_at timestamptz(3)
) with (fillfactor = 50);

create index receipts_by_event on fanpost.receipts (event_id) where event_id is not null;
create index receipts_unarchived on fanpost.receipts (id) where archived_at is null;

create view fanpost.receipt_records as
select id, version, reported_at, status, permanent, named_postback, named_provider_id, result,
       postback_id, event_id, received_at, brand, source, watcher, finished_at
from fanpost.receipts;

-- Each thing that a receipt has said of a postback, so that saying it again counts for nothing.
create table fanpost.receipt_facts (
  key text primary key,
  expires_at timestamptz(3) not null
);

create index receipt_facts_by_expiry on fanpost.receipt_facts (expires_at);

-- Nothing is sent to these addresses until an operator clears them.
create table fanpost.suppressions (
  address text primary key,
  id uuid not null unique, -- of the receipt
  cause text not null check (cause in ('bounced', 'complained')),
  watcher text not null,
  event_id uuid not null, -- whose postback the receipt was about
  created_at timestamptz(3) not null default now()
);
