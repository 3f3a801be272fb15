-- A row may be copied more than once and at several versions: read the highest version of each id, or use FINAL.
-- Ids are strings because ClickHouse sorts a UUID by its second half, which would scatter time-ordered ids.

CREATE TABLE IF NOT EXISTS fanpost_events (
  id String,
  version UInt32,
  received_at DateTime64(3, 'UTC'),
  platform LowCardinality(String),
  brand LowCardinality(String),
  source LowCardinality(Nullable(String)),
  status LowCardinality(String),
  reason LowCardinality(Nullable(String)),
  message Nullable(String),
  original_id Nullable(String),
  type Nullable(String),
  schema_version Nullable(String),
  method LowCardinality(String),
  query String,
  ip String,
  headers String,
  payload String,
  body_base64 Nullable(String),
  decisions String,
  finished_at Nullable(DateTime64(3, 'UTC')),
  archived_at DateTime('UTC') DEFAULT now(),
  INDEX payload_words splitByNonAlpha(payload) TYPE bloom_filter(0.001) GRANULARITY 1
)
ENGINE = ReplacingMergeTree(version)
PARTITION BY toYYYYMM(received_at)
ORDER BY id
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

CREATE TABLE IF NOT EXISTS fanpost_postbacks (
  id String,
  version UInt32,
  event_id String,
  received_at DateTime64(3, 'UTC'),
  brand LowCardinality(String),
  source LowCardinality(String),
  watcher LowCardinality(String),
  rule LowCardinality(String),
  request String,
  terms Nullable(String),
  provider_id Nullable(String),
  replay_of Nullable(String),
  status LowCardinality(String),
  reason LowCardinality(Nullable(String)),
  attempts String,
  created_at DateTime64(3, 'UTC'),
  due_at Nullable(DateTime64(3, 'UTC')),
  finished_at Nullable(DateTime64(3, 'UTC')),
  archived_at DateTime('UTC') DEFAULT now(),
  INDEX event_ids event_id TYPE minmax GRANULARITY 1,
  INDEX provider_ids provider_id TYPE bloom_filter(0.001) GRANULARITY 1
)
ENGINE = ReplacingMergeTree(version)
PARTITION BY toYYYYMM(received_at)
ORDER BY id
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

CREATE TABLE IF NOT EXISTS fanpost_receipts (
  id String,
  version UInt32,
  reported_at DateTime64(3, 'UTC'),
  status LowCardinality(String),
  permanent Bool,
  named_postback Nullable(String),
  named_provider_id Nullable(String),
  result LowCardinality(Nullable(String)),
  postback_id Nullable(String),
  event_id Nullable(String),
  received_at DateTime64(3, 'UTC'),
  brand LowCardinality(Nullable(String)),
  source LowCardinality(Nullable(String)),
  watcher LowCardinality(Nullable(String)),
  finished_at Nullable(DateTime64(3, 'UTC')),
  archived_at DateTime('UTC') DEFAULT now(),
  INDEX event_ids event_id TYPE bloom_filter(0.001) GRANULARITY 1
)
ENGINE = ReplacingMergeTree(version)
PARTITION BY toYYYYMM(received_at)
ORDER BY id
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;

-- The marks of the queue databases whose archive this is.
CREATE TABLE IF NOT EXISTS fanpost_marks (
  mark String,
  made_at DateTime('UTC') DEFAULT now()
)
ENGINE = MergeTree
ORDER BY mark
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1;
