import type { Status, WatcherStatus } from './status.ts'

type Sample = [labels: Record<string, string>, value: number]

interface GaugeDefinition {
  name: string
  help: string
  labelNames: string[]
  samples(status: Status): Sample[]
}

export const GAUGES: GaugeDefinition[] = [
  {
    name: 'fanpost_oldest_job_age_seconds',
    help: 'How long the oldest job of a stage has waited. Lanes count from when a job is due, and not while held.',
    labelNames: ['stage'],
    samples: ({ stages }) => stages.map(({ stage, oldest_seconds }) => [{ stage }, oldest_seconds]),
  },
  single('fanpost_unrouted_events', 'Accepted events that wait for fan-out.', (status) => status.unrouted_events),
  single('fanpost_unarchived_rows', 'Finished rows that wait for their copy.', ({ archive }) => archive.waiting_rows),
  single(
    'fanpost_archive_lag_seconds',
    'How long the oldest finished row has waited for its copy.',
    ({ archive }) => archive.lag_seconds,
  ),
  single('fanpost_stranded_rows', 'Rows with a step left and no live job.', (status) => status.stranded_rows),
  byWatcher('fanpost_waiting_postbacks', 'Postbacks that are not final.', (watcher) => watcher.waiting),
  byWatcher('fanpost_retrying_postbacks', 'Postbacks that wait for another attempt.', (watcher) => watcher.retrying),
  byWatcher(
    'fanpost_lane_overdue_seconds',
    "How long a lane's first job has been due.",
    (lane) => lane.overdue_seconds,
  ),
  byWatcher('fanpost_breaker_open', 'Whether the breaker is open.', (watcher) => Number(watcher.breaker_open)),
  byWatcher('fanpost_watcher_enabled', 'Whether the settings enable it.', (watcher) => Number(watcher.enabled)),
  {
    name: 'fanpost_watcher_paused',
    help: 'Present while a Watcher is paused, by an operator or by its recipient.',
    labelNames: ['watcher', 'by'],
    samples: ({ watchers }) => watchers.flatMap(({ id, paused_by: by }) => (by ? [[{ watcher: id, by }, 1]] : [])),
  },
  {
    name: 'fanpost_source_last_accepted_timestamp_seconds',
    help: 'When an enabled source last had an event accepted; 0 if never.',
    labelNames: ['source'],
    samples: ({ sources }) => sources.map(({ id, last_accepted_at }) => [{ source: id }, unixTime(last_accepted_at)]),
  },
  byReader('fanpost_source_reader_up', "Whether a source's outbox or slot is being read.", ({ error }) =>
    Number(!error),
  ),
  byReader(
    'fanpost_outbox_oldest_row_age_seconds',
    "The age of an outbox's first row.",
    (reader) => reader.oldest_row_seconds,
  ),
  byReader('fanpost_cdc_slot_lag_bytes', 'The log that a slot has yet to confirm.', (reader) => reader.slot_lag_bytes),
  {
    name: 'fanpost_upkeep_last_run_timestamp_seconds',
    help: 'When the sweep or cleanup last ran.',
    labelNames: ['task'],
    samples: ({ upkeep }) => upkeep.map(({ task, ran_at }) => [{ task }, unixTime(ran_at)]),
  },
  {
    name: 'fanpost_upkeep_last_discrepancy_timestamp_seconds',
    help: 'When the sweep last found a stranded row, or cleanup a missing or stale copy; 0 if never.',
    labelNames: ['task'],
    samples: ({ upkeep }) => upkeep.map(({ task, discrepancy_at }) => [{ task }, unixTime(discrepancy_at)]),
  },
]

function single(name: string, help: string, read: (status: Status) => number): GaugeDefinition {
  return { name, help, labelNames: [], samples: (status) => [[{}, read(status)]] }
}

function byWatcher(name: string, help: string, read: (watcher: WatcherStatus) => number): GaugeDefinition {
  const samples = ({ watchers }: Status): Sample[] => watchers.map((each) => [{ watcher: each.id }, read(each)])
  return { name, help, labelNames: ['watcher'], samples }
}

type ReaderStatus = NonNullable<Status['sources'][number]['reader']>

function byReader(name: string, help: string, read: (reader: ReaderStatus) => number | null): GaugeDefinition {
  const samples = ({ sources }: Status): Sample[] =>
    sources.flatMap(({ id, reader }) => {
      const value = reader ? read(reader) : null
      return value === null ? [] : [[{ source: id }, value]]
    })
  return { name, help, labelNames: ['source'], samples }
}

function unixTime(time: string | null): number {
  return time === null ? 0 : Date.parse(time) / 1000
}
